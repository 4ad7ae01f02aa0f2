//! Clearing away what a crash left.

use crate::error::Doing;
use crate::frame::Header;
use crate::rewrite::set_aside;
use crate::segment::{OPEN, SCRATCH, Segment};
use crate::{Error, Fault, Log};

/// The unit in which a disk writes, or fails to.
const SECTOR_BYTES: u64 = 512;

impl Log {
    /// Removes the scratch file, and moves an unfinished last write to `damaged/`. If there was one, this
    /// returns true, and the log must be opened again.
    pub fn recover(&self) -> Result<bool, Error> {
        let names = self.disk.list().doing("list", "")?;
        if names.iter().any(|name| name == SCRATCH) {
            self.disk.remove(SCRATCH).doing("remove", SCRATCH)?;
        }
        let mut has_cut = false;
        if let Some(open) = self.open_segment() {
            if let Some((offset, bytes)) = self.unfinished_write(open)? {
                set_aside(&*self.disk, &bytes)?;
                self.disk.truncate(OPEN, offset).doing("truncate", OPEN)?;
                has_cut = true;
            }
            // A process that was killed may have left writes that can be read, but that a power cut would undo.
            self.disk.sync(OPEN).doing("sync", OPEN)?;
        }
        if !names.is_empty() {
            self.disk.sync_folder().doing("sync", "")?;
        }
        Ok(has_cut)
    }

    /// The end of the open segment, if it is broken in a way that a crash explains. A frame that was written
    /// whole and decayed later stays where it is, so that its loss is reported.
    fn unfinished_write(&self, open: &Segment) -> Result<Option<(u64, Vec<u8>)>, Error> {
        let last_frame = open.frames.last().map(|&id| (self.frame(id).offset, id));
        let last_damage = self.damage.iter().rfind(|damage| damage.segment == OPEN && damage.offset > 0);
        let (offset, fault) = match (last_damage, last_frame) {
            (Some(damage), frame) if frame.is_none_or(|(offset, _)| offset < damage.offset) => {
                (damage.offset, damage.fault)
            }
            (_, Some((offset, id))) => match self.read_data(id) {
                Err(Error::Damaged(_)) => (offset, Fault::Data),
                data => return data.map(|_| None),
            },
            (_, None) => return Ok(None),
        };
        let bytes = open.read(offset, (open.bytes - offset) as usize)?;
        let is_unfinished =
            fault == Fault::TornTail || has_blank_sector(offset, &bytes) || !Header::resembles_frame(&bytes);
        Ok(is_unfinished.then_some((offset, bytes)))
    }
}

/// Whether `bytes`, which lie at `offset` in a file, are all zero within some sector.
fn has_blank_sector(offset: u64, bytes: &[u8]) -> bool {
    let (first, rest) = bytes.split_at(bytes.len().min((SECTOR_BYTES - offset % SECTOR_BYTES) as usize));
    let mut sectors = std::iter::once(first).chain(rest.chunks(SECTOR_BYTES as usize));
    sectors.any(|sector| sector.iter().all(|&byte| byte == 0))
}
