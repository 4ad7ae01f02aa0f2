//! The intake thread. News of a file interrupts a job, and either interrupts a pass over all the folders.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, select};
use pifold_store::{Error, State};

use super::News;
use super::exclude::Exclusions;
use super::job::Job;
use super::listing::{Listing, has_session_ending};
use super::roots::{real, roots, settings_files};
use super::sweep::{Rejects, Sweep};
use super::watch::Watch;
use crate::daemon::Daemon;
use crate::search::Urgency;

/// Entries come in bursts, and a move is two events.
const GATHER: Duration = Duration::from_millis(200);
const PASS_EVERY: Duration = Duration::from_secs(60);
/// With very many files, passes are further apart: this many times as long as listing the files takes.
const PASS_REST_FACTOR: u32 = 2000;
const LONGEST_REST: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Pass,
    Job,
    News,
}

struct Worker<'a> {
    daemon: &'a Daemon,
    news: Receiver<News>,
    jobs: Receiver<Job>,
    watch: Watch,
    store_folder: PathBuf,
    settings_files: [PathBuf; 2],
    roots: Vec<PathBuf>,
    /// The setting, and what it was compiled to.
    exclusions: (Vec<String>, Exclusions),
    rejects: Rejects,
    /// The paths of which there is news, and when it is due.
    changed: BTreeSet<PathBuf>,
    news_due: Option<Instant>,
    pass_due: Instant,
}

/// The thread's work, until the daemon stops.
pub(crate) fn run(daemon: &Daemon) {
    let Some((news, jobs)) = daemon.intake.receivers.lock().take() else { return };
    let store_folder = real(&daemon.config.store);
    let mut worker = Worker {
        watch: Watch::new(daemon.intake.news.clone(), store_folder.clone()),
        settings_files: settings_files(&daemon.config),
        roots: Vec::new(),
        exclusions: Default::default(),
        rejects: Rejects::default(),
        changed: BTreeSet::new(),
        news_due: None,
        pass_due: Instant::now(),
        daemon,
        news,
        jobs,
        store_folder,
    };
    while !daemon.activity.is_stopping() {
        worker.turn();
    }
    // The last entries of a session are stored even if the daemon is stopped just after them.
    worker.hear_all();
    worker.take_news();
}

impl Worker<'_> {
    fn turn(&mut self) {
        if self.pass_due <= Instant::now() {
            return self.pass();
        }
        let due = self.news_due.map_or(self.pass_due, |due| due.min(self.pass_due));
        select! {
            recv(self.news) -> news => news.into_iter().for_each(|news| self.hear(news)),
            recv(self.jobs) -> job => job.into_iter().for_each(|job| self.do_job(job)),
            default(due.saturating_duration_since(Instant::now())) => {}
        }
        self.make_way(Task::Job);
    }

    /// Does whatever is waiting and is more urgent than `task`.
    fn make_way(&mut self, task: Task) {
        if task < Task::News {
            self.hear_all();
            if self.news_due.is_some_and(|due| due <= Instant::now()) {
                self.take_news();
            }
        }
        if task < Task::Job
            && let Ok(job) = self.jobs.try_recv()
        {
            self.do_job(job);
        }
    }

    fn hear_all(&mut self) {
        for _ in 0..self.news.len() {
            self.news.try_recv().into_iter().for_each(|news| self.hear(news));
        }
    }

    fn hear(&mut self, news: News) {
        let mut needs_pass = self.daemon.intake.news.has_lost_news.swap(false, Ordering::Relaxed);
        let changed = match news {
            News::Reported(file) => Some(real(&file)).inspect(|file| self.watch.single(file)),
            News::Changed(path)
                if self.roots.iter().any(|root| root.starts_with(&path) && !root.is_file()) =>
            {
                self.watch.renew(&path);
                needs_pass = true;
                None
            }
            News::Changed(path) => {
                needs_pass |= self.settings_files.contains(&path);
                Some(path).filter(|path| self.is_of_interest(path))
            }
            News::Wake => None,
        };
        if let Some(path) = changed {
            self.news_due.get_or_insert(Instant::now() + GATHER);
            if self.changed.len() < super::QUEUE_LIMIT {
                self.changed.insert(path);
            } else {
                needs_pass = true
            }
        }
        if needs_pass {
            self.pass_due = self.pass_due.min(Instant::now() + GATHER);
        }
    }

    fn is_of_interest(&self, path: &Path) -> bool {
        let is_below_root = self.roots.iter().any(|root| path.starts_with(root));
        (is_below_root && (has_session_ending(path) || !path.is_file()))
            || self.daemon.store.read().present_at(path).is_some()
    }

    fn take_news(&mut self) {
        self.news_due = None;
        let changed = std::mem::take(&mut self.changed);
        let mut listing = Listing::default();
        changed.iter().for_each(|path| listing.add(&real(path), &self.store_folder));
        let gone: Vec<_> = changed.iter().filter(|path| is_gone(path)).collect();
        let outcome = self.sweep(listing, Task::News).and_then(|_| match gone[..] {
            [] => Ok(()),
            _ => self.note_deletions(|file| gone.iter().any(|path| file.starts_with(path))),
        });
        self.daemon.problems.note("intake", outcome);
    }

    /// Looks at every folder and every stored file, since news is lost or late on some systems.
    fn pass(&mut self) {
        let began = Instant::now();
        self.roots = roots(&self.daemon.config, &self.daemon.settings());
        self.roots.iter().for_each(|root| self.watch.tree(root));
        self.settings_files[0].parent().into_iter().for_each(|folder| self.watch.single(folder));
        let mut listing = Listing::default();
        self.roots.iter().for_each(|root| listing.add(root, &self.store_folder));
        let unlisted = self.present_paths(|path| !listing.has(path));
        unlisted.iter().filter(|path| path.is_file()).for_each(|path| listing.add(path, &self.store_folder));
        self.rejects.retain(|path, _| listing.has(path));
        self.pass_due = began + (began.elapsed() * PASS_REST_FACTOR).clamp(PASS_EVERY, LONGEST_REST);

        let outcome = self.sweep(listing, Task::Pass);
        let outcome = outcome.and_then(|_| self.note_deletions(|path| unlisted.contains(path)));
        self.daemon.problems.note("intake", outcome);
    }

    fn do_job(&mut self, Job { paths, is_default, done }: Job) {
        let own = is_default.then(|| roots(&self.daemon.config, &self.daemon.settings()));
        let mut listing = Listing::default();
        for path in paths.iter().chain(own.iter().flatten()) {
            listing.add(&real(path), &self.store_folder);
        }
        // The person is to hear why a file is not taken in, so it is read again.
        self.rejects.retain(|path, _| !listing.has(path));
        let unreadable = listing.unreadable;
        let swept = self.sweep(listing, Task::Job);
        let swept = swept.and_then(|sweep| self.note_deletions(|_| true).map(|()| (sweep, unreadable)));
        let _ = done.send(swept);
    }

    fn sweep(&mut self, listing: Listing, task: Task) -> Result<Sweep, Error> {
        let daemon = self.daemon;
        self.follow_exclusions();
        let urgency = if task == Task::News { Urgency::Fresh } else { Urgency::Bulk };
        let mut sweep = Sweep::new(daemon, listing, urgency, &self.exclusions.1, &self.rejects);
        let _busy = (!sweep.is_done()).then(|| daemon.activity.busy());
        let interrupted = daemon.intake.unread_bytes().unwrap_or(0);
        let mut outcome = Ok(());
        while outcome.is_ok() && !sweep.is_done() && (task == Task::News || !daemon.activity.is_stopping()) {
            *daemon.intake.unread_bytes.lock() = Some(sweep.unread_bytes.max(interrupted));
            outcome = sweep.step(daemon, &self.exclusions.1, &mut self.rejects);
            self.make_way(task);
        }
        outcome = outcome.and_then(|()| if sweep.has_written { sweep.finish(daemon) } else { Ok(()) });
        *daemon.intake.unread_bytes.lock() = Some(interrupted);
        daemon.search.wake();
        if sweep.has_written {
            daemon.semantic.wake();
        }
        outcome.map(|()| sweep)
    }

    fn follow_exclusions(&mut self) {
        let globs = &self.daemon.settings().exclude;
        if *globs != self.exclusions.0 {
            self.exclusions = (globs.clone(), Exclusions::new(globs, self.daemon.config.home.as_deref()));
            self.rejects.clear();
        }
    }

    fn present_paths(&self, is_wanted: impl Fn(&Path) -> bool) -> BTreeSet<PathBuf> {
        let store = self.daemon.store.read();
        let present = store.files().filter(|file| file.state() == State::Present && is_wanted(file.path()));
        present.map(|file| file.path().to_owned()).collect()
    }

    /// This comes after the sweep, which has then followed any file that merely moved.
    fn note_deletions(&self, may_be_gone: impl Fn(&Path) -> bool) -> Result<(), Error> {
        let mut gone = self.present_paths(may_be_gone);
        gone.retain(|path| is_gone(path));
        if gone.is_empty() || self.daemon.activity.is_stopping() {
            return Ok(());
        }
        let mut store = self.daemon.store.write();
        store.commit()?;
        for path in gone {
            store.present_at(&path).map(|file| file.id()).map_or(Ok(()), |id| store.stage_deletion(id))?;
        }
        store.commit()
    }
}

fn is_gone(path: &Path) -> bool {
    path.metadata().is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
}
