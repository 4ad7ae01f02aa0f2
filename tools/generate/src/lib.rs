//! Generates realistic Pi sessions from a seed.
//!
//! An agent works through tasks on a small project whose files really change, so that an edit quotes what a
//! read showed. Sessions have parallel calls, failures, aborted replies, images, shell runs and branches.
//!
//! ```
//! let file = pifold_generate::Recipe::new(1).entries(50).text();
//! assert!(file.lines().count() > 50);
//! ```

mod output;
mod project;
mod rewrite;
mod story;
mod task;
mod transcript;
mod words;

use std::io::{self, Write};

pub use rewrite::{fork, to_version_1};
pub use transcript::{Exchange, Transcript};

/// What kind of session to generate.
#[derive(Clone, Debug)]
pub struct Recipe {
    seed: u64,
    entries: usize,
    has_branches: bool,
    has_only_new_names: bool,
    is_priced: bool,
    projects: String,
}

impl Recipe {
    /// A session of about 200 entries, of 2 to 3 KB each. The same seed gives the same bytes.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            entries: 200,
            has_branches: true,
            has_only_new_names: false,
            is_priced: false,
            projects: transcript::PROJECTS_FOLDER.to_owned(),
        }
    }

    /// At least this many entries. The last task is finished, which adds a few.
    pub fn entries(self, entries: usize) -> Self {
        Self { entries, ..self }
    }

    /// One branch only.
    pub fn linear(self) -> Self {
        Self { has_branches: false, ..self }
    }

    /// Every task works on new files with new identifiers: the worst case for a table of names.
    pub fn only_new_names(self) -> Self {
        Self { has_only_new_names: true, ..self }
    }

    /// Each reply records its tokens and their cost.
    pub fn priced(self) -> Self {
        Self { is_priced: true, ..self }
    }

    /// The session's project is in this folder.
    pub fn within(self, projects: &str) -> Self {
        Self { projects: projects.to_owned(), ..self }
    }

    /// Writes the session file.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        story::tell(self, out)
    }

    /// The session file.
    pub fn text(&self) -> String {
        let mut bytes = Vec::new();
        self.write(&mut bytes).expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("JSON is UTF-8")
    }
}
