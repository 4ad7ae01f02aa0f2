//! Reading what a remote lacks out of the store, a pack at a time.

use pifold_store::exchange::{Held, MachineId, Notice, Share, Topic};
use pifold_store::{Archive, FileId, Hash};

use crate::error::Error;
use crate::lack::{FileLack, Lack};
use crate::pack::Pack;
use crate::report::Skipped;
use crate::round::{Exchange, hash_of_scrubs, scrubs_of};
use crate::vectors::Provenance;

/// About what a label takes, so that a pack of nothing else is bounded too.
const LABEL_BYTES: u64 = 512;

pub(crate) struct Packer<'a> {
    given: Exchange<'a>,
    lack: Lack,
    /// It goes into every pack.
    own_notice: Notice,
    pardons: Vec<Notice>,
    next_order: u32,
    /// The files of which the log has lost lines.
    pub skipped: Vec<Skipped>,
}

/// A pack that is ready to be sealed.
pub(crate) struct Filled {
    pub pack: Pack,
    pub order: u32,
    /// The stored file that each share was read from.
    pub copies: Vec<FileId>,
    /// The hash of the scrubs that held before any of it was read.
    pub free_of: Hash,
}

impl<'a> Packer<'a> {
    pub fn new(
        given: Exchange<'a>,
        machine: MachineId,
        mut lack: Lack,
        held: &Held,
        next_order: u32,
    ) -> Self {
        let topic = Topic::Machine(machine);
        let own_notice = given.store.read(|store| store.notices().remove(&topic)).expect("it is enrolled");
        lack.notices.retain(|notice| notice.topic() != topic);
        lack.notices.push(own_notice.clone());
        let is_pardon = |notice: &&Notice| matches!(notice, Notice::Forgotten { is_pardoned: true, .. });
        let pardons = held.notices.values().filter(is_pardon).cloned().collect();
        Self { given, lack, own_notice, pardons, next_order, skipped: Vec::new() }
    }

    /// Has [`Packer::next`] give no more.
    pub fn give_up(&mut self) {
        self.lack = Lack::default();
    }

    pub fn next(&mut self) -> Result<Option<Filled>, Error> {
        self.given.watch.go_on()?;
        if self.lack.is_empty() {
            return Ok(None);
        }
        let (notices, doubts) =
            (std::mem::take(&mut self.lack.notices), std::mem::take(&mut self.lack.doubts));
        let mut filled = Filled {
            pack: Pack { notices, doubts, ..Pack::default() },
            order: self.next_order,
            copies: Vec::new(),
            free_of: hash_of_scrubs(&self.given.store.read(|store| scrubs_of(store))),
        };
        self.next_order = self.next_order.saturating_add(1);
        if filled.pack.notices.is_empty() {
            filled.pack.notices.push(self.own_notice.clone());
        }
        let room = self.add_files(&mut filled)?;
        self.add_vectors(&mut filled.pack, room);
        Ok(Some(filled))
    }

    /// Says how much room is left.
    fn add_files(&mut self, filled: &mut Filled) -> Result<u64, Error> {
        let mut room = self.given.limits.pack_bytes;
        while room > 0
            && let Some(mut file) = self.lack.files.pop_front()
        {
            match self.given.store.read(|store| read_share(store, &mut file, &mut room)) {
                Ok(Some((share, copy))) => {
                    // Or the tombstone might come first, and have the receiver forget this file too.
                    let pardons = self.pardons.iter().filter(|pardon| pardon.pardons(&share.label.session));
                    filled.pack.notices.extend(pardons.cloned());
                    filled.pack.shares.push(share);
                    filled.copies.push(copy);
                    if !file.gaps.is_empty() {
                        self.lack.files.push_front(file);
                    }
                }
                Ok(None) => {}
                Err(pifold_store::Error::Lost { line, .. }) => self.skipped.push(Skipped {
                    name: file.label.session,
                    reason: format!("the log has lost its line {line}; run `pifold repair`"),
                }),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(room)
    }

    fn add_vectors(&mut self, pack: &mut Pack, mut room: u64) {
        let Exchange { store, vectors, .. } = self.given;
        while room > 0
            && let Some((model, id, mut embedded)) = self.lack.vectors.pop_front()
        {
            let file_now = |store: &Archive| store.shared_file(id).map(|file| file.id());
            let Some(file) = store.read(|store| file_now(store)) else { continue };
            let Some((bytes, end)) = vectors.read(file, &embedded) else { continue };
            let mut rest = embedded.clone();
            (embedded.lines.end, rest.lines.start) = (end, end);
            let source = store.read(|store| {
                // A scrub may have come meanwhile.
                if file_now(store) != Some(file) || store.is_forgetting() {
                    return None;
                }
                Some((store.shared_head(id, embedded.generation, end)?, scrubs_of(store)))
            });
            let Some((head, scrubs)) = source else { continue };
            if !rest.lines.is_empty() && !embedded.lines.is_empty() {
                self.lack.vectors.push_front((model.clone(), id, rest));
            }
            room = room.saturating_sub(bytes.len() as u64 + LABEL_BYTES);
            pack.vectors.push((Provenance { model, file: id, embedded, head, scrubs }, bytes));
        }
    }
}

/// Takes from the gaps of `file` until there is no `room`. `None` if it has been forgotten meanwhile.
fn read_share(
    archive: &Archive,
    file: &mut FileLack,
    room: &mut u64,
) -> Result<Option<(Share, FileId)>, pifold_store::Error> {
    let id = file.label.id;
    let Some(stored) = archive.shared_file(id) else { return Ok(None) };
    let mut share = Share { label: file.label.clone(), stretches: Vec::new() };
    while *room > 0
        && let Some(mut gap) = file.gaps.pop_front()
    {
        let limit_bytes = gap.end_bytes.min(gap.start.bytes + *room);
        let Some(stretch) = archive.stretch(id, gap.generation, gap.start, limit_bytes)? else { continue };
        *room = room.saturating_sub(stretch.bytes.len() as u64);
        let extent = stretch.extent();
        if extent.tail_bytes == 0 && extent.end.bytes < gap.end_bytes {
            gap.start = extent.end;
            file.gaps.push_front(gap);
        }
        share.stretches.push(stretch);
    }
    *room = room.saturating_sub(LABEL_BYTES);
    // Its lines are blank already, but its path may hold the text of another machine's scrub.
    share.blank(&archive.sieve());
    Ok(Some((share, stored.id())))
}
