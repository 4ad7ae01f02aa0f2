//! Checking the bytes that opening a log does not read.

use crate::segment::{self, Segment};
use crate::{Error, Fault, FrameId, Hash, Index, Log};

impl Log {
    /// Checks a frame's data, and every object in it against its hash. Gives what the frame holds.
    pub fn check_frame(&self, id: FrameId) -> Result<Index, Error> {
        let (index, data) = (self.read_index(id)?, self.read_data(id)?);
        let is_sound = index.places().all(|(hash, place)| Hash::of(&data[place]) == hash);
        if is_sound { Ok(index) } else { Err(self.damaged(id, Fault::Data)) }
    }
}

impl Segment {
    /// Checks a sealed segment against the hash in its name.
    pub fn check_name(&self) -> Result<(), Error> {
        if self.is_sealed() && segment::sealed_name(self.hash()?) != self.name {
            return Err(Error::Damaged(self.damage(0, Fault::SegmentHash)));
        }
        Ok(())
    }
}
