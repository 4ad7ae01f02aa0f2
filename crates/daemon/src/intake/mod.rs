//! Finding session files and taking them into the store, in the background.

mod deletions;
mod exclude;
mod inbox;
mod job;
mod listing;
mod roots;
mod sweep;
mod watch;
mod worker;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use crossbeam_channel::{Receiver, Sender};
use parking_lot::Mutex;

pub(crate) use self::exclude::Exclusions;
use self::job::Job;
pub(crate) use self::job::answer;
pub use self::job::{Advance, Report, Request};
pub(crate) use self::worker::run;

const QUEUE_LIMIT: usize = 4096;

pub(crate) struct State {
    news: NewsSender,
    jobs: Sender<Job>,
    /// The thread takes these, so that nobody waits on it once it has ended.
    receivers: Mutex<Option<(Receiver<News>, Receiver<Job>)>>,
    /// What the scan under way has still to read, once the first has listed its files.
    unread_bytes: Mutex<Option<u64>>,
}

enum News {
    /// An extension is working on this file.
    Reported(PathBuf),
    /// The system says that something happened here.
    Changed(PathBuf),
    /// Look at the flags.
    Wake,
}

/// Never waits. News that finds the queue full is made up for by a pass over everything.
#[derive(Clone)]
struct NewsSender {
    queue: Sender<News>,
    has_lost_news: std::sync::Arc<AtomicBool>,
}

impl NewsSender {
    fn send(&self, news: News) {
        if self.queue.try_send(news).is_err() {
            self.lose();
        }
    }

    fn lose(&self) {
        self.has_lost_news.store(true, Ordering::Relaxed);
        let _ = self.queue.try_send(News::Wake);
    }
}

impl Default for State {
    fn default() -> Self {
        let (queue, news) = crossbeam_channel::bounded(QUEUE_LIMIT);
        let (jobs, job_receiver) = crossbeam_channel::bounded(0);
        Self {
            news: NewsSender { queue, has_lost_news: Default::default() },
            jobs,
            receivers: Mutex::new(Some((news, job_receiver))),
            unread_bytes: Mutex::default(),
        }
    }
}

impl State {
    /// An extension is working on this file. This is called on every turn, and never waits.
    pub fn report(&self, file: &Path) {
        self.news.send(News::Reported(file.to_owned()));
    }

    /// Has [`run`] look whether the daemon is stopping.
    pub fn wake(&self) {
        self.news.send(News::Wake);
    }

    /// The size of what was found and is not stored yet, unless the first look around is still going on.
    pub fn unread_bytes(&self) -> Option<u64> {
        *self.unread_bytes.lock()
    }
}
