//! Which sessions neither leave nor come in.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use pifold_settings::Exclusions;
use pifold_store::exchange::Label;

/// A scrub leaves this and then stars, or only stars if the text is shorter.
const SCRUBBED: &str = "[scrubbed]";

pub(crate) fn is_excluded(label: &Label, exclusions: &Exclusions) -> bool {
    let paths = [&label.path[..], label.cwd.as_bytes()];
    paths.into_iter().any(|path| {
        exclusions.cover_elsewhere(OsStr::from_bytes(path))
            || was_covered_before_a_scrub(&String::from_utf8_lossy(path), exclusions)
    })
}

/// Whoever excludes a client's folder may also scrub the client's name, and then no glob matches the stored path. So
/// each part of a glob that is as long as the blank is tried in its place.
fn was_covered_before_a_scrub(path: &str, exclusions: &Exclusions) -> bool {
    let Some(blank) = first_blank(path) else { return false };
    let globs = exclusions.spellings().iter().map(|glob| glob.as_os_str().as_bytes());
    let mut guesses = globs.flat_map(|glob| glob.windows(blank.len()));
    guesses.any(|guess| exclusions.cover_elsewhere(path.replace(blank, &String::from_utf8_lossy(guess))))
}

fn first_blank(path: &str) -> Option<&str> {
    let rest = &path[path.find(SCRUBBED).or_else(|| path.find('*'))?..];
    let after = rest.strip_prefix(SCRUBBED).unwrap_or(rest).trim_start_matches('*');
    rest.strip_suffix(after)
}
