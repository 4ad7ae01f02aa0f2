//! The daemon's life: listening, a thread for each connection, and leaving.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use pifold_settings::{AgentFolder, Config};
use pifold_sync::Secrets;

use crate::daemon::Daemon;
use crate::error::Error;
use crate::identity::{Build, Identity};
use crate::listener::Listener;
use crate::protocol::{Answer, REQUEST_LIMIT_BYTES, Reply, Request};
use crate::sync::Syncer;
use crate::watcher::WatcherHandle;
use crate::{log_file, panics, socket};

const CONNECTION_LIMIT: usize = 256;
/// How long a client may keep a thread waiting, to send its request or to take its answer.
const CLIENT_LIMIT: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_secs(2);

/// How a daemon runs.
pub struct Options {
    /// How long it stays with nothing to do.
    pub idle: Duration,
    /// Has the allocator give back to the system what the calling thread has freed.
    pub release_memory: fn(),
    /// What it syncs with when nobody has asked.
    pub secrets: Secrets,
}

/// Runs the daemon until it is stopped, or has been idle for long enough. The caller then ends the process,
/// which tells whoever asked for the stop that the store is free.
pub fn serve(config: Config, options: &Options, on_ready: impl FnOnce(&Path)) -> Result<(), Error> {
    let build = Build::of(&config.program)?;
    let listener = Arc::new(Listener::bind(&config.store)?);
    log_file::install(&listener.log);
    panics::log_all();
    let (log, agent) = (Some(listener.log.clone()), Some(AgentFolder::of(&config)));
    let identity = Identity { pid: std::process::id(), build, log, agent };
    tracing::info!("pifold {} has started, as process {}", env!("CARGO_PKG_VERSION"), identity.pid);
    on_ready(&listener.path);

    let (watcher, queues) = WatcherHandle::new();
    let syncer = Syncer::new(options.secrets.clone());
    let daemon = Arc::new(Daemon::new(identity, config, listener.store_lock.clone(), watcher, syncer));
    thread::spawn({
        let (daemon, listener) = (daemon.clone(), listener.clone());
        move || accept(&daemon, &listener)
    });
    thread::scope(|scope| {
        scope.spawn(|| daemon.work_in_background(queues, &|| listener.has_same_store()));
        wait_for_stop(&daemon, &listener, options);
        if listener.is_in_place() {
            let _ = std::fs::remove_file(&listener.path);
        }
    });
    Ok(())
}

/// Meanwhile, this gives back the memory of sessions that are no longer used.
fn wait_for_stop(daemon: &Daemon, listener: &Listener, options: &Options) {
    let activity = daemon.activity();
    while !activity.stops_within(TICK.min(options.idle)) {
        if activity.idle_for() >= options.idle {
            activity.stop("it has had nothing to do");
        }
        stop_unless_in_place(daemon, listener);
        if daemon.drop_idle_sessions() > 0 {
            // A session is parsed on rayon's threads, and each gives back only its own.
            rayon::broadcast(|_| (options.release_memory)());
            (options.release_memory)();
        }
    }
}

fn stop_unless_in_place(daemon: &Daemon, listener: &Listener) {
    if !listener.is_in_place() {
        daemon.activity().stop("its store or its socket was deleted or replaced");
    }
}

fn accept(daemon: &Daemon, listener: &Listener) {
    let (take_slot, free_slot) = crossbeam_channel::bounded(CONNECTION_LIMIT);
    thread::scope(|scope| {
        for stream in listener.socket.incoming() {
            let Ok(stream) = stream else {
                // Out of descriptors, most likely, until a connection ends.
                thread::sleep(Duration::from_millis(50));
                continue;
            };
            stop_unless_in_place(daemon, listener);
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
    let activity = daemon.activity();
    let _busy = activity.busy();
    let pid = socket::peer(&stream)?;
    stream.set_read_timeout(Some(CLIENT_LIMIT))?;
    stream.set_write_timeout(Some(CLIENT_LIMIT))?;
    let mut line = Vec::new();
    BufReader::new(&stream).take(REQUEST_LIMIT_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
    match Request::parse(&line) {
        Err(rejection) => send(&stream, &rejection.into()),
        Ok(Request::Stop) => {
            activity.stop("it was asked to");
            // Left open, it closes when the process ends.
            std::mem::forget(stream);
            Ok(())
        }
        Ok(_) if activity.is_stopping() => Ok(()),
        Ok(request) => {
            let mut on_progress = |progress| Ok(send(&stream, &Reply::Progress(progress))?);
            let file = request.working_session().map(|caller| caller.file.clone());
            let needs_the_threads =
                matches!(request, Request::Search(_) | Request::Intake(_) | Request::Sync(_));
            let sent = match daemon.answer(request, &mut on_progress) {
                // The answer may be partial. With none, the client asks the next daemon.
                _ if needs_the_threads && activity.is_stopping() => Ok(()),
                Ok(answer) => send(&stream, &Reply::Ok(answer)),
                Err(error) => send(&stream, &error.into()),
            };
            // Last, so that no cut waits for the store's disk.
            if let (Some(pid), Some(file)) = (pid, file) {
                daemon.note_open_file(pid, file.as_deref());
            }
            sent
        }
    }
}

fn send(mut stream: &UnixStream, reply: &Reply<Answer>) -> io::Result<()> {
    let mut line = serde_json::to_vec(reply)?;
    line.push(b'\n');
    stream.write_all(&line)
}
