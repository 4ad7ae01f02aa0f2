//! Which sessions neither leave nor come in.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use pifold_settings::Exclusions;
use pifold_store::exchange::Label;

pub(crate) fn is_excluded(label: &Label, exclusions: &Exclusions) -> bool {
    let paths = [&label.path[..], label.cwd.as_bytes()];
    paths.into_iter().any(|path| exclusions.cover_elsewhere(OsStr::from_bytes(path)))
}
