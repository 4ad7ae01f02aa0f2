//! News of files, gathered into what the intake thread has to do and when.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::listing::has_session_ending;
use super::roots::{real, roots, settings_files};
use super::watch::Watch;
use super::{News, QUEUE_LIMIT};
use crate::daemon::Daemon;

/// Entries come in bursts, and a move is two events.
const GATHER: Duration = Duration::from_millis(200);

pub(super) struct Inbox<'a> {
    daemon: &'a Daemon,
    watch: Watch,
    settings_files: [PathBuf; 2],
    roots: Vec<PathBuf>,
    changed: BTreeSet<PathBuf>,
    /// When to look at the paths that have changed, if there are any.
    pub news_due: Option<Instant>,
    /// When to look at everything.
    pub pass_due: Instant,
}

impl<'a> Inbox<'a> {
    pub fn new(daemon: &'a Daemon) -> Self {
        Self {
            watch: Watch::new(daemon.intake.news.clone(), real(&daemon.config.store)),
            settings_files: settings_files(&daemon.config),
            roots: Vec::new(),
            changed: BTreeSet::new(),
            news_due: None,
            pass_due: Instant::now(),
            daemon,
        }
    }

    /// Watches the folders that the settings name now, and gives them.
    pub fn watch_roots(&mut self) -> &[PathBuf] {
        self.roots = roots(&self.daemon.config, &self.daemon.settings());
        self.roots.iter().for_each(|root| self.watch.tree(root));
        self.watch.single(&real(&self.daemon.config.agent_dir));
        &self.roots
    }

    pub fn hear(&mut self, news: News) {
        match news {
            News::Reported(file) => {
                let file = real(&file);
                self.watch.single(&file);
                self.note(file);
            }
            News::Changed(path)
                if self.roots.iter().any(|root| root.starts_with(&path) && !root.is_file()) =>
            {
                self.watch.renew(&path);
                self.hasten_pass();
            }
            News::Changed(path) if self.settings_files.contains(&path) => self.hasten_pass(),
            News::Changed(path) if self.is_of_interest(&path) => self.note(path),
            News::Changed(_) | News::Wake => {}
        }
        if self.daemon.intake.news.has_lost_news.swap(false, Ordering::Relaxed) {
            self.hasten_pass();
        }
    }

    pub fn take_changed(&mut self) -> BTreeSet<PathBuf> {
        self.news_due = None;
        std::mem::take(&mut self.changed)
    }

    fn is_of_interest(&self, path: &Path) -> bool {
        let is_below_root = self.roots.iter().any(|root| path.starts_with(root));
        (is_below_root && (has_session_ending(path) || !path.is_file()))
            || self.daemon.store.read().present_at(path).is_some()
    }

    fn note(&mut self, path: PathBuf) {
        if self.changed.len() == QUEUE_LIMIT {
            return self.hasten_pass();
        }
        self.changed.insert(path);
        self.news_due.get_or_insert(Instant::now() + GATHER);
    }

    fn hasten_pass(&mut self) {
        self.pass_due = self.pass_due.min(Instant::now() + GATHER);
    }
}
