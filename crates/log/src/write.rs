//! Adding and replacing the log's files. `store-format/README.md` derives the order of writes and syncs.
//!
//! The caller makes sure that one process writes at a time. After an error, it opens the log again and calls
//! [`Log::recover`], just as after a crash.

use crate::error::Doing;
use crate::log::Frame;
use crate::segment::{self, OPEN, SCRATCH, Segment};
use crate::{Disk, Draft, Error, FORMAT_VERSION, FrameId, Hash, Log};

impl Log {
    /// Writes `draft` as one frame. When this returns, the frame is durable.
    pub fn append(&mut self, draft: &Draft) -> Result<FrameId, Error> {
        // A damaged segment is never sealed, since its name would vouch for the damage.
        let is_whole = !self.damage.iter().any(|damage| damage.segment == OPEN);
        if is_whole && self.open_segment().is_some_and(|open| open.bytes >= self.disk.segment_bytes()) {
            self.seal()?;
        }
        let Some(offset) = self.open_segment().map(|open| open.bytes) else {
            return self.begin_segment(draft);
        };
        let offset = offset.max(segment::HEADER_BYTES as u64);
        let (header, bytes) = draft.pack(offset);
        if let Err(error) = self.disk.write(OPEN, offset, &bytes).and_then(|()| self.disk.sync(OPEN)) {
            // If this fails too, recovery finds a torn tail.
            let _ = self.disk.truncate(OPEN, offset);
            return Err(error).doing("write", OPEN);
        }
        let segment = self.segments.len() - 1;
        self.segments[segment].bytes = offset + bytes.len() as u64;
        Ok(self.add(Frame { segment, offset, header }, &draft.index))
    }

    pub(crate) fn open_segment(&self) -> Option<&Segment> {
        self.segments.last().filter(|segment| !segment.is_sealed())
    }

    /// The open segment appears with its first frame in it, so that its header can never be torn.
    fn begin_segment(&mut self, draft: &Draft) -> Result<FrameId, Error> {
        let offset = segment::HEADER_BYTES as u64;
        let (header, frame) = draft.pack(offset);
        let bytes = [segment::header(FORMAT_VERSION), frame].concat();
        self.disk.write(SCRATCH, 0, &bytes).doing("write", SCRATCH)?;
        publish(&*self.disk, OPEN)?;
        let source = self.disk.open(OPEN).doing("open", OPEN)?;
        self.segments.push(Segment {
            name: OPEN.to_owned(),
            bytes: bytes.len() as u64,
            frames: Vec::new(),
            source,
        });
        Ok(self.add(Frame { segment: self.segments.len() - 1, offset, header }, &draft.index))
    }

    fn seal(&mut self) -> Result<(), Error> {
        let open = self.segments.last_mut().expect("there is an open segment");
        let name = segment::sealed_name(open.hash()?);
        self.disk.rename(OPEN, &name).doing("rename", OPEN)?;
        open.name = name;
        self.disk.sync_folder().doing("sync", "")
    }

    /// Keeps a copy of a segment in `damaged/`, and gives its name there.
    pub fn set_aside(&self, segment: &Segment) -> Result<String, Error> {
        set_aside(&*self.disk, &segment.read(0, segment.bytes as usize)?)
    }

    /// Begins to write sealed segments that will replace others.
    pub fn rewrite(&self) -> Rewrite<'_> {
        Rewrite { disk: &*self.disk, hasher: blake3::Hasher::new(), published: Vec::new() }
    }
}

/// New sealed segments. Until [`Rewrite::replace`] has returned, the log holds some frames twice, which is
/// harmless.
pub struct Rewrite<'a> {
    disk: &'a dyn Disk,
    /// Over the scratch file so far.
    hasher: blake3::Hasher,
    published: Vec<String>,
}

impl Rewrite<'_> {
    /// Writes `draft` as one frame.
    pub fn append(&mut self, draft: &Draft) -> Result<(), Error> {
        if self.hasher.count() == 0 {
            self.write(&segment::header(FORMAT_VERSION))?;
        }
        self.write(&draft.pack(self.hasher.count()).1)?;
        if self.hasher.count() >= self.disk.segment_bytes() { self.seal() } else { Ok(()) }
    }

    /// Removes the segments `old`, once the new ones are durable. The log must be opened again afterwards.
    pub fn replace(mut self, old: &[&Segment]) -> Result<(), Error> {
        self.seal()?;
        // A new segment with the same bytes as an old one has its name, too.
        for segment in old.iter().filter(|segment| !self.published.contains(&segment.name)) {
            self.disk.remove(&segment.name).doing("remove", &segment.name)?;
        }
        self.disk.sync_folder().doing("sync", "")
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.disk.write(SCRATCH, self.hasher.count(), bytes).doing("write", SCRATCH)?;
        self.hasher.update(bytes);
        Ok(())
    }

    fn seal(&mut self) -> Result<(), Error> {
        if self.hasher.count() > 0 {
            let name = segment::sealed_name(Hash(self.hasher.finalize().into()));
            publish(self.disk, &name)?;
            self.published.push(name);
            self.hasher.reset();
        }
        Ok(())
    }
}

fn publish(disk: &dyn Disk, name: &str) -> Result<(), Error> {
    disk.sync(SCRATCH).doing("sync", SCRATCH)?;
    disk.rename(SCRATCH, name).doing("rename", SCRATCH)?;
    disk.sync_folder().doing("sync", "")
}

pub(crate) fn set_aside(disk: &dyn Disk, bytes: &[u8]) -> Result<String, Error> {
    let name = format!("{}.bin", Hash::of(bytes));
    disk.set_aside(&name, bytes).doing("write", &format!("../damaged/{name}"))?;
    Ok(name)
}
