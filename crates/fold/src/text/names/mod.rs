//! Finding exact names in text: the strings that cannot be guessed or paraphrased.

mod runs;
mod shapes;

pub use self::runs::scan;

/// What sort of thing a name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// `camelCase` or `snake_case`.
    Identifier,
    /// A file's name, with or without folders.
    File,
    /// A folder, a package or a branch: `/etc/nginx/sites`, `@scope/name`, `fix-token-refresh`.
    Place,
    /// A commit's hash, or another in hex.
    Hash,
    /// A UUID, or a word with a serial number in it.
    Serial,
    /// `--dry-run`.
    Flag,
    /// `1.10.0`.
    Version,
    /// `https://…`.
    Url,
    /// `ENOENT`, `TS2345`.
    ErrorCode,
}

/// A name, where it stands in a text.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    /// The name as it is written.
    pub text: &'a str,
    /// What sort of thing it is.
    pub kind: Kind,
}

impl<'a> Name<'a> {
    /// What stays the same however the name is written: for a file, its name without folders.
    pub fn key(&self) -> &'a str {
        match self.kind {
            Kind::File => self.text.rsplit('/').next().unwrap_or(self.text),
            _ => self.text,
        }
    }
}
