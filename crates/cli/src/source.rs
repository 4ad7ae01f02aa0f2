//! From a SESSION argument to its entries. A file or an id needs no daemon.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf, absolute};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use pifold_session::{Branch, EntryId, Outlined, Position, Session, SessionId};
use pifold_settings::{Config, Settings, SettingsInForce};
use pifold_store::{Archive, FileId, State, StoredFile};

use crate::{naming, terminal};

const WARNING_LIMIT: usize = 5;

/// A session, and the file that it is or was in.
pub struct Source {
    pub path: PathBuf,
    pub session: Session,
}

/// A session in the store.
pub struct Stored {
    pub archive: Archive,
    id: FileId,
}

/// Which point of which branch.
#[derive(clap::Args, Clone, Default)]
pub struct Point {
    /// Follow the branch that ends at this entry id [default: the file's last entry]
    #[arg(long, value_name = "ID")]
    pub leaf: Option<String>,
    /// Stop after entry #N of the branch
    #[arg(long, value_name = "N")]
    pub at: Option<Position>,
}

impl Source {
    /// The file at the path `name` if there is one, which touches no store, and else the stored session.
    pub fn open(config: &Config, name: &Path) -> Result<Self> {
        if name.is_dir() {
            bail!("{}: is a folder; name one session in it", name.display());
        }
        let source = if name.exists() {
            Self::of_file(name)?
        } else {
            Stored::find(config, Some(name))?.read(None)?
        };
        source.warn();
        Ok(source)
    }

    /// Likewise, or with no `name` this project's latest.
    pub fn open_or_latest(config: &Config, name: Option<&Path>) -> Result<Self> {
        if let Some(name) = name {
            return Self::open(config, name);
        }
        let latest = naming::latest(config)?;
        let source = Self::of_stored(config, latest.path.as_ref(), &SessionId(latest.session), None)?;
        source.warn();
        Ok(source)
    }

    /// A session that the daemon has named: from its file, which is quicker, if that is still there. It prints nothing.
    pub fn of_stored(
        config: &Config,
        path: &Path,
        session: &SessionId,
        generation: Option<u32>,
    ) -> Result<Self> {
        if generation.is_none() && pifold_intake::holds(path, session) {
            return Self::of_file(path);
        }
        Stored::at(config, path, session)?.read(generation)
    }

    /// The regular file at `path`, as [`Session::outline`] reads it.
    pub fn outline(path: &Path, visit: impl FnMut(Vec<Outlined>) + Send) -> Result<Self> {
        let session = File::open(path).map_err(Into::into).and_then(|file| Session::outline(file, visit));
        let source =
            Self { path: path.to_owned(), session: session.with_context(|| path.display().to_string())? };
        source.warn();
        Ok(source)
    }

    fn of_file(path: &Path) -> Result<Self> {
        let session = File::open(path).map_err(Into::into).and_then(Session::read);
        Ok(Self { path: path.to_owned(), session: session.with_context(|| path.display().to_string())? })
    }

    fn warn(&self) {
        let (path, warnings) = (self.path.display(), self.session.warnings());
        for warning in warnings.iter().take(WARNING_LIMIT) {
            terminal::notice(format_args!("{path}: {warning}"));
        }
        if warnings.len() > WARNING_LIMIT {
            terminal::notice(format_args!("{path}: so are {} more lines", warnings.len() - WARNING_LIMIT));
        }
    }

    /// The branch that Pi opens, or else the latest that has the entry on `line`.
    pub fn branch_through(&self, line: Option<u64>) -> Branch {
        let (session, last) = (&self.session, self.session.last_branch());
        match session.entries().iter().find(|entry| Some(entry.line) == line) {
            Some(wanted) if last.slot(&wanted.id).is_none() => {
                let leaf =
                    session.leaves().filter(|leaf| session.path_between(wanted, leaf).is_some()).last();
                session.branch(leaf.unwrap_or(wanted))
            }
            _ => last,
        }
    }

    /// The branch, up to `point`.
    pub fn branch(&self, point: &Point) -> Result<Branch> {
        let branch = match &point.leaf {
            None => self.session.last_branch(),
            Some(id) => self.session.branch(self.session.get(&EntryId(id.clone())).ok_or_else(|| {
                let leaves: Vec<_> = self.session.leaves().map(|leaf| leaf.id.0.as_str()).take(20).collect();
                anyhow!(
                    "{} has no entry {id:?}; its branches end at {}",
                    self.path.display(),
                    leaves.join(", ")
                )
            })?),
        };
        if let Some(first) = branch.slots().first().map(|slot| &slot.entry)
            && let Some(parent) = first.parent.as_ref().filter(|parent| self.session.get(parent).is_none())
        {
            let (path, line) = (self.path.display(), first.line);
            terminal::notice(format_args!(
                "{path}: the branch starts at line {line}, whose parent {:?} is missing",
                parent.0
            ));
        }
        let Some(at) = point.at else { return Ok(branch) };
        if at >= branch.end() {
            bail!("there is no {at}: the branch has {} entries", branch.end().index());
        }
        let within = branch.slots().iter().take_while(|slot| slot.position <= at);
        Ok(within.map(|slot| slot.entry.clone()).collect())
    }
}

impl Stored {
    /// By a path, an id or a name, or with none this project's latest.
    pub fn find(config: &Config, name: Option<&Path>) -> Result<Self> {
        let Some(name) = name else {
            let latest = naming::latest(config)?;
            return Self::at(config, latest.path.as_ref(), &SessionId(latest.session));
        };
        let (archive, typed) = (Archive::open(&config.store)?, name.to_string_lossy());
        let files = archive.matching(&typed, &resolved(name)?);
        let may_be_name = archive.files().next().is_some() && !pifold_intake::has_session_ending(name);
        if may_be_name
            && files.is_empty()
            && let Some(named) = naming::named(config, &typed)?
        {
            return Self::at(config, named.path.as_ref(), &SessionId(named.session));
        }
        Ok(Self { id: the_one_of(&archive, &files, name)?.id(), archive })
    }

    /// The file of `session` that is or was at `path`.
    pub fn at(config: &Config, path: &Path, session: &SessionId) -> Result<Self> {
        let archive = Archive::open(&config.store)?;
        let files =
            archive.files().filter(|file| file.session() == *session && archive.address_of(file) == path);
        let longest = files.max_by_key(|file| file.latest().bytes());
        Ok(Self {
            id: longest.with_context(|| format!("session {session} is no longer stored"))?.id(),
            archive,
        })
    }

    pub fn file(&self) -> &StoredFile {
        self.archive.file(self.id).expect("it was found in this archive")
    }

    fn read(&self, generation: Option<u32>) -> Result<Source> {
        Ok(Source {
            path: self.archive.address_of(self.file()),
            session: self.archive.session(self.file(), generation)?,
        })
    }
}

/// The path under which the store would know the file `name`. Its folder may outlive it.
pub fn resolved(name: &Path) -> io::Result<PathBuf> {
    let path = absolute(name)?;
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    Ok(path.canonicalize().ok().or_else(in_real_folder).unwrap_or(path))
}

/// Which of the stored `files` that match `name` it stands for.
pub fn the_one_of<'a>(archive: &Archive, files: &[&'a StoredFile], name: &Path) -> Result<&'a StoredFile> {
    let looks_like_a_path = name.extension().is_some() || name.components().count() > 1;
    // A session that was written back to another path is stored twice.
    let present = Vec::from_iter(files.iter().filter(|file| file.state() == State::Present));
    if let [only] = present[..]
        && files.iter().all(|file| file.session() == only.session())
    {
        return Ok(only);
    }
    match archive.only(files, &name.to_string_lossy()) {
        Err(pifold_store::Error::Unknown(_)) if looks_like_a_path && !name.exists() => {
            bail!("{}: no such file, on the disk or in the store", name.display())
        }
        found => Ok(found?),
    }
}

/// The person's settings. What is wrong with them is printed.
pub fn settings(config: &Config) -> Settings {
    let settings = Arc::unwrap_or_clone(SettingsInForce::of(config).current());
    terminal::notices(&settings.notices);
    settings
}
