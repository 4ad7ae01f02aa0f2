//! How the store, and one session, stand.

use std::path::PathBuf;

use pifold_hooks::BranchFigures;
use pifold_index::{Index, KeywordStatus, MeaningStatus};
use pifold_store::{FORMAT_VERSION, State};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::context::Context;
use crate::storage::Storage;
use crate::sync::SyncStatus;

/// The state of the store.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The daemon's version.
    pub version: String,
    /// Its process.
    pub pid: u32,
    /// The store's folder.
    pub store: PathBuf,
    /// The version of its format.
    pub format: u32,
    /// The files that it holds.
    pub sessions: usize,
    /// Those of them that are gone from the disk.
    pub deleted: usize,
    /// Their size.
    pub session_bytes: u64,
    /// The size of `log/`.
    pub log_bytes: u64,
    /// The keyword index.
    pub index: KeywordStatus,
    /// The search by meaning.
    pub semantic: MeaningStatus,
    /// The other machines, if there are or are to be any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sync: Option<SyncStatus>,
    /// What needs the person's attention.
    pub problems: Vec<String>,
}

/// What `/fold status` shows.
#[derive(Serialize, TS)]
pub(crate) struct BranchStatus {
    #[serde(flatten)]
    figures: BranchFigures,
    /// The keyword index, in words.
    index: String,
    /// Likewise the search by meaning.
    semantic: String,
    store: StoreInBrief,
}

#[derive(Serialize, TS)]
struct StoreInBrief {
    store: PathBuf,
    /// Unknown while it is not open.
    sessions: Option<usize>,
    problems: Vec<String>,
}

pub(crate) fn of_store(context: &Context, Storage { store, index }: &Storage) -> Status {
    let (keywords, meaning) = (index.keywords.status(), index.meaning.status(context.embedder().as_ref()));
    let mut problems = context.notices();
    store.read(|store| {
        if store.is_damaged() {
            problems.push("the log is damaged; run `pifold repair`".to_owned());
        }
        Status {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            pid: std::process::id(),
            store: context.config.store.clone(),
            format: FORMAT_VERSION,
            sessions: store.files().count(),
            deleted: store.files().filter(|file| file.state() == State::Deleted).count(),
            session_bytes: store.files().map(|file| file.latest().bytes()).sum(),
            log_bytes: store.log_bytes(),
            index: keywords,
            semantic: meaning,
            sync: None,
            problems,
        }
    })
}

/// What the person may be waiting for. Embedding is left out: it can take days, and a search does not wait for it.
pub(crate) fn work(context: &Context, index: &Index) -> Option<String> {
    if let Some(status) = index.keywords.long_work() {
        return Some(status.to_string());
    }
    let download = index.meaning.status(context.embedder().as_ref()).download?;
    Some(format!("downloading a model, {download}"))
}

pub(crate) fn of_branch(
    figures: BranchFigures,
    context: &Context,
    storage: Option<&Storage>,
) -> BranchStatus {
    let Some(storage) = storage else {
        return BranchStatus {
            figures,
            index: "this session only".to_owned(),
            semantic: "unavailable: the store is not open".to_owned(),
            store: StoreInBrief {
                store: context.config.store.clone(),
                sessions: None,
                problems: context.notices(),
            },
        };
    };
    let Status { index, semantic, store, sessions, problems, .. } = of_store(context, storage);
    let store = StoreInBrief { store, sessions: Some(sessions), problems };
    BranchStatus { figures, index: index.to_string(), semantic: semantic.to_string(), store }
}
