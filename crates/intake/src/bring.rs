//! Giving another machine's session a file on this one, so that Pi can go on with it.

use std::error::Error;
use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use pifold_project::Checkouts;
use pifold_session::Line;
use pifold_settings::Config;
use pifold_store::{Archive, StoredFile};

use crate::restore::{Restored, holds, restore};

/// Where the person is, as they resume a session.
pub struct Here<'a> {
    /// Their working directory.
    pub cwd: &'a Path,
    /// What tells a folder's project.
    pub checkouts: &'a Checkouts,
    /// Whether a running Pi is in the session file at this path.
    pub is_open_in_pi: &'a dyn Fn(&Path) -> bool,
}

/// A file on this machine with all the lines of `file`, and with those that another machine has added to them.
pub fn file_for_pi(
    config: &Config,
    archive: &Archive,
    file: &StoredFile,
    here: &Here,
) -> Result<Restored, String> {
    let file = archive.continuation_elsewhere(file).unwrap_or(file);
    if archive.is_own(file) {
        return restore(config, archive, file);
    }
    bring(config, archive, file, here)
        .map_err(|cause| format!("cannot write session {} here: {cause}", file.session()))
}

/// A new file differs from `file` only in its working directory.
fn bring(
    config: &Config,
    archive: &Archive,
    file: &StoredFile,
    here: &Here,
) -> Result<Restored, Box<dyn Error>> {
    let mut text = Vec::new();
    for part in archive.parts(file, file.latest()) {
        archive.export(file, Some(part.number), &mut text)?;
    }
    let (first_line, body) = split_first_line(&text);
    let Line::Header(header) = Line::parse(first_line) else {
        return Err("its first line is no header".into());
    };
    let cwd = here.checkouts.counterpart(archive, file, Path::new(&header.cwd), here.cwd);

    let own = archive.present_files().filter(|own| own.session() == header.id);
    for path in own.map(StoredFile::path).filter(|path| holds(path, &header.id)) {
        if let Some(restored) = complete(path, body, archive, here)? {
            return Ok(restored);
        }
    }
    let (folder, stem) = (folder_for(config, &cwd), file.path().file_stem().unwrap_or_default().display());
    let (mut path, mut copy) = (folder.join(format!("{stem}.jsonl")), 1);
    while path.symlink_metadata().is_ok() {
        // The store may not have heard of a file that was brought a moment ago.
        if holds(&path, &header.id)
            && let Some(restored) = complete(&path, body, archive, here)?
        {
            return Ok(restored);
        }
        copy += 1;
        path = folder.join(format!("{stem}.{copy}.jsonl"));
    }
    create(&path, &[with_cwd(first_line, &header.cwd, &cwd).as_bytes(), body].concat())?;
    Ok(Restored { path, was_written: true })
}

/// Gives the file at `path` the rest of `body`, if it has the start of that. Else each change of machine would leave
/// one more copy. `None` if it has gone another way, or a running Pi would not notice the new lines.
fn complete(path: &Path, body: &[u8], archive: &Archive, here: &Here) -> io::Result<Option<Restored>> {
    let on_disk = fs::read(path)?;
    let as_stored = archive.sieve().blanked(&on_disk);
    let (_, had) = split_first_line(&as_stored);
    if had.starts_with(body) {
        return Ok(Some(Restored { path: path.to_owned(), was_written: false }));
    }
    match body.strip_prefix(had) {
        Some(rest) if !(here.is_open_in_pi)(path) => {
            let mut file = OpenOptions::new().append(true).open(path)?;
            file.write_all(rest)?;
            file.sync_all()?;
            Ok(Some(Restored { path: path.to_owned(), was_written: true }))
        }
        _ => Ok(None),
    }
}

fn split_first_line(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|&byte| byte == b'\n').map_or(text.len(), |newline| newline + 1))
}

/// Where Pi keeps the sessions of `cwd`, so that its own list has this one.
fn folder_for(config: &Config, cwd: &Path) -> PathBuf {
    let name = cwd.to_string_lossy().trim_start_matches('/').replace(['/', '\\', ':'], "-");
    config.session_dir.clone().unwrap_or_else(|| config.agent_dir.join(format!("sessions/--{name}--")))
}

fn with_cwd(header: &[u8], old: &str, new: &Path) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let header = String::from_utf8_lossy(header);
    let (before, rest) = header.split_at(header.find("\"cwd\"").unwrap_or(0));
    before.to_owned() + &rest.replacen(&quoted(old), &quoted(&new.to_string_lossy()), 1)
}

fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().expect("it was put in one");
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(path)?;
    Ok(())
}
