//! Taking in what another store has shared of a file.

use pifold_log::Hash;
use pifold_scrub::are_alike_but_for_scrubs;

use super::{Label, Offset, Project, Share, Stretch};
use crate::catalog::Row;
use crate::fact::{Claim, Kind};
use crate::record::{LogRecord, Span, Status, Tail};
use crate::source::is_whole;
use crate::{About, Error, FileId, Generation, State, Store, StoredFile};

/// What became of a [`Share`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taken {
    /// The store has as much of it as goes on from what it had. The rest waits for the lines that come before it.
    Fitted {
        /// Whether the store lacked any of that.
        had_news: bool,
        /// The file, if that now has every byte of the share, just as the share has it.
        copy: Option<FileId>,
    },
    /// It was forgotten.
    Forgotten,
    /// Its session was forgotten in this store alone.
    Barred,
    /// It contradicts what the store has of that file.
    Contradiction,
    /// It is of this machine's, and says what this store never did.
    Twin,
}

/// How a stretch stands to a stored generation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// One has a scrub that the other lacks.
    ButForScrubs,
    /// It starts after the end.
    Gap,
    Contradiction,
}

impl Store {
    /// Stages what is new in `share`, which must be well-formed and blanked by [`Archive::sieve`](crate::Archive::sieve).
    #[doc(hidden)]
    pub fn take_share(&mut self, share: &Share) -> Result<Taken, Error> {
        let label = &share.label;
        // What is staged of it has the id that it would get now.
        self.prepare(self.id_for(label))?;
        let id = self.id_for(label);
        if self.files_shared_as(label.id).any(StoredFile::is_forgotten) {
            return Ok(Taken::Forgotten);
        }
        if self.file(id).is_none() && self.bars_everywhere(&label.session) {
            // Its own machine may never sync again, and it must leave the remote all the same.
            self.stage_tombstone(label.id, label.machine, String::new(), false);
            return Ok(Taken::Forgotten);
        }
        if Some(label.machine) == self.machine {
            return self.recognise(id, share);
        }
        if self.file(id).is_none() && !self.barring_tombstones(&label.session).is_empty() {
            return Ok(Taken::Barred);
        }

        let (mut had_news, mut worst) = (false, Fit::Exact);
        for stretch in &share.stretches {
            self.prepare(id)?;
            let fit = self.fit(id, stretch)?;
            if fit == Fit::Contradiction {
                return Ok(Taken::Contradiction);
            }
            if fit != Fit::Gap && self.lacks_end_of(id, stretch) {
                self.stage_stretch(id, label, stretch)?;
                had_news = true;
            }
            worst = worst.max(fit);
        }
        let is_held = had_news || self.file(id).is_some();
        if !had_news && self.file(id).is_some_and(|file| self.lacks_label(file, label)) {
            self.stage_label(id, label);
            had_news = true;
        }
        self.write_if_full()?;
        Ok(Taken::Fitted { had_news, copy: if is_held && worst == Fit::Exact { Some(id) } else { None } })
    }

    fn id_for(&self, label: &Label) -> FileId {
        match self.shared_file(label.id) {
            Some(file) => file.id(),
            None => self.manifest.free_id(&label.id),
        }
    }

    /// Checks that a share of this machine's own says nothing new.
    fn recognise(&self, id: FileId, share: &Share) -> Result<Taken, Error> {
        let Some(file) = self.file(id) else { return Ok(Taken::Twin) };
        if file.status.revision < share.label.revision {
            return Ok(Taken::Twin);
        }
        let mut copy = Some(id);
        for stretch in &share.stretches {
            match self.fit(id, stretch)? {
                _ if self.lacks_end_of(id, stretch) => return Ok(Taken::Twin),
                Fit::Gap | Fit::Contradiction => return Ok(Taken::Twin),
                Fit::ButForScrubs => copy = None,
                Fit::Exact => {}
            }
        }
        Ok(Taken::Fitted { had_news: false, copy })
    }

    fn lacks_end_of(&self, id: FileId, stretch: &Stretch) -> bool {
        let stored = self.file(id).and_then(|file| file.generations.get(&stretch.generation));
        stored.map_or(0, Generation::bytes) < stretch.start.bytes + stretch.bytes.len() as u64
    }

    fn lacks_label(&self, file: &StoredFile, label: &Label) -> bool {
        file.status.revision < label.revision || self.project_revision(file.id()) < label.project_revision()
    }

    fn project_revision(&self, id: FileId) -> u64 {
        self.manifest.facts.get(Kind::Project, id.0).map_or(0, |fact| fact.revision)
    }

    fn fit(&self, id: FileId, stretch: &Stretch) -> Result<Fit, Error> {
        let file = self.file(id);
        let Some((file, stored)) =
            file.and_then(|file| Some((file, file.generations.get(&stretch.generation)?)))
        else {
            let is_next = stretch.generation - 1 <= file.map_or(0, |file| file.latest().number);
            return Ok(if is_next && stretch.start == Offset::default() { Fit::Exact } else { Fit::Gap });
        };
        if stretch.start.pieces > stored.end.pieces {
            return Ok(Fit::Gap);
        }
        let (mut fit, mut bytes) = (Fit::Exact, stretch.start.bytes);
        for (piece, named) in stretch.pieces().zip(self.hashes(file, stored, stretch.start.pieces)) {
            let (_, hash) = named?;
            if Hash::of(piece) != hash {
                let line = self.log.get(hash)?;
                if !is_whole(piece) && line.starts_with(piece) {
                    break;
                }
                let common = if is_whole(piece) { line.len() } else { piece.len().min(line.len()) };
                if !are_alike_but_for_scrubs(piece, &line[..common]) {
                    return Ok(Fit::Contradiction);
                }
                fit = Fit::ButForScrubs;
            }
            bytes += piece.len() as u64;
        }
        let extent = stretch.extent();
        let agrees_on_lengths = if extent.end.pieces >= stored.end.pieces {
            bytes == stored.end.bytes
        } else {
            extent.reach_bytes() < stored.end.bytes
        };
        Ok(if agrees_on_lengths { fit } else { Fit::Contradiction })
    }

    /// Stages what of `stretch` lies after the last whole piece that the store has.
    fn stage_stretch(&mut self, id: FileId, label: &Label, stretch: &Stretch) -> Result<(), Error> {
        let file = self.file(id);
        let stored = file.and_then(|file| file.generations.get(&stretch.generation));
        let is_latest = file.is_none_or(|file| file.latest().number <= stretch.generation);
        let mut about = match (file, stored) {
            (Some(file), Some(_)) => self.about(file),
            _ => About::default(),
        };
        let start = stored.map(|generation| generation.end).unwrap_or_default();
        let mut span = Span::empty(id, stretch.generation, start);
        let mut pieces = stretch.pieces().skip((start.pieces - stretch.start.pieces) as usize).peekable();
        while let Some(piece) = pieces.next() {
            let (hash, is_last) = (Hash::of(piece), pieces.peek().is_none());
            self.stage_piece(hash, piece);
            if is_whole(piece) {
                span.push(hash, piece.len());
            } else {
                span.tail = Some(Tail { hash, bytes: piece.len() as u64 });
            }
            let ends_span = is_last || self.batch.is_full();
            about.absorb(piece, ends_span);
            if ends_span {
                if is_latest {
                    let covers = (stretch.generation, span.length());
                    let row = Row { path: label.path.clone(), covers, about: about.clone(), seen: None };
                    self.batch.rows.push((id, row));
                }
                self.stage_label(id, label);
                let next = Span::empty(id, stretch.generation, span.end);
                self.batch.records.push(LogRecord::Span(std::mem::replace(&mut span, next)));
                self.write_if_full()?;
            }
        }
        Ok(())
    }

    /// The origin is in each frame of the file, so that no lost frame makes the file this machine's.
    fn stage_label(&mut self, id: FileId, label: &Label) {
        self.stage_fact(id.0, 1, Claim::Origin { machine: label.machine.0, first: FileId(label.id.0) });
        if let Some(Project { revision, folder, name, keys }) = label.project.clone()
            && revision > self.project_revision(id)
        {
            self.stage_fact(id.0, revision, Claim::Project { folder, name, keys });
        }
        let status = match self.file(id) {
            Some(file) if file.status.revision >= label.revision => file.status.clone(),
            _ => Status {
                file: id,
                revision: label.revision,
                state: if label.is_deleted { State::Deleted } else { State::Present },
                path: label.path.clone(),
                session: label.session.clone(),
            },
        };
        self.batch.records.push(LogRecord::Status(status));
    }
}
