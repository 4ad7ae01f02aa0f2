//! Giving vectors to other machines, and using theirs in place of the model.

use std::ops::Range;
use std::sync::Arc;

use pifold_search::FileKey;
use pifold_search::meaning::{Index, Model, SharedVectors, Tier};
use pifold_store::FileId;
use pifold_sync::Embedded;

use super::batch::batch_of;
use super::choice::{EmbedderChoice, MULTILINGUAL_MODEL};
use super::index::MeaningIndex;
use super::plan::{Pace, Task};
use crate::reader::Cursor;

/// The store's vectors, as a sync sees them.
pub struct VectorSharing<'a> {
    meaning: &'a MeaningIndex,
    /// `None` if search by meaning is off.
    choice: Option<EmbedderChoice>,
}

impl<'a> VectorSharing<'a> {
    /// With no `choice`, none are given or taken.
    pub fn new(meaning: &'a MeaningIndex, choice: Option<EmbedderChoice>) -> Self {
        Self { meaning, choice }
    }

    fn model_name(&self) -> Option<String> {
        Some(self.meaning.for_this_history(self.choice.as_ref()?).model)
    }

    fn index(&self) -> Option<Arc<Index>> {
        self.meaning.vectors.of_model(&self.model_name()?)
    }

    /// Reads on in a file as the embedding does, up to the end of `lines`, for as long as `shared` has the vectors.
    /// So the index never holds one that belongs to no file, which no purge would find.
    fn embed_from(
        &self,
        shared: &SharedVectors,
        index: &Index,
        task: Task,
        lines: Range<u64>,
    ) -> std::io::Result<()> {
        loop {
            let cursor = index.cursor(task.file, task.tier);
            let chunk = self.meaning.sessions.chunk(task.file, cursor);
            let Some(chunk) = chunk.filter(|chunk| lines.contains(&chunk.start.lines)) else { return Ok(()) };
            let batch = batch_of(&chunk, task, cursor, usize::MAX, lines.end, &mut Pace::default());
            let with_vector = |text| Some((text, shared.get(text, index.model().dimensions)?));
            let Some(embedded) =
                index.lacking(&batch).into_iter().map(with_vector).collect::<Option<Vec<_>>>()
            else {
                return Ok(());
            };
            self.meaning.vectors.add(index, task.file, &batch, &embedded)?;
            if index.cursor(task.file, task.tier) == cursor {
                return Ok(());
            }
        }
    }
}

impl pifold_sync::Vectors for VectorSharing<'_> {
    fn model(&self) -> Option<pifold_sync::Model> {
        let Model { name, fingerprint, .. } = self.index()?.model().clone();
        Some(pifold_sync::Model { name, fingerprint })
    }

    fn wants(&self, model: &pifold_sync::Model) -> bool {
        match self.index() {
            Some(index) => index.model().fingerprint == model.fingerprint,
            // A new machine has no history by which to tell its language, and goes by the others.
            None => self.choice.as_ref().is_some_and(|choice| {
                choice.model == model.name || (choice.is_default_model && model.name == MULTILINGUAL_MODEL)
            }),
        }
    }

    fn embedded(&self, file: FileId) -> Vec<Embedded> {
        let (key, mut all) = (FileKey(file.0), Vec::new());
        let (Some(index), Some(end)) = (self.index(), self.meaning.sessions.end_of(key)) else { return all };
        for tier in Tier::ALL {
            let Cursor { generation, lines, .. } = index.cursor(key, tier);
            if generation == end.cursor.generation {
                all.push(Embedded { tier: tier as u8, generation, lines: 0..lines });
            }
        }
        all
    }

    fn read(&self, file: FileId, embedded: &Embedded) -> Option<(Vec<u8>, u64)> {
        let (index, task) = (self.index()?, task_of(file, embedded)?);
        let cursor =
            Cursor { generation: embedded.generation, lines: embedded.lines.start, ..Cursor::default() };
        let chunk = self.meaning.sessions.chunk(task.file, cursor).filter(|chunk| chunk.start == cursor)?;
        let end = embedded.lines.end.min(chunk.end().lines);
        let mut shared = SharedVectors::default();
        shared.gather(&index, &batch_of(&chunk, task, cursor, usize::MAX, end, &mut Pace::default()));
        Some((pifold_log::encode(&(index.model(), shared)), end))
    }

    fn keep(&self, file: FileId, embedded: &Embedded, bytes: &[u8]) -> Result<(), String> {
        let decoded = pifold_log::decode::<(Model, SharedVectors)>(bytes);
        let (Some((model, shared)), Some(task)) = (decoded, task_of(file, embedded)) else { return Ok(()) };
        let keep = || {
            let index = match self.meaning.vectors.of_model(&model.name) {
                Some(index) => index,
                None => self.meaning.vectors.start_for(model.clone())?,
            };
            if index.model().fingerprint != model.fingerprint {
                return Ok(());
            }
            self.embed_from(&shared, &index, task, embedded.lines.clone())
        };
        keep().map_err(|cause| format!("cannot keep another machine's vectors: {cause}"))
    }
}

fn task_of(file: FileId, embedded: &Embedded) -> Option<Task> {
    Some(Task { file: FileKey(file.0), tier: *Tier::ALL.get(usize::from(embedded.tier))? })
}
