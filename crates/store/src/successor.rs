//! Replacing a file with a scrubbed copy that has another id.
//!
//! The old file is then erased as a forgotten one is. So no hash of a line with the text stays, every cache drops the
//! file, and an old segment cannot bring it back.

use std::io;

use foldhash::HashSet;
use pifold_log::Hash;

use crate::fact::{Claim, Fact, Kind};
use crate::record::{LogRecord, Span, Status, Tail};
use crate::{Error, FileId, Generation, Mark, Store, StoredFile};

/// All of a successor's spans are in one frame, whose index has a limit.
const LINE_LIMIT: u64 = 3 << 20;

impl Store {
    /// Blanks the lines `dirty` in a copy of `file`. The copy appears, and `file` goes, in one frame.
    pub(crate) fn replace(&mut self, file: &StoredFile, dirty: &HashSet<Hash>) -> Result<(), Error> {
        refuse_too_many_lines(file)?;
        let mut spans = Vec::new();
        for generation in file.generations() {
            spans.extend(self.stage_blanked(file, generation, dirty)?);
        }
        let id = self.successor_id(file.id(), &spans);
        let records = &mut self.batch.records;
        records.push(LogRecord::Status(Status { file: id, ..file.status.clone() }));
        records.extend(spans.into_iter().map(|span| LogRecord::Span(Span { file: id, ..span })));
        for kind in [Kind::Origin, Kind::Project] {
            if let Some(fact) = self.archive.manifest.facts.get(kind, file.id().0) {
                records.push(LogRecord::Fact(Fact { subject: id.0, ..fact.clone() }));
            }
        }
        records.push(LogRecord::Status(Status::tombstone(
            file.id(),
            Status::REPLACED_REVISION,
            String::new(),
        )));
        self.commit()
    }

    /// Stages the lines that change, and gives the spans of the generation as it then is.
    fn stage_blanked(
        &mut self,
        file: &StoredFile,
        generation: &Generation,
        dirty: &HashSet<Hash>,
    ) -> Result<Vec<Span>, Error> {
        let old: Vec<(u64, Hash)> = self.hashes(file, generation, 0).collect::<Result<_, _>>()?;
        let mut spans = Vec::new();
        let mut span = Span::empty(file.id(), generation.number, Mark::default());
        for (_, hash) in old {
            if span.pieces.len() == Span::FRAME_PIECES {
                let next = Span::empty(file.id(), generation.number, span.end);
                spans.push(std::mem::replace(&mut span, next));
            }
            let (hash, length) = self.stage_blanked_piece(hash, dirty)?;
            span.push(hash, length);
        }
        if let Some(tail) = generation.tail {
            span.tail = Some(Tail { hash: self.stage_blanked_piece(tail.hash, dirty)?.0, ..tail });
        }
        spans.push(span);
        Ok(spans)
    }

    /// The hash and the length of a piece, once it is blanked.
    fn stage_blanked_piece(&mut self, hash: Hash, dirty: &HashSet<Hash>) -> Result<(Hash, usize), Error> {
        let piece = self.log.get(hash)?;
        if !dirty.contains(&hash) {
            return Ok((hash, piece.len()));
        }
        let mut blanked = piece.to_vec();
        self.sieve().blank(&mut blanked);
        let hash = Hash::of(&blanked);
        self.stage_piece(hash, &blanked);
        self.write_if_full()?;
        Ok((hash, piece.len()))
    }

    /// It depends on the blanked content alone, and so not on the order in which scrubs came.
    fn successor_id(&self, file: FileId, spans: &[Span]) -> FileId {
        let first = match self.manifest.facts.get(Kind::Origin, file.0) {
            Some(Fact { claim: Claim::Origin { first, .. }, .. }) => *first,
            _ => file,
        };
        let generations = spans.chunk_by(|one, other| one.generation == other.generation);
        let ends: Vec<_> = generations
            .filter_map(<[Span]>::last)
            .map(|span| (span.generation, span.end, span.tail))
            .collect();
        self.manifest.free_id(&(first, ends))
    }
}

pub(crate) fn refuse_too_many_lines(file: &StoredFile) -> Result<(), Error> {
    if file.generations().map(Generation::lines).sum::<u64>() <= LINE_LIMIT {
        return Ok(());
    }
    let why = format!("it has over {LINE_LIMIT} lines, which is too many to scrub; `pifold forget` it");
    Err(Error::source_file(file.path())(io::Error::other(why)))
}
