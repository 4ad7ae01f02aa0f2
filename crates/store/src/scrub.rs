//! Taking a text out of the store, and keeping it out: a record with its fingerprint, a successor for each file
//! that holds it, the erasing of what is left, and a second record to say that it is done.
//!
//! The store never sees the text. So whoever opens it after a crash can do the rest.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use pifold_scrub::{Fingerprint, Sieve};

use crate::fact::{Claim, Fact, SCRUBBING, WITHDRAWING};
use crate::record::LogRecord;
use crate::successor::refuse_too_many_lines;
use crate::{Archive, Error, FileId, Holders, Store};

impl Archive {
    /// What blanks every text that was scrubbed.
    #[doc(hidden)]
    pub fn sieve(&self) -> Arc<Sieve> {
        self.manifest.facts.sieve.clone()
    }

    /// Those of the texts that are kept out.
    #[doc(hidden)]
    pub fn fingerprints(&self) -> Vec<Fingerprint> {
        self.manifest.facts.fingerprints()
    }

    /// Fails if a file's path or id holds a text of `sieve`. A file is known by those, so they cannot be blanked.
    #[doc(hidden)]
    pub fn refuse_names(&self, sieve: &Sieve) -> Result<(), Error> {
        let Some(file) = self.files().find(|file| is_named_by(sieve, file.path(), &file.status.session))
        else {
            return Ok(());
        };
        let path = String::from_utf8_lossy(&sieve.blanked(&file.status.path)).into_owned();
        let why = "the text is in this session's path or id; move the file, or `pifold forget` the session";
        Err(Error::source_file(Path::new(&path))(io::Error::other(why)))
    }
}

impl Store {
    /// Blanks a text in every generation of every file, and in all that is taken in from now on. Each file that held
    /// it gets a new id. `damaged/` is emptied, since there is no telling what its bytes hold.
    ///
    /// If this is cut short, the next [`Store::open`] finishes it.
    #[doc(hidden)]
    pub fn scrub(&mut self, fingerprint: &Fingerprint) -> Result<(), Error> {
        self.commit()?;
        self.reload_if_stale()?;
        let scrub = Fact::first(fingerprint.salt, Claim::Scrub(fingerprint.prints.clone()));
        assert!(scrub.is_well_formed(), "a secret's fingerprint has a print, and only sound ones");
        // A scrub that could never be finished is not begun.
        let sieve = Sieve::of(self.fingerprints().iter().chain([fingerprint]));
        self.refuse_names(&sieve)?;
        let holders = self.holders(&|line| sieve.catches(line))?;
        for file in files_of(&holders).into_iter().filter_map(|id| self.file(id)) {
            refuse_too_many_lines(file)?;
        }

        self.batch.records.push(LogRecord::Fact(scrub));
        self.commit()?;
        self.replace_holders(&holders)?;
        self.scrub_projects()?;
        self.erase_remains()
    }

    /// Erases the fingerprints with these salts. A file that still holds such a text is then taken in as it is.
    pub fn withdraw_scrubs(&mut self, salts: &[[u8; 16]]) -> Result<(), Error> {
        self.commit()?;
        self.reload_if_stale()?;
        self.refuse_damage()?;
        // A scrub that is unfinished still needs its fingerprint.
        self.finish_forgetting()?;
        for &subject in salts {
            let withdrawal = Fact { subject, revision: WITHDRAWING, claim: Claim::Scrub(Vec::new()) };
            self.batch.records.push(LogRecord::Fact(withdrawal));
        }
        self.commit()?;
        self.finish_forgetting()
    }

    /// Whether files may still hold the text of a scrub.
    pub(crate) fn is_scrubbing(&self) -> bool {
        self.manifest.facts.unfinished_scrubs().any(|scrub| scrub.revision == SCRUBBING)
    }

    /// Replaces each file that holds a scrubbed text, and says whether anything in the log did.
    pub(crate) fn replace_all_holders(&mut self) -> Result<bool, Error> {
        self.commit()?;
        self.reload_if_stale()?;
        let sieve = self.sieve();
        let holders = self.holders(&|line| sieve.catches(line))?;
        self.replace_holders(&holders)?;
        let was_in_a_project = self.scrub_projects()?;
        Ok(was_in_a_project || !holders.hashes.is_empty())
    }

    /// Applies the scrubs to what has come into the log other than by intake.
    pub(crate) fn scrub_again(&mut self) -> Result<(), Error> {
        if !self.sieve().is_empty() && self.replace_all_holders()? {
            self.erase_remains()?;
        }
        Ok(())
    }

    fn replace_holders(&mut self, holders: &Holders) -> Result<(), Error> {
        for id in files_of(holders) {
            let file = self.file(id).expect("nothing was forgotten since it was found").clone();
            self.replace(&file, &holders.hashes)?;
        }
        Ok(())
    }
}

pub(crate) fn is_named_by(sieve: &Sieve, path: &Path, session: &str) -> bool {
    sieve.catches(path.as_os_str().as_bytes()) || sieve.catches(session.as_bytes())
}

fn files_of(holders: &Holders) -> BTreeSet<FileId> {
    holders.lines.iter().map(|line| line.file).collect()
}
