//! `pifold why`: which edit wrote each of these lines.

mod answer;
mod blame;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use pifold_index::{Error, Index, OnProgress, StoredSession};
use serde::{Deserialize, Serialize};

pub use self::answer::{Answer, Edit, Passage, Quote};
use self::blame::{Blame, OTHER_FILE, SAME_FILE};
use crate::digest::Digest;
use crate::edits::{Bar, LineKey, Writing};

/// From how many other files lines are traced.
const MOST_SOURCES: usize = 12;
/// A file that a third of this one's telling lines came from is this one under an earlier name, if they are as many.
const FEWEST_RENAMED_LINES: usize = 8;

/// A question about the lines of some files in one checkout.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Why {
    /// The top of the checkout, as a real path. Outside any, a folder that holds the files.
    pub checkout: PathBuf,
    /// What `~` stands for in a call.
    pub home: Option<PathBuf>,
    /// The files.
    pub files: Vec<FileLines>,
    /// Only edits before this Unix time, such as that of a commit.
    pub before_secs: Option<i64>,
}

/// A file, and which of its lines are asked about.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileLines {
    /// From the top of the checkout.
    pub path: PathBuf,
    /// All of its text.
    pub text: String,
    /// From 1.
    pub lines: Vec<usize>,
}

/// A writing that may have to do with the question.
struct Candidate {
    session: Rc<StoredSession>,
    writing: Writing,
    /// Its file: from the top of the checkout that it was in, or else absolute.
    path: PathBuf,
}

impl Why {
    /// Answers from the digests, and reads only the entries that it quotes.
    pub fn run(&self, index: &Index, on_progress: OnProgress) -> Result<Answer, Error> {
        let notes = Vec::from_iter(index.keywords.await_intake());
        let candidates = self.candidates(index, on_progress)?;

        let mut passages = Vec::new();
        for (number, file) in self.files.iter().enumerate() {
            let mut blame = Blame::of(&file.text);
            let indices = file.lines.iter().filter_map(|line| line.checked_sub(1));
            let wanted = Vec::from_iter(indices.filter(|&index| index < blame.lines.len()));
            trace(&mut blame, &file.path, &wanted, &candidates);

            let mut by_claim = BTreeMap::<Option<(usize, bool)>, Vec<usize>>::new();
            for &index in &wanted {
                let claim = blame.claims[index].map(|claim| (claim.author, claim.is_certain));
                by_claim.entry(claim).or_default().push(index + 1);
            }
            for (claim, lines) in by_claim {
                let edit = claim.and_then(|(author, is_certain)| {
                    let Candidate { session, writing, path } = &candidates[author];
                    let written_in = if *path == file.path { None } else { Some(path.display().to_string()) };
                    Some(Edit { written_in, is_certain, ..Edit::of(&index.sessions, session, writing)? })
                });
                passages.push(Passage { file: number, lines, edit });
            }
        }
        passages.sort_by_key(|passage| (passage.file, passage.lines[0]));
        Ok(Answer { passages, notes })
    }

    /// The edits of the project's files, the newest first.
    fn candidates(&self, index: &Index, on_progress: OnProgress) -> Result<Vec<Candidate>, Error> {
        let projects = index.sessions.projects();
        let of_project = projects.files_around(&self.checkout);
        // A session of any project may have written here, by an absolute path.
        let pick = |session: &StoredSession, digest| {
            let file = session.file();
            let own_checkout = if of_project.contains(&file) { projects.checkout_of(file) } else { None };
            self.writings_in(digest, own_checkout)
        };
        let (mut candidates, mut seen) = (Vec::new(), HashSet::default());
        index.digests.each(index.sessions.all(), on_progress, pick, |session, writings| {
            let mut shared = None;
            for (writing, path) in writings {
                if seen.insert(writing.id) {
                    let session = shared.get_or_insert_with(|| Rc::new(session.clone())).clone();
                    candidates.push(Candidate { session, writing, path });
                }
            }
        })?;
        // The calls of one reply have one time, and keep their order.
        candidates.sort_by_key(|candidate| candidate.writing.time_ms);
        candidates.reverse();
        Ok(candidates)
    }

    /// Those of one session that may have to do with the question, each with its [`Candidate::path`].
    fn writings_in(&self, digest: Digest, own_checkout: Option<&Path>) -> Vec<(Writing, PathBuf)> {
        let mut placed = Vec::new();
        if digest.paths.iter().all(|path| self.place_of(path, own_checkout).is_none()) {
            return placed;
        }
        for writing in digest.writings.unpack() {
            let is_in_time = self.before_secs.is_none_or(|end| writing.time_ms < end.saturating_mul(1000));
            if is_in_time && let Some(path) = self.place_of(&writing.path, own_checkout) {
                placed.push((writing, path));
            }
        }
        placed
    }

    /// The [`Candidate::path`] of a file that a session wrote to, unless it is no part of the project.
    fn place_of(&self, path: &str, own_checkout: Option<&Path>) -> Option<PathBuf> {
        let path = match (path.strip_prefix("~/"), &self.home) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => PathBuf::from(path),
        };
        // A worktree may lie within the main one, so the session's own comes first.
        for checkout in own_checkout.into_iter().chain([self.checkout.as_path()]) {
            if let Ok(rest) = path.strip_prefix(checkout) {
                return Some(rest.to_owned());
            }
        }
        if own_checkout.is_some() { Some(path) } else { None }
    }
}

/// Has the lines at `wanted` claimed: by the edits of the file at `path`, and what is left by those of the files that
/// it may have been renamed or put together from. A later copy in another file thus takes no line from this one.
fn trace(blame: &mut Blame<usize>, path: &Path, wanted: &[usize], candidates: &[Candidate]) {
    let is_done = |blame: &Blame<usize>| wanted.iter().all(|&index| blame.is_settled(index));
    let undo_edits = |blame: &mut Blame<usize>, files: &HashMap<&Path, Bar>| {
        for (author, candidate) in candidates.iter().enumerate() {
            if let Some(&bar) = files.get(candidate.path.as_path())
                && !is_done(blame)
            {
                blame.undo(&candidate.writing, author, bar);
            }
        }
        blame.start_again();
    };
    let mut files = HashMap::from_iter([(path, SAME_FILE)]);
    undo_edits(blame, &files);
    if !is_done(blame) {
        files.extend(sources(blame, path, candidates));
        undo_edits(blame, &files);
    }
}

/// The other files whose edits added the most of the lines that are still open, and how much must agree with each.
fn sources<'a>(blame: &Blame<usize>, path: &Path, candidates: &'a [Candidate]) -> Vec<(&'a Path, Bar)> {
    let telling = Vec::from_iter((0..blame.lines.len()).filter(|&index| blame.lines[index].is_telling()));
    let open = telling.iter().filter(|&&index| !blame.is_settled(index));
    let open: HashSet<LineKey> = open.map(|&index| blame.lines[index].key).collect();
    let mut shared = BTreeMap::<&Path, HashSet<LineKey>>::new();
    for candidate in candidates.iter().filter(|candidate| candidate.path != path) {
        for line in candidate.writing.added().filter(|line| open.contains(&line.key)) {
            shared.entry(&candidate.path).or_default().insert(line.key);
        }
    }
    let mut sources = Vec::from_iter(shared.into_iter().map(|(source, keys)| (source, keys.len())));
    sources.sort_by_key(|&(_, count)| Reverse(count));
    sources.truncate(MOST_SOURCES);
    let is_earlier_name = |count: usize| count >= FEWEST_RENAMED_LINES && count * 3 >= telling.len();
    let bar = |count| if is_earlier_name(count) { SAME_FILE } else { OTHER_FILE };
    sources.into_iter().map(|(source, count)| (source, bar(count))).collect()
}
