//! Comparing the log with what lies outside it: the session files, and the catalog. Nothing here writes.

use std::io;

use rayon::prelude::*;

use crate::catalog::Row;
use crate::source::Source;
use crate::{About, Archive, CatalogCopy, Difference, FileId, Finding, StoredFile};

impl Archive {
    /// Reads every session file that the store believes to be at its path.
    pub fn compare_sources(&self) -> Vec<Finding> {
        let present: Vec<_> = self.present_files().collect();
        let compare = |file: &StoredFile| {
            let difference =
                difference(self, file).unwrap_or_else(|why| Some(Difference::Unreadable(why.to_string())));
            Some(Finding::Source { subject: file.into(), difference: difference? })
        };
        present.into_par_iter().filter_map(compare).collect()
    }

    /// Checks a catalog that was read before this archive was opened. It may lag behind the log, but not lead.
    pub fn compare_catalog(&self, catalog: &CatalogCopy) -> Vec<Finding> {
        let Some(rows) = &catalog.rows else { return vec![Finding::CatalogUnreadable] };
        let wrong = rows.par_iter().filter(|&(&id, row)| !self.bears_out(id, row));
        wrong.map(|(_, row)| Finding::CatalogRow(row.path().to_owned())).collect()
    }

    fn bears_out(&self, id: FileId, row: &Row) -> bool {
        let Some(file) = self.file(id) else { return false };
        // The rest depends on where reading paused.
        let lasting = |about: About| (about.cwd, about.started, about.first_prompt);
        let stored = (file.latest().number, file.latest().bytes());
        row.covers < stored
            || (row.covers == stored && lasting(row.about.clone()) == lasting(self.read_about(file)))
    }
}

fn difference(archive: &Archive, file: &StoredFile) -> io::Result<Option<Difference>> {
    let source = Source::open(file.path(), archive.sieve())?;
    if !source.starts_with(file.latest())? {
        return Ok(Some(Difference::Changed));
    }
    let more = source.stat.bytes - file.latest().bytes();
    Ok((more > 0).then_some(Difference::Longer(more)))
}
