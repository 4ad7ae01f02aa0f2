//! Reaching the daemon, and starting or replacing it if need be.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use pifold_history::{Answer, Spending, Stats, Why};
use pifold_index::{Find, Findings, Listed, Located, MeaningStatus};
use pifold_session::{HashPrefix, SessionId};
use pifold_settings::{AgentFolder, Config};
use pifold_store::{FileId, Reimport};
use rustix::process::{Pid, Signal, kill_process};
use serde::de::DeserializeOwned;

use crate::error::Error;
use crate::identity::{Build, Identity};
use crate::protocol::{
    Envelope, Progress, Reply, Request, SearchRequest, SemanticRequest, StatusRequest, UpkeepRequest, VERSION,
};
use crate::scrub::Scrub;
use crate::socket;
use crate::status::Status;
use crate::sync::{SyncProgress, SyncRequest};
use crate::upkeep::Repaired;
use crate::watcher::{IntakeReport, IntakeRequest};

/// A greeting takes no lock, so a daemon that leaves one unanswered for this long is hung.
const GREETING_LIMIT: Duration = Duration::from_secs(5);
/// How long a daemon may take to finish its last write.
const STOP_LIMIT: Duration = Duration::from_secs(30);
/// The daemon that is leaving may have much to repack.
const START_LIMIT: Duration = Duration::from_secs(300);
const POLL: Duration = Duration::from_millis(4);
/// How long to leave a rival, which has the store's lock, to start listening.
const RESPAWN_AFTER: Duration = Duration::from_millis(250);
/// A request may be what kills the daemon, so only this many deaths are put up with.
const DEATH_LIMIT: usize = 1;
/// How often a request is sent anew to a daemon that is stopped under it each time.
const RESEND_LIMIT: usize = 100;

/// A daemon that has answered. If it leaves, its successor gets the request, so each must bear repeating.
#[derive(Debug)]
pub struct Client {
    /// Where it listens.
    pub socket: PathBuf,
    /// Who it is.
    pub identity: Identity,
    config: Config,
}

impl Client {
    /// The store's daemon, which is started if there is none, and replaced if it is older or hung.
    pub fn connect(config: &Config) -> Result<Self, Error> {
        let (began, build) = (Instant::now(), Build::of(&config.program)?);
        let mut started: Option<(Child, Instant)> = None;
        while began.elapsed() < START_LIMIT {
            match Self::running(config)? {
                Some(client) if client.identity.build >= build => match client.join() {
                    Err(error) if error.is_hang_up() => {}
                    joined => return joined.map(|()| client),
                },
                Some(older) => older.stop()?,
                None => {}
            }
            let Some((child, at)) = &mut started else {
                started = Some((spawn(config)?, Instant::now()));
                continue;
            };
            match child.try_wait()? {
                Some(status) if !status.success() => return Err(why_it_failed(child, status)),
                Some(_) if at.elapsed() > RESPAWN_AFTER => started = None,
                _ => sleep(POLL),
            }
        }
        Err(Error::Start("another process keeps the store locked; run `pifold stop`".to_owned()))
    }

    /// The daemon that is running, if any. One that is hung is killed, which costs the store nothing.
    pub fn running(config: &Config) -> Result<Option<Self>, Error> {
        let Some((socket, stream)) = socket::connect(&config.store) else { return Ok(None) };
        let pid = match socket::peer(&stream) {
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                return Err(Error::Socket { path: socket, cause });
            }
            pid => pid.ok().flatten(),
        };
        match exchange(stream, &Request::Hello, Some(GREETING_LIMIT), &mut |_| {}) {
            Ok(identity) => return Ok(Some(Self { socket, identity, config: config.clone() })),
            Err(Error::Lost(cause)) if cause.kind() == ErrorKind::WouldBlock => kill(pid),
            Err(_) => {}
        }
        Ok(None)
    }

    /// A daemon that was started from another agent folder must heed our guards too.
    fn join(&self) -> Result<(), Error> {
        let ours = AgentFolder::of(&self.config);
        if self.identity.agent.as_ref().is_none_or(|theirs| theirs.path == ours.path) {
            return Ok(());
        }
        ask_at(&self.socket, &Request::Join(ours), &mut |_| {})
    }

    /// The state of the store.
    pub fn status(&self) -> Result<Status, Error> {
        self.ask(&Request::Status(StatusRequest::Store))
    }

    /// The stored sessions, newest first.
    pub fn sessions(&self) -> Result<Vec<Listed>, Error> {
        self.ask(&Request::Status(StatusRequest::Sessions))
    }

    /// Those of one project: an absolute folder in it, or its name.
    pub fn sessions_of(&self, project: PathBuf) -> Result<Vec<Listed>, Error> {
        self.ask(&Request::Status(StatusRequest::SessionsOf(project)))
    }

    /// The entries that match.
    pub fn find(&self, find: Find) -> Result<Findings, Error> {
        self.ask(&Request::Search(SearchRequest::Find(find)))
    }

    /// The entry whose content hash starts with `prefix`.
    pub fn locate(&self, prefix: &HashPrefix) -> Result<Located, Error> {
        self.ask(&Request::Search(SearchRequest::Locate(prefix.digits().to_owned())))
    }

    /// Has files taken in, and waits until they can be searched. `on_progress` is told how many bytes are left.
    pub fn take_in(
        &self,
        request: IntakeRequest,
        on_progress: impl FnMut(u64),
    ) -> Result<IntakeReport, Error> {
        self.ask_counting_down(&Request::Intake(request), on_progress)
    }

    /// The edits behind some lines. If sessions must be read first, `on_progress` is told how many bytes are left.
    pub fn why(&self, why: Why, on_progress: impl FnMut(u64)) -> Result<Answer, Error> {
        self.ask_counting_down(&Request::Why(why), on_progress)
    }

    /// Likewise for what the sessions cost.
    pub fn stats(&self, stats: Stats, on_progress: impl FnMut(u64)) -> Result<Spending, Error> {
        self.ask_counting_down(&Request::Stats(stats), on_progress)
    }

    fn ask_counting_down<T: DeserializeOwned>(
        &self,
        request: &Request,
        mut on_progress: impl FnMut(u64),
    ) -> Result<T, Error> {
        self.ask_with_progress(request, &mut |progress| {
            if let Progress::Intake { left_bytes } = progress {
                on_progress(left_bytes);
            }
        })
    }

    /// Has all that is stored embedded, and waits until it is.
    pub fn embed_all(
        &self,
        may_download: bool,
        mut on_progress: impl FnMut(MeaningStatus),
    ) -> Result<MeaningStatus, Error> {
        self.ask_with_progress(
            &Request::Semantic(SemanticRequest::Complete { may_download }),
            &mut |progress| {
                if let Progress::Embedding(status) = progress {
                    on_progress(status);
                }
            },
        )
    }

    /// Has what is new exchanged with a remote, and waits until what came can be searched.
    pub fn sync(
        &self,
        request: SyncRequest,
        mut on_progress: impl FnMut(SyncProgress),
    ) -> Result<pifold_sync::Report, Error> {
        self.ask_with_progress(&Request::Sync(request), &mut |progress| {
            if let Progress::Sync(progress) = progress {
                on_progress(progress);
            }
        })
    }

    /// Has the store mended.
    pub fn repair(&self) -> Result<Repaired, Error> {
        self.ask(&Request::Upkeep(UpkeepRequest::Repair))
    }

    /// Has `files` erased from the log and from every cache.
    pub fn forget(&self, files: Vec<FileId>, reimport: Reimport) -> Result<(), Error> {
        self.ask(&Request::Upkeep(UpkeepRequest::Forget(files, reimport)))
    }

    /// Lets a forgotten session be taken in again.
    pub fn pardon(&self, session: SessionId) -> Result<(), Error> {
        self.ask(&Request::Upkeep(UpkeepRequest::Pardon(session)))
    }

    /// Has a text taken out of the log and of every cache, and waits until its sessions can be searched again.
    pub fn scrub(&self, scrub: Scrub) -> Result<(), Error> {
        self.ask(&Request::Upkeep(UpkeepRequest::Scrub(scrub)))
    }

    /// Has the fingerprints with these salts erased.
    pub fn withdraw_scrubs(&self, salts: Vec<[u8; 16]>) -> Result<(), Error> {
        self.ask(&Request::Upkeep(UpkeepRequest::WithdrawScrubs(salts)))
    }

    fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<T, Error> {
        self.ask_with_progress(request, &mut |_| {})
    }

    fn ask_with_progress<T: DeserializeOwned>(
        &self,
        request: &Request,
        on_progress: &mut dyn FnMut(Progress),
    ) -> Result<T, Error> {
        let (mut socket, mut deaths) = (self.socket.clone(), 0);
        for _ in 0..RESEND_LIMIT {
            match ask_at(&socket, request, on_progress) {
                Err(error) if error.is_hang_up() => {
                    deaths += usize::from(is_left_behind(&socket));
                    if deaths > DEATH_LIMIT {
                        return Err(error);
                    }
                }
                outcome => return outcome,
            }
            socket = Self::connect(&self.config)?.socket;
        }
        ask_at(&socket, request, on_progress)
    }

    /// Ends the daemon, and returns when it has let go of the store.
    pub fn stop(self) -> Result<(), Error> {
        let Ok(stream) = UnixStream::connect(&self.socket) else { return Ok(()) };
        let pid = socket::peer(&stream).ok().flatten();
        // The daemon never answers this: the connection closes when its process ends.
        match exchange::<()>(stream, &Request::Stop, Some(STOP_LIMIT), &mut |_| {}) {
            Err(Error::Lost(cause)) if cause.kind() == ErrorKind::WouldBlock => kill(pid),
            Err(Error::Lost(_)) => {}
            other => other?,
        }
        Ok(())
    }
}

fn ask_at<T: DeserializeOwned>(
    socket: &Path,
    request: &Request,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<T, Error> {
    exchange(UnixStream::connect(socket)?, request, None, on_progress)
}

/// A daemon that leaves in good order takes its socket with it.
fn is_left_behind(socket: &Path) -> bool {
    UnixStream::connect(socket).is_err_and(|cause| cause.kind() == ErrorKind::ConnectionRefused)
}

fn exchange<T: DeserializeOwned>(
    mut stream: UnixStream,
    request: &Request,
    limit: Option<Duration>,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<T, Error> {
    stream.set_read_timeout(limit)?;
    let mut line = serde_json::to_vec(&Envelope { v: VERSION, request }).map_err(Error::refused)?;
    line.push(b'\n');
    stream.write_all(&line)?;
    for line in BufReader::new(stream).split(b'\n') {
        match serde_json::from_slice(&line?).map_err(io::Error::from)? {
            Reply::Progress(progress) => on_progress(progress),
            Reply::Ok(answer) => return Ok(answer),
            Reply::Error(failure) => return Err(Error::Refused(failure.message)),
        }
    }
    Err(io::Error::new(ErrorKind::UnexpectedEof, "it ended").into())
}

fn spawn(config: &Config) -> Result<Child, Error> {
    let mut command = Command::new(&config.program);
    command.args(["serve", "--detach", "--store"]).arg(&config.store).current_dir("/");
    command.env("PI_CODING_AGENT_DIR", &config.agent_dir);
    if let Some(folder) = &config.session_dir {
        command.env("PI_CODING_AGENT_SESSION_DIR", folder);
    }
    let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    child.map_err(|cause| Error::Start(format!("{}: {cause}", config.program.display())))
}

fn why_it_failed(child: &mut Child, status: std::process::ExitStatus) -> Error {
    let said = child.stderr.take().and_then(|stderr| io::read_to_string(stderr).ok()).unwrap_or_default();
    let reason = said.trim().trim_start_matches("pifold: ");
    Error::Start(if reason.is_empty() { status.to_string() } else { reason.to_owned() })
}

fn kill(pid: Option<i32>) {
    if let Some(pid) = pid.and_then(Pid::from_raw) {
        // It may have ended by itself since.
        let _ = kill_process(pid, Signal::KILL);
    }
}
