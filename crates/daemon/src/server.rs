//! The daemon's life: listening, a thread for each connection, and leaving.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crate::daemon::Daemon;
use crate::protocol::{REQUEST_LIMIT_BYTES, Reply, Request};
use crate::{Config, Error, intake, search, semantic, socket, upkeep};

const CONNECTION_LIMIT: usize = 256;
/// How long a client may keep a thread waiting, to send its request or to take its answer.
const CLIENT_LIMIT: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_secs(2);

/// Runs the daemon until it is stopped, or has been idle for long enough. The caller then ends the process,
/// which tells whoever asked for the stop that the store is free.
pub fn serve(config: Config, on_ready: impl FnOnce(&Path)) -> Result<(), Error> {
    let daemon = Arc::new(Daemon::open(config)?);
    let socket = socket::path_for(&daemon.config.store);
    let listener = socket::listen(&socket).map_err(|cause| Error::Socket { path: socket.clone(), cause })?;
    let home = Arc::new(Home::at([socket.clone(), daemon.config.store.clone()]));
    on_ready(&socket);

    thread::spawn({
        let (daemon, home) = (daemon.clone(), home.clone());
        move || accept(&daemon, &home, &listener)
    });
    thread::scope(|scope| {
        scope.spawn(|| work(&daemon, "taking sessions in", intake::run));
        scope.spawn(|| work(&daemon, "indexing", search::run));
        scope.spawn(|| work(&daemon, "search by meaning", semantic::run));
        scope.spawn(|| work(&daemon, "repacking", upkeep::run));
        let Config { idle, .. } = daemon.config;
        while !daemon.activity.stops_within(TICK.min(idle)) {
            if daemon.activity.idle_for() >= idle || !home.stands() {
                daemon.activity.stop();
            }
        }
        if home.stands() {
            let _ = std::fs::remove_file(&socket);
        }
        daemon.intake.wake();
        daemon.search.wake();
        daemon.semantic.wake();
    });
    let store = daemon.store.write();
    store.flush();
    // No request may begin a write between here and the end of the process.
    std::mem::forget(store);
    Ok(())
}

/// Runs work of the background. If it panics, cuts are still answered.
fn work(daemon: &Daemon, part: &'static str, run: fn(&Daemon)) {
    let outcome = catch_unwind(AssertUnwindSafe(|| run(daemon)));
    let explain = |_| format!("{part} has stopped on a bug in pifold; `pifold stop` restarts it");
    daemon.problems.note(part, outcome.map_err(explain));
}

/// The socket and the store. Once either is deleted or replaced, a new daemon must take over.
struct Home([(PathBuf, Option<u64>); 2]);

impl Home {
    fn at(paths: [PathBuf; 2]) -> Self {
        Self(paths.map(|path| (path.clone(), inode(&path))))
    }

    fn stands(&self) -> bool {
        self.0.iter().all(|(path, was)| inode(path) == *was)
    }
}

pub(crate) fn inode(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| metadata.ino())
}

fn accept(daemon: &Daemon, home: &Home, listener: &UnixListener) {
    let (take_slot, free_slot) = crossbeam_channel::bounded(CONNECTION_LIMIT);
    thread::scope(|scope| {
        for stream in listener.incoming() {
            let Ok(stream) = stream else {
                // Out of descriptors, most likely, until a connection ends.
                thread::sleep(Duration::from_millis(50));
                continue;
            };
            if !home.stands() {
                daemon.activity.stop();
            }
            let _ = take_slot.send(());
            scope.spawn(|| {
                // A client that went away needs no answer.
                let _ = converse(daemon, stream);
                let _ = free_slot.recv();
            });
        }
    });
}

fn converse(daemon: &Daemon, stream: UnixStream) -> io::Result<()> {
    let _busy = daemon.activity.busy();
    socket::peer(&stream)?;
    stream.set_read_timeout(Some(CLIENT_LIMIT))?;
    stream.set_write_timeout(Some(CLIENT_LIMIT))?;
    let mut line = Vec::new();
    BufReader::new(&stream).take(REQUEST_LIMIT_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
    let reply = match Request::parse(&line) {
        Ok(Request::Stop) => {
            daemon.activity.stop();
            // Left open, it closes when the process ends.
            std::mem::forget(stream);
            return Ok(());
        }
        Ok(_) if daemon.activity.is_stopping() => return Ok(()),
        Ok(request) => {
            let mut progress = |news| Ok(send(&stream, &Reply::Progress(news))?);
            let answer = catch_unwind(AssertUnwindSafe(|| daemon.answer(request, &mut progress)));
            let answer = answer.unwrap_or_else(|_| {
                daemon.live.clear();
                Err(Error::refused("the daemon hit a bug in pifold; `pifold serve` shows where"))
            });
            answer.map_or_else(Reply::from, Reply::Ok)
        }
        Err(rejection) => rejection.into(),
    };
    send(&stream, &reply)
}

fn send(mut stream: &UnixStream, reply: &Reply) -> io::Result<()> {
    let mut line = serde_json::to_vec(reply)?;
    line.push(b'\n');
    stream.write_all(&line)
}
