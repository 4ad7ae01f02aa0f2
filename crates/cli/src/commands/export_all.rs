//! `pifold export --all`

use std::collections::BTreeSet;
use std::fs::{DirBuilder, File};
use std::io::{self, BufReader, BufWriter, ErrorKind, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use pifold_store::{Archive, Error, Generation, StoredFile};
use tempfile::NamedTempFile;

use crate::terminal::{self, counted, inert};

/// The folders in `folder` are named as those that the files were in, so Pi can take it for its folder of sessions.
pub fn run(archive: &Archive, folder: &Path) -> Result<()> {
    let mut files = Vec::from_iter(archive.files());
    files.sort_by_key(|file| (!archive.is_own(file), file.path()));
    let (mut taken, mut losses) = (BTreeSet::new(), Vec::new());
    let mut sessions = 0_usize;
    let bar = ProgressBar::new(files.len() as u64);
    for file in bar.wrap_iter(files.iter()) {
        let is_spare = archive.is_spare(file);
        sessions += usize::from(!is_spare);
        for generation in file.generations() {
            // Another file has these lines, though not those of the earlier generations.
            if is_spare && generation.number == file.latest().number {
                continue;
            }
            let loss = write(archive, file, generation, folder, &mut taken);
            losses.extend(loss.with_context(|| format!("cannot write into {}", folder.display()))?);
        }
    }
    bar.finish_and_clear();
    writeln!(
        terminal::out(),
        "Wrote {} into {}.",
        counted(sessions, "session"),
        inert(&folder.to_string_lossy())
    )?;
    terminal::notices(&losses);
    if !losses.is_empty() {
        bail!("lines are missing from {}", counted(losses.len(), "file"));
    }
    Ok(())
}

/// A file that is there is replaced only by one that starts with all of it. Gives the error if lines are lost.
fn write(
    archive: &Archive,
    file: &StoredFile,
    generation: &Generation,
    folder: &Path,
    taken: &mut BTreeSet<PathBuf>,
) -> Result<Option<Error>> {
    let folder = folder.join(file.path().parent().and_then(Path::file_name).unwrap_or_default());
    DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    let mut draft = BufWriter::new(NamedTempFile::new_in(&folder)?);
    let loss = match archive.export(file, Some(generation.number), &mut draft) {
        Err(loss @ Error::Lost { .. }) => Some(loss),
        exported => exported.map(|()| None)?,
    };
    let draft = draft.into_inner().map_err(io::IntoInnerError::into_error)?;

    let stem = file.path().file_stem().map_or("session".into(), |stem| stem.to_string_lossy());
    let is_latest = generation.number == file.latest().number;
    let ending =
        if is_latest { "jsonl".to_owned() } else { format!("jsonl.generation-{}", generation.number) };
    let (mut path, mut copy) = (folder.join(format!("{stem}.{ending}")), 1);
    while taken.contains(&path) || !is_start_of(&path, draft.path())? {
        copy += 1;
        path = folder.join(format!("{stem}.{copy}.{ending}"));
    }
    // Pi may be appending to one that is the same.
    if path.metadata().is_ok_and(|had| had.len() == generation.bytes()) {
        draft.close()?;
    } else {
        draft.persist(&path)?;
    }
    taken.insert(path);
    Ok(loss)
}

/// Whether the file `whole` starts with all that is at `path`, if anything is.
fn is_start_of(path: &Path, whole: &Path) -> io::Result<bool> {
    match path.symlink_metadata() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(true),
        Ok(found) if !found.is_file() => return Ok(false),
        found => found?,
    };
    let mut whole = BufReader::new(File::open(whole)?).bytes();
    for byte in BufReader::new(File::open(path)?).bytes() {
        if Some(byte?) != whole.next().transpose()? {
            return Ok(false);
        }
    }
    Ok(true)
}
