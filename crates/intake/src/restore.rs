//! Writing a stored session's file back, so that Pi can open it.

use std::fs::DirBuilder;
use std::io::{BufWriter, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use pifold_session::SessionId;
use pifold_settings::{Config, real_path};
use pifold_store::{Archive, StoredFile, header_at};

/// A file that Pi can open.
#[derive(Debug, PartialEq, Eq)]
pub struct Restored {
    /// Where it is.
    pub path: PathBuf,
    /// Whether it was gone, and has just been written from the store.
    pub was_written: bool,
}

/// The session's own file, which is first written from the store if it is gone. No file is ever replaced: if the
/// old path is taken, or was in a folder that is gone, the session goes into a folder of Pi's.
pub fn restore(config: &Config, archive: &Archive, file: &StoredFile) -> Result<Restored, String> {
    let session = file.session();
    let spare_name = format!("{:032x}.jsonl", u128::from_be_bytes(file.id().0));
    let places = [file.path().to_owned(), config.agent_dir.join("sessions/restored").join(spare_name)];
    if let Some(path) = places.iter().find(|path| holds(path, &session)) {
        return Ok(Restored { path: path.clone(), was_written: false });
    }
    let mut causes = Vec::new();
    for path in places {
        match write(config, archive, file, &path) {
            Ok(()) => return Ok(Restored { path, was_written: true }),
            Err(cause) => causes.push(format!("{}: {cause}", path.display())),
        }
    }
    Err(format!(
        "cannot write session {session} back, though `pifold export` may print it: {}",
        causes.join("; ")
    ))
}

/// Whether the file at `path` is of this session.
pub fn holds(path: &Path, session: &SessionId) -> bool {
    header_at(path).is_ok_and(|header| header.id == *session)
}

/// Whole or not at all, since the watcher would store half a file as a rewrite.
fn write(
    config: &Config,
    archive: &Archive,
    file: &StoredFile,
    path: &Path,
) -> Result<(), Box<dyn std::error::Error>> {
    let folder = path.parent().ok_or("it is in no folder")?;
    // Elsewhere, making folders would bring back a checkout or a disk that is gone.
    if real_path(folder).starts_with(real_path(&config.agent_dir)) {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    }
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    let mut out = BufWriter::new(draft.as_file());
    for part in archive.parts(file, file.latest()) {
        archive.export(file, Some(part.number), &mut out)?;
    }
    out.flush()?;
    drop(out);
    draft.as_file().sync_all()?;
    draft.persist_noclobber(path).map_err(|failed| failed.error)?;
    Ok(())
}
