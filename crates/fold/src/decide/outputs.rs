//! The results in the context: which are long, and which a later read, write or identical run has made obsolete.
//!
//! This is kept from turn to turn, so that a turn's decision need not look at each entry of the context again.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use pifold_session::Position;

use super::Situation;
use crate::act::{Act, Effect, is_same_file};
use crate::file_text::text_read;

/// What is known of the results that are neither pruned nor behind a cut.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outputs {
    /// What it was gathered under: the context's start, the edits so far, and `pruneMinChars`.
    basis: Option<(Position, u64, usize)>,
    /// How many entries of the branch lie behind it.
    passed: usize,
    long: Vec<Position>,
    superseded: HashSet<Position>,
    /// The latest run of each command.
    runs: HashMap<String, Position>,
    /// The reads that nothing has superseded, by the file's name without folders.
    reads: HashMap<String, Vec<Read>>,
}

#[derive(Clone, Debug)]
struct Read {
    at: Position,
    path: String,
    lines: Range<usize>,
}

impl Outputs {
    /// Takes in the entries that are new. After a cut or an edit, that is all of the context.
    pub(super) fn catch_up(&mut self, now: Situation) {
        let Situation { history, ledger, params, .. } = now;
        let basis = Some((ledger.start, history.edits(), params.prune_min_chars));
        if self.basis != basis {
            *self = Self { basis, passed: ledger.start.index(), ..Self::default() };
        }
        for at in Position::after(self.passed).until(history.end()).filter(|&at| !history.is_pruned(at)) {
            let Some(act) = history.acts(at).pop() else { continue };
            if history.tokens(at).width() >= params.prune_min_chars {
                self.long.push(at);
            }
            self.add(&act);
        }
        self.passed = history.end().index();
    }

    /// Those that are long enough to prune, oldest first. So is any that a model has recapped, since that recap
    /// is paid for.
    pub(super) fn worth_pruning(&self, now: Situation) -> Vec<Position> {
        let mut positions = self.long.clone();
        positions.extend(now.history.control().recapped_from(now.ledger.start));
        positions.sort();
        positions.dedup();
        positions
    }

    pub(super) fn is_superseded(&self, result: Position) -> bool {
        self.superseded.contains(&result)
    }

    fn add(&mut self, act: &Act) {
        let at = act.result_at;
        match act.effect {
            Effect::Run(command) => self.superseded.extend(self.runs.insert(command.to_owned(), at)),
            Effect::Write { path, .. } if !act.failed => self.supersede_reads(path, &(0..usize::MAX)),
            _ => {
                if let Some((path, lines)) = lines_read(act) {
                    self.supersede_reads(path, &lines);
                    let read = Read { at, path: path.to_owned(), lines };
                    self.reads.entry(name(path).to_owned()).or_default().push(read);
                }
            }
        }
    }

    fn supersede_reads(&mut self, path: &str, lines: &Range<usize>) {
        let Some(reads) = self.reads.get_mut(name(path)) else { return };
        let is_covered = |read: &mut Read| {
            lines.start <= read.lines.start && read.lines.end <= lines.end && is_same_file(&read.path, path)
        };
        self.superseded.extend(reads.extract_if(.., is_covered).map(|read| read.at));
    }
}

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn lines_read<'a>(act: &Act<'a>) -> Option<(&'a str, Range<usize>)> {
    let Effect::Read { paths, first_line } = &act.effect else { return None };
    let (&[path], false) = (&paths[..], act.failed) else { return None };
    let (text, reaches_end) = text_read(act)?;
    Some((path, *first_line..if reaches_end { usize::MAX } else { first_line + text.lines().count() }))
}
