//! The intake thread. News of a file interrupts a job, and either interrupts a pass over all the folders.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, select};
use pifold_store::Error;

use super::News;
use super::deletions::{is_gone, note_deletions, present_paths};
use super::exclude::Exclusions;
use super::inbox::Inbox;
use super::job::Job;
use super::listing::Listing;
use super::roots::real;
use super::sweep::{Rejects, Sweep};
use crate::daemon::Daemon;
use crate::search::Urgency;
use crate::{priority, tenure};

const PASS_EVERY: Duration = Duration::from_secs(60);
/// With very many files, passes are further apart: this many times as long as listing the files takes.
const PASS_REST_FACTOR: u32 = 2000;
const LONGEST_REST: Duration = Duration::from_secs(600);

/// The least urgent first.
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
    inbox: Inbox<'a>,
    store_folder: PathBuf,
    /// The setting, and what it was compiled to.
    exclusions: (Vec<String>, Exclusions),
    rejects: Rejects,
}

/// The thread's work, until the daemon stops.
pub(crate) fn run(daemon: &Daemon) {
    let Some((news, jobs)) = daemon.intake.receivers.lock().take() else { return };
    priority::give_way();
    let (inbox, store_folder) = (Inbox::new(daemon), real(&daemon.config.store));
    let (exclusions, rejects) = Default::default();
    let mut worker = Worker { daemon, news, jobs, inbox, store_folder, exclusions, rejects };
    while !daemon.activity.is_stopping() {
        worker.turn();
    }
    // The last entries of a session are stored even if the daemon is stopped just after them.
    worker.hear_all();
    worker.take_news();
}

impl Worker<'_> {
    fn turn(&mut self) {
        let Inbox { news_due, pass_due, .. } = self.inbox;
        if pass_due <= Instant::now() {
            return self.pass();
        }
        let due = news_due.map_or(pass_due, |due| due.min(pass_due));
        select! {
            recv(self.news) -> news => news.into_iter().for_each(|news| self.inbox.hear(news)),
            recv(self.jobs) -> job => job.into_iter().for_each(|job| self.do_job(job)),
            default(due.saturating_duration_since(Instant::now())) => {}
        }
        self.make_way(Task::Job);
    }

    /// Does whatever is waiting and is more urgent than `task`.
    fn make_way(&mut self, task: Task) {
        if task < Task::News {
            self.hear_all();
            if self.inbox.news_due.is_some_and(|due| due <= Instant::now()) {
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
        self.news.try_iter().take(self.news.len()).for_each(|news| self.inbox.hear(news));
    }

    fn take_news(&mut self) {
        let mut changed = self.inbox.take_changed();
        let mut listing = Listing::default();
        changed.iter().for_each(|path| listing.add(&real(path), &self.store_folder));
        changed.retain(|path| is_gone(path));
        let outcome = self.sweep(listing, Task::News).and_then(|_| match changed.is_empty() {
            true => Ok(()),
            false => note_deletions(self.daemon, |file| file.ancestors().any(|path| changed.contains(path))),
        });
        self.daemon.problems.note("intake", outcome);
    }

    /// Looks at every folder and every stored file, since news is lost or late on some systems.
    fn pass(&mut self) {
        let began = Instant::now();
        if !tenure::is_in_use(&self.daemon.config) {
            self.inbox.pass_due = began + PASS_EVERY;
            self.daemon.intake.unread_bytes.lock().get_or_insert(0);
            return self.daemon.search.wake();
        }
        let mut listing = Listing::default();
        self.inbox.watch_roots().iter().for_each(|root| listing.add(root, &self.store_folder));
        let unlisted = present_paths(self.daemon, |path| !listing.has(path));
        unlisted.iter().filter(|path| path.is_file()).for_each(|path| listing.add(path, &self.store_folder));
        self.rejects.retain(|path, _| listing.has(path));
        self.inbox.pass_due = began + (began.elapsed() * PASS_REST_FACTOR).clamp(PASS_EVERY, LONGEST_REST);

        let outcome = self.sweep(listing, Task::Pass);
        let outcome = outcome.and_then(|_| note_deletions(self.daemon, |path| unlisted.contains(path)));
        self.daemon.problems.note("intake", outcome);
    }

    fn do_job(&mut self, Job { paths, is_default, done }: Job) {
        let mut listing = Listing::default();
        let own = if is_default { self.inbox.watch_roots() } else { &[] };
        paths.iter().chain(own).for_each(|path| listing.add(&real(path), &self.store_folder));
        // The person is to hear why a file is not taken in, so it is read again.
        self.rejects.retain(|path, _| !listing.has(path));
        let outcome = self.sweep(listing, Task::Job).and_then(|sweep| {
            // Only a job over all the folders has seen where a file may have moved to.
            note_deletions(self.daemon, |_| is_default).map(|()| sweep)
        });
        let _ = done.send(outcome);
    }

    fn sweep(&mut self, listing: Listing, task: Task) -> Result<Sweep, Error> {
        let daemon = self.daemon;
        self.follow_exclusions();
        let urgency = if task == Task::News { Urgency::Fresh } else { Urgency::Bulk };
        let mut sweep = Sweep::new(daemon, listing, urgency, &self.exclusions.1, &self.rejects);
        let _busy = (!sweep.is_done()).then(|| daemon.activity.busy());
        let interrupted = daemon.intake.unread_bytes().unwrap_or(0);
        let mut outcome = Ok(());
        while outcome.is_ok() && !sweep.is_done() && !(daemon.activity.is_stopping() && sweep.is_long()) {
            *daemon.intake.unread_bytes.lock() = Some(sweep.unread_bytes.max(interrupted));
            outcome = sweep.step(daemon, &self.exclusions.1, &mut self.rejects);
            // News of much, such as a folder that was moved in, does not keep later news waiting.
            self.make_way(if sweep.is_long() { task.min(Task::Job) } else { task });
        }
        outcome = outcome.and_then(|()| sweep.finish(daemon));
        *daemon.intake.unread_bytes.lock() = Some(interrupted);
        daemon.search.wake();
        outcome.map(|()| sweep)
    }

    fn follow_exclusions(&mut self) {
        let globs = &self.daemon.settings().exclude;
        if *globs != self.exclusions.0 {
            self.exclusions = (globs.clone(), Exclusions::new(globs, self.daemon.config.home.as_deref()));
            self.rejects.clear();
        }
    }
}
