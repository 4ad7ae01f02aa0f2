//! Giving this machine's files the names under which others know them.

use std::collections::BTreeSet;

use pifold_log::Hash;

use crate::fact::{Claim, Fact, Kind};
use crate::forget::digest;
use crate::machine::MachineId;
use crate::record::LogRecord;
use crate::{Error, FileId, Store};

impl Store {
    /// Makes the store that of `machine`, and gives each file of its own an origin there. If it was another
    /// machine's until now, its files thus become new ones to all the others.
    #[doc(hidden)]
    pub fn enrol(&mut self, machine: MachineId, name: &str) -> Result<(), Error> {
        self.commit()?;
        self.reload_if_stale()?;
        self.refuse_damage()?;
        let mut files = self.bars_to_share();
        for file in self.files().filter(|file| self.is_own(file)) {
            if self.origin(file.id()).is_none_or(|origin| origin.machine != machine) {
                files.push(file.id());
            }
        }
        for file in files {
            let first = FileId(Hash::of(&pifold_log::encode(&(machine, file))).short());
            self.stage_next_fact(Kind::Origin, file.0, Claim::Origin { machine: machine.0, first });
        }
        if self.machine_name(machine) != name || self.manifest.facts.get(Kind::Machine, machine.0).is_none() {
            self.stage_next_fact(Kind::Machine, machine.0, Claim::Machine { name: name.to_owned() });
        }
        // In one frame, so that no file is left behind with the former machine.
        self.commit()?;
        self.archive.machine = Some(machine);
        Ok(())
    }

    /// For a store that was opened on a [`Disk`](pifold_log::Disk), and so has not read its id.
    #[doc(hidden)]
    pub fn act_as(&mut self, machine: Option<MachineId>) {
        self.archive.machine = machine;
    }

    /// Raises the revision of the machine's fact, which goes with all that it sends. So a store that finds a greater
    /// one than its own knows that it has gone back in time, or has a twin.
    #[doc(hidden)]
    pub fn count_sending(&mut self, machine: MachineId) -> Result<(), Error> {
        self.reload_if_stale()?;
        let name = self.machine_name(machine);
        self.stage_next_fact(Kind::Machine, machine.0, Claim::Machine { name });
        self.commit()
    }

    fn stage_next_fact(&mut self, kind: Kind, subject: [u8; 16], claim: Claim) {
        let revision = self.manifest.facts.get(kind, subject).map_or(0, |fact| fact.revision) + 1;
        self.batch.records.push(LogRecord::Fact(Fact { subject, revision, claim }));
    }

    /// The files that were forgotten before they had an origin, and whose sessions other machines must forget too.
    /// That is not so of a session of which the person has kept another file.
    fn bars_to_share(&self) -> Vec<FileId> {
        let is_unshared = |file: FileId| self.origin(file).is_none() && !self.is_pardoned(file);
        let mut bars = Vec::from_iter(
            self.manifest
                .files
                .values()
                .filter(|file| !file.is_kept() && !file.status.session.is_empty() && is_unshared(file.id())),
        );
        if !bars.is_empty() {
            let kept = BTreeSet::from_iter(self.files().map(|file| digest(&file.status.session)));
            bars.retain(|file| !kept.contains(&file.status.session));
        }
        bars.into_iter().map(|file| file.id()).collect()
    }
}
