//! Writing segments again: in large frames, each file's lines together, without what nothing refers to.

use std::collections::BTreeSet;

use foldhash::HashSet;
use pifold_log::{Draft, FrameId, Hash, Rewrite, Segment};

use crate::record::{Record, Span};
use crate::{Archive, Error, FileId, Store};

/// A frame with less than this compresses badly.
const SMALL_FRAME_BYTES: u64 = 256 << 10;
/// A segment with so many small frames is worth writing again.
const LOOSE_FRAMES: usize = 16;
/// Segments smaller than this join a repack, so that they do not pile up.
const SMALL_SEGMENT_BYTES: u64 = 2 << 20;
/// Bounds a frame whose lines the log has elsewhere.
const FRAME_PIECES: usize = 1 << 15;

/// What a rewrite does about an object that cannot be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnDamage {
    Stop,
    LeaveOut,
}

impl Store {
    /// Whether live appends have left enough small frames for [`Store::repack`] to gain anything.
    pub fn is_loose(&self) -> bool {
        self.log.segments().iter().any(|segment| self.archive.is_loose(segment))
    }

    /// Packs small frames into large ones. The root hash stays the same.
    pub fn repack(&mut self) -> Result<(), Error> {
        self.rewriting(|archive| {
            let is_chosen = |segment: &&Segment| {
                archive.is_loose(segment)
                    || (segment.bytes < SMALL_SEGMENT_BYTES && archive.is_whole(segment))
            };
            archive
                .rewrite(&archive.log.segments().iter().filter(is_chosen).collect::<Vec<_>>(), OnDamage::Stop)
        })
    }
}

impl Archive {
    pub(crate) fn is_whole(&self, segment: &Segment) -> bool {
        !self.log.damage().iter().any(|damage| damage.segment == segment.name)
    }

    fn is_loose(&self, segment: &Segment) -> bool {
        let small =
            segment.frames.iter().filter(|&&frame| self.log.plain_bytes(frame) < SMALL_FRAME_BYTES).count();
        small >= LOOSE_FRAMES && self.is_whole(segment)
    }

    /// Every object that a kept file refers to.
    pub(crate) fn live_objects(&self) -> Result<HashSet<[u8; 16]>, Error> {
        let mut live = HashSet::default();
        for generation in self.files().flat_map(|file| file.generations()) {
            live.extend(generation.tail.map(|tail| tail.hash.short()));
            for place in &generation.spans {
                live.extend(
                    self.span(place.note)?.iter().flat_map(|span| &span.pieces).map(|hash| hash.short()),
                );
            }
        }
        Ok(live)
    }

    /// Replaces `old` with new segments that hold whatever of theirs still counts.
    pub(crate) fn rewrite(&self, old: &[&Segment], on_damage: OnDamage) -> Result<(), Error> {
        if old.is_empty() {
            return Ok(());
        }
        let frames: BTreeSet<FrameId> =
            old.iter().flat_map(|segment| segment.frames.iter().copied()).collect();
        let mut packer = Packer {
            archive: self,
            out: self.log.rewrite(),
            on_damage,
            unwritten: Default::default(),
            draft: Draft::default(),
            spans: Vec::new(),
            files: BTreeSet::new(),
        };
        let mut named = BTreeSet::new();
        for &frame in &frames {
            let index = self.log.index(frame)?;
            for &hash in &index.hashes {
                packer.unwritten.entry(hash).or_default().push(frame);
            }
            for record in index.notes.iter().filter_map(|note| Record::parse(note)) {
                named.extend(if let Record::Status(status) = record { Some(status.file) } else { None });
            }
        }

        for file in self.manifest.files.values() {
            packer.files.extend(named.contains(&file.id()).then_some(file.id()));
            for generation in file.generations() {
                for place in generation.spans.iter().filter(|place| frames.contains(&place.note.frame)) {
                    let Some(mut span) = self.span(place.note)? else { continue };
                    span.tail = span.tail.filter(|_| span.length() == generation.bytes());
                    packer.add_span(span)?;
                }
            }
        }
        // What is left is needed only if a span in another segment refers to it, as a fork's does.
        if !packer.unwritten.is_empty() {
            let live = self.live_objects()?;
            for &frame in &frames {
                for &hash in self.log.index(frame)?.hashes.iter().filter(|hash| live.contains(&hash.short()))
                {
                    packer.add_object(hash)?;
                    packer.write_if_full()?;
                }
            }
        }
        packer.write()?;
        Ok(packer.out.replace(old)?)
    }
}

struct Packer<'a> {
    archive: &'a Archive,
    out: Rewrite<'a>,
    on_damage: OnDamage,
    /// The objects of the old segments that have not been written again, with the frames that hold each.
    unwritten: foldhash::HashMap<Hash, Vec<FrameId>>,
    draft: Draft,
    spans: Vec<Span>,
    files: BTreeSet<FileId>,
}

impl Packer<'_> {
    fn add_span(&mut self, span: Span) -> Result<(), Error> {
        for hash in span.pieces.iter().copied().chain(span.tail.map(|tail| tail.hash)) {
            self.add_object(hash)?;
        }
        self.files.insert(span.file);
        match self.spans.last_mut() {
            Some(last)
                if (last.file, last.generation, last.end) == (span.file, span.generation, span.start) =>
            {
                last.pieces.extend(span.pieces);
                (last.end, last.tail) = (span.end, span.tail.or(last.tail.filter(|_| last.end == span.end)));
            }
            _ => self.spans.push(span),
        }
        self.write_if_full()
    }

    fn add_object(&mut self, hash: Hash) -> Result<(), Error> {
        let Some(frames) = self.unwritten.remove(&hash) else { return Ok(()) };
        let copies = frames.into_iter().map(|frame| self.archive.log.get_from(frame, hash));
        match copies.reduce(Result::or) {
            Some(Ok(object)) => self.draft.put(hash, &object),
            Some(Err(pifold_log::Error::Damaged(_))) if self.on_damage == OnDamage::LeaveOut => {}
            Some(Err(error)) => return Err(error.into()),
            None => {}
        }
        Ok(())
    }

    fn write_if_full(&mut self) -> Result<(), Error> {
        let pieces: usize = self.spans.iter().map(|span| span.pieces.len()).sum();
        if self.draft.room() == 0 || pieces >= FRAME_PIECES { self.write() } else { Ok(()) }
    }

    fn write(&mut self) -> Result<(), Error> {
        let mut draft = std::mem::take(&mut self.draft);
        let statuses =
            std::mem::take(&mut self.files).into_iter().map(|id| &self.archive.manifest.files[&id].status);
        for record in statuses.cloned().map(Record::Status).chain(self.spans.drain(..).map(Record::Span)) {
            draft.note(pifold_log::encode(&record));
        }
        if draft.is_empty() { Ok(()) } else { Ok(self.out.append(&draft)?) }
    }
}
