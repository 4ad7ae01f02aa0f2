//! The stored sessions, grouped by the keys that they share.

use std::path::PathBuf;

use foldhash::HashMap;
use pifold_store::{FileId, Hash, ProjectFact, SharedStore};

use crate::checkouts::Checkouts;

pub(crate) struct Grouping {
    /// Each has its newest member first.
    pub groups: Vec<Vec<Member>>,
    /// Each file's group, and its place in that.
    pub places: HashMap<FileId, (usize, usize)>,
    /// The store's revision that it holds for. There is none if it also rests on what the disk showed.
    pub revision: Option<u64>,
}

pub(crate) struct Member {
    pub file: FileId,
    pub cwd: PathBuf,
    pub fact: ProjectFact,
}

impl Grouping {
    /// A file whose project is not recorded yet counts as of the folder that it seems to be in.
    pub fn of(store: &SharedStore, checkouts: &Checkouts) -> Self {
        let revision = store.revision();
        let mut files = Vec::new();
        store.read(|store| {
            files.extend(store.files().map(|file| (file.id(), store.about(file), store.project(file.id()))));
        });
        files.sort_by(|(_, one, _), (_, other, _)| other.started.cmp(&one.started));
        let (mut guesses, mut members) = (HashMap::default(), Vec::new());
        for (file, about, recorded) in files {
            let cwd = PathBuf::from(about.cwd);
            let fact = match recorded {
                Some(fact) => fact,
                None => guesses.entry(cwd.clone()).or_insert_with(|| checkouts.guess(&cwd)).clone(),
            };
            members.push(Member { file, cwd, fact });
        }

        let (groups, mut places) = (chained(members), HashMap::default());
        for (group, members) in groups.iter().enumerate() {
            places.extend(members.iter().enumerate().map(|(at, member)| (member.file, (group, at))));
        }
        Self { groups, places, revision: guesses.is_empty().then_some(revision) }
    }
}

/// Splits `members` into the groups that their keys chain together. Each keeps their order.
fn chained(members: Vec<Member>) -> Vec<Vec<Member>> {
    let mut holders: HashMap<Hash, Vec<usize>> = HashMap::default();
    for (index, member) in members.iter().enumerate() {
        for &key in &member.fact.keys {
            holders.entry(key).or_default().push(index);
        }
    }
    let (mut group_of, mut groups) = (vec![None; members.len()], Vec::new());
    for start in 0..members.len() {
        if group_of[start].is_some() {
            continue;
        }
        let mut reached = vec![start];
        while let Some(index) = reached.pop() {
            group_of[index] = Some(groups.len());
            for key in &members[index].fact.keys {
                reached.extend(holders.remove(key).unwrap_or_default());
            }
        }
        groups.push(Vec::new());
    }
    for (member, group) in members.into_iter().zip(group_of) {
        groups[group.expect("each was reached, if only from itself")].push(member);
    }
    groups
}
