//! The passphrase and the AWS variables, as the environment of a command has them.

use std::collections::BTreeMap;
use std::fmt;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use pifold_settings::{Config, Settings};
use serde::{Deserialize, Serialize};

use crate::error::Error;

const KEY_VARIABLE: &str = "PIFOLD_SYNC_KEY";
const KEY_FILE: &str = "pifold-sync.key";
const KEY_FILE_LIMIT_BYTES: u64 = 64 << 10;

/// They are held in memory, and never written or logged.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Secrets {
    variables: BTreeMap<String, String>,
    key_file: Option<PathBuf>,
}

/// What opens a remote's key.
#[derive(Clone, PartialEq, Eq)]
pub struct Passphrase(pub(crate) String);

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.variables.keys()).finish()
    }
}

impl Secrets {
    /// Those among the variables of an `environment`. A `key_file` goes before any other source of the passphrase.
    pub fn new(environment: impl IntoIterator<Item = (String, String)>, key_file: Option<PathBuf>) -> Self {
        let is_wanted = |(name, value): &(String, String)| {
            (name == KEY_VARIABLE || name.starts_with("AWS_")) && !value.trim().is_empty()
        };
        Self { variables: environment.into_iter().filter(is_wanted).collect(), key_file }
    }

    /// From the file that was named, or else the variable, or else the file that the settings name.
    pub fn passphrase(&self, config: &Config, settings: &Settings) -> Result<Passphrase, Error> {
        let path = match (&self.key_file, self.variables.get(KEY_VARIABLE)) {
            (Some(path), _) if !path.exists() => {
                return Err(Error::Refused(format!("the key file {} does not exist", path.display())));
            }
            (Some(path), _) => path.clone(),
            (None, Some(text)) => return Ok(Passphrase::new(text)),
            (None, None) => config.resolve(settings.sync_key_file.as_deref().unwrap_or(KEY_FILE)),
        };
        read_key_file(&path).map_err(Error::Refused)
    }

    pub(crate) fn aws_variables(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.variables.iter().map(|(name, value)| (name.as_str(), value.trim()));
        all.filter(|(name, _)| *name != KEY_VARIABLE)
    }
}

impl Passphrase {
    /// What an editor or a shell puts around it is no part of it.
    pub fn new(text: &str) -> Self {
        Self(text.trim_start_matches('\u{feff}').trim().to_owned())
    }
}

fn read_key_file(path: &Path) -> Result<Passphrase, String> {
    let shown = path.display();
    let metadata = match path.metadata() {
        Ok(metadata) => metadata,
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            return Err(format!(
                "there is no key to sync with; set {KEY_VARIABLE} to a long passphrase, or put one in {shown} and \
                 `chmod 600` that. Every machine needs the same"
            ));
        }
        Err(cause) => return Err(format!("cannot read {shown}: {cause}")),
    };
    if !metadata.is_file() || metadata.len() > KEY_FILE_LIMIT_BYTES {
        return Err(format!("{shown} should be a file that holds a passphrase, and nothing else"));
    }
    if metadata.mode() & 0o077 != 0 {
        return Err(format!("other users can open the key; run `chmod 600 {shown}`"));
    }
    let text = fs::read_to_string(path).map_err(|cause| format!("cannot read {shown}: {cause}"))?;
    let passphrase = Passphrase::new(&text);
    if passphrase.0.is_empty() {
        Err(format!("{shown} is empty; put a passphrase in it"))
    } else {
        Ok(passphrase)
    }
}
