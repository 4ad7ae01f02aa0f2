//! What `pifold sessions` says of each session.

use pifold_project::Projects;
use pifold_store::{State, Store, StoredFile};
use serde::{Deserialize, Serialize};

/// A stored session.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    /// The id in its header.
    pub session: String,
    /// Where its file is, or was.
    pub path: String,
    /// Its working directory.
    pub cwd: String,
    /// The top of the checkout that this is in.
    pub checkout: String,
    /// The root of its project, which is the same for all the project's sessions.
    pub project: String,
    /// What that project is called.
    pub project_name: String,
    /// The name that the person gave it.
    pub name: String,
    /// The start of its first prompt.
    pub first_prompt: String,
    /// When it began.
    pub started: String,
    /// When its last entry was written.
    pub updated: String,
    /// The length of its file.
    pub lines: u64,
    /// And its size.
    pub bytes: u64,
    /// One more than the number of times that it was rewritten.
    pub generation: u32,
    /// Whether its file is gone.
    pub deleted: bool,
    /// The machine that it belongs to, unless that is this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
}

impl Listed {
    pub(crate) fn of(store: &Store, file: &StoredFile, projects: &Projects) -> Self {
        let (about, latest) = (store.about(file), file.latest());
        let project = projects.of_file(file.id()).cloned().unwrap_or_default();
        let checkout = projects.checkout_of(file.id()).unwrap_or(about.cwd.as_ref());
        Self {
            session: file.session().0,
            path: store.address_of(file).to_string_lossy().into_owned(),
            checkout: checkout.to_string_lossy().into_owned(),
            project: project.root.to_string_lossy().into_owned(),
            project_name: project.name,
            cwd: about.cwd,
            name: about.name,
            first_prompt: about.first_prompt,
            started: about.started,
            updated: about.updated,
            lines: latest.lines(),
            bytes: latest.bytes(),
            generation: latest.number,
            deleted: file.state() == State::Deleted,
            machine: store.other_machine_of(file),
        }
    }
}
