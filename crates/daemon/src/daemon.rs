//! The state that the daemon's threads share, and which part answers which request.

use std::sync::Arc;

use parking_lot::RwLock;
use pifold_store::Store;
use serde_json::{Value, json};

use crate::activity::Activity;
use crate::live::LiveSessions;
use crate::problems::Problems;
use crate::protocol::{Identity, Request};
use crate::settings::SettingsFile;
use crate::{
    Config, Error, Settings, advise, compact, intake, recall, search, semantic, status, tenure, upkeep,
};

/// Tells the client how a long request is getting on. It fails once the client is gone.
pub(crate) type Progress<'a> = &'a mut dyn FnMut(Value) -> Result<(), Error>;

/// A cut needs `live` and `settings` alone, so it never waits for whoever holds `store`.
pub(crate) struct Daemon {
    pub config: Config,
    pub store: RwLock<Store>,
    pub live: LiveSessions,
    pub intake: intake::State,
    pub search: search::State,
    pub semantic: semantic::State,
    pub activity: Activity,
    pub problems: Problems,
    settings: SettingsFile,
}

impl Daemon {
    pub fn open(config: Config) -> Result<Self, Error> {
        tenure::refuse_other_folders(&config.store)?;
        let store = Store::open(&config.store)?;
        if store.log_bytes() == 0 {
            tenure::claim(&config);
        }
        Ok(Self {
            store: RwLock::new(store),
            live: LiveSessions::default(),
            intake: intake::State::default(),
            search: search::State::new(&config),
            semantic: semantic::State::new(&config),
            activity: Activity::default(),
            problems: Problems::default(),
            settings: SettingsFile::at(config.settings_path()),
            config,
        })
    }

    /// The settings as their file has them now.
    pub fn settings(&self) -> Arc<Settings> {
        self.settings.current()
    }

    /// What the person should be told once: bad settings, and trouble in the background.
    pub fn notices(&self) -> Vec<String> {
        [self.settings().notices.clone(), self.problems.list()].concat()
    }

    pub fn answer(&self, request: Request, progress: Progress) -> Result<Value, Error> {
        Ok(match request {
            Request::Hello => json!(Identity { pid: std::process::id(), build: self.config.build }),
            Request::Stop => json!(self.activity.stop()),
            Request::Open(open) => {
                tenure::claim(&self.config);
                semantic::session_opened(self, &open);
                json!(compact::open(self, &open.caller)?)
            }
            Request::Feed(feed) => json!(self.live.feed(feed)?),
            Request::Decide(request) => json!(compact::decide(self, &request)?),
            Request::Advise(heard) => json!(advise::hear(self, &heard)?),
            Request::Leave(request) => json!(compact::leave(self, &request)?),
            Request::Diff(caller) => json!(compact::diff(self, &caller)?),
            Request::Recall(request) => json!(recall::answer(self, &request)?),
            Request::Status(request) => status::answer(self, request)?,
            Request::Intake(request) => intake::answer(self, request, progress)?,
            Request::Search(request) => search::answer(self, request, progress)?,
            Request::Semantic(request) => semantic::answer(self, request, progress)?,
            Request::SwitchSemantic(is_on) => {
                self.settings.switch("semantic", is_on)?;
                json!(semantic::switched(self, is_on))
            }
            Request::Upkeep(request) => upkeep::answer(self, request)?,
        })
    }
}
