//! One exchange with a remote, from the listing to the marker.

use std::collections::BTreeSet;

use pifold_settings::Exclusions;
use pifold_store::exchange::{MachineId, Topic};

use crate::error::Error;
use crate::ledger::{Ledger, Settled};
use crate::name::Marker;
use crate::report::{Report, Skipped};
use crate::round::{Exchange, Round};
use crate::standing::Standing;
use crate::summary::Refusal;
use crate::survey::Survey;
use crate::unlock::unlock;

/// A machine with no news renews its marker no more often.
const RENEW_MARKER_AFTER_SECS: u64 = 300;

/// Takes in what others have sent, and sends what is new. Files may have been erased from the store even if this
/// fails, so the caller must then look to its caches too.
pub fn exchange(given: Exchange) -> Result<Report, Error> {
    let (root, remote) = (&given.config.store, given.remote.name());
    let mut ledger = Ledger::load(root, &remote);
    let mut report = Report { remote: remote.clone(), ..Report::default() };
    let survey = Survey::take(given.remote, &ledger, given.now_unix_secs())?;
    let keys = unlock(given.remote, given.keyring, given.is_asked_for, &survey, &mut ledger, &mut report)?;
    ledger.settled = None;

    let mut round = Round {
        given,
        machine: given.enrol(MachineId::of_store(root)?)?,
        keys,
        exclusions: Exclusions::of(given.config, given.settings),
        survey,
        ledger,
        report,
        sent: BTreeSet::new(),
        received: BTreeSet::new(),
    };
    let outcome = round.run();
    let saved = round.ledger.save(root, &remote);
    outcome?;
    saved?;
    let Round { report, survey, .. } = round;
    given
        .store
        .read(|store| Standing::of(&report, &survey.markers, store, given.now_unix_secs()))
        .save(root)?;
    Ok(report)
}

impl Round<'_> {
    fn run(&mut self) -> Result<(), Error> {
        self.report.forgotten_sessions += self.given.store.write(|store| store.forget_barred_copies())?;
        // First, so that nothing is sent that another machine has forgotten or scrubbed.
        self.receive()?;
        // Before anything is deleted, so that no machine misses it and sends it back for want of the tombstone.
        self.send()?;
        let packs_before = self.survey.packs.clone();
        self.clean()?;
        self.merge_small_packs()?;
        if self.survey.packs != packs_before || !self.ledger.flawed.is_empty() {
            self.send()?;
        }
        self.delete_own_damaged_packs()?;
        self.leave_marker()?;
        if self.ledger.flawed.is_empty() {
            let (news, unix_secs) = (self.survey.news(), self.survey.listed_unix_secs);
            self.ledger.settled = Some(Settled { news, unix_secs });
        }
        self.complete_report()
    }

    fn leave_marker(&mut self) -> Result<(), Error> {
        let (machine, remote) = (self.machine, self.given.remote);
        let notice = self.given.store.read(|store| store.notices().remove(&Topic::Machine(machine)));
        let revision = notice.map_or(0, |notice| notice.rank());
        let new = Marker { machine, revision, unix_secs: self.given.now_unix_secs() };
        let old = Vec::from_iter(self.survey.markers.iter().filter(|old| old.machine == machine).copied());
        if let [old] = old[..]
            && old.revision == revision
            && old.unix_secs.abs_diff(new.unix_secs) < RENEW_MARKER_AFTER_SECS
        {
            return Ok(());
        }
        remote.put(&new.to_string(), Vec::new())?;
        for old in old.iter().filter(|old| **old != new) {
            remote.delete(&old.to_string())?;
        }
        self.survey.markers.retain(|old| old.machine != machine);
        self.survey.markers.push(new);
        Ok(())
    }

    fn complete_report(&mut self) -> Result<(), Error> {
        let (held, mut waiting) = (self.held()?, BTreeSet::new());
        for (name, flawed) in &self.ledger.flawed {
            self.report.skip(name, flawed.flaw);
        }
        for (name, summary) in &self.ledger.packs {
            if summary.files.iter().any(|file| file.refusal == Some(Refusal::Contradiction)) {
                self.report.skip(name, "a session in it contradicts the copy here, and is left out");
            }
            waiting.extend(summary.files.iter().filter(|file| file.is_ahead_of(&held)).map(|file| file.id));
        }
        let strangers = std::mem::take(&mut self.survey.strangers).into_iter();
        self.report.skipped.extend(strangers.map(Skipped::stranger));
        self.report.sent_sessions = self.sent.len();
        self.report.received_sessions = self.received.iter().filter(|id| !held.has_forgotten(**id)).count();
        self.report.waiting_sessions = waiting.len();
        Ok(())
    }
}
