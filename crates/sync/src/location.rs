//! Where a remote is, as a person writes that.

use std::fmt;
use std::path::PathBuf;

use pifold_settings::real_path;
use serde::{Deserialize, Serialize};

/// Two spellings of one place are equal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Location {
    /// By its real path.
    Folder(PathBuf),
    /// In a store that speaks S3.
    S3 {
        /// The bucket's name.
        bucket: String,
        /// It may be empty, and has no slash at either end.
        prefix: String,
    },
}

impl Location {
    /// `resolve` makes a folder's path absolute.
    pub fn parse(text: &str, resolve: impl FnOnce(&str) -> PathBuf) -> Result<Self, String> {
        let text = text.trim();
        let unknown = || format!("{text:?} is no remote; name a folder, or s3://BUCKET/PREFIX");
        let folder = match text.split_once(':') {
            // As in a URL, or in what `scp` takes.
            Some((scheme, rest)) if !scheme.contains('/') => {
                match (scheme.to_lowercase().as_str(), rest.strip_prefix("//")) {
                    ("s3", Some(rest)) => return Self::in_s3(rest).ok_or_else(unknown),
                    ("file", Some(path)) if path.starts_with('/') => path,
                    _ => return Err(unknown()),
                }
            }
            _ if text.is_empty() => return Err(unknown()),
            _ => text,
        };
        Ok(Self::Folder(real_path(&resolve(folder))))
    }

    fn in_s3(path: &str) -> Option<Self> {
        let (bucket, prefix) = path.split_once('/').unwrap_or((path, ""));
        let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || ".-_".contains(letter);
        let parts = Vec::from_iter(prefix.split('/').filter(|part| !part.is_empty()));
        if bucket.is_empty() || !bucket.chars().all(is_allowed) {
            return None;
        }
        Some(Self::S3 { bucket: bucket.to_owned(), prefix: parts.join("/") })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(path) => path.display().fmt(f),
            Self::S3 { bucket, prefix } if prefix.is_empty() => write!(f, "s3://{bucket}"),
            Self::S3 { bucket, prefix } => write!(f, "s3://{bucket}/{prefix}"),
        }
    }
}

#[test]
fn spellings_of_one_place_are_equal_and_other_schemes_are_refused() {
    let parse =
        |text| Location::parse(text, |path| PathBuf::from("/no-such").join(path)).map(|it| it.to_string());
    for text in ["s3://b/p/q", " S3://b//p/q/ "] {
        assert_eq!(parse(text).unwrap(), "s3://b/p/q");
    }
    for text in ["a:b/", "", "s3://", "s3:/b", "s3://key:secret@b", "gs://b", "https://host/b", "me@host:dir"]
    {
        assert!(parse(text).is_err(), "{text}");
    }
    for text in ["./a:b", "/no-such/a:b/", "file:///no-such/a:b"] {
        assert_eq!(parse(text).unwrap(), "/no-such/a:b");
    }
}
