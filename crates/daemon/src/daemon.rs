//! The daemon's parts, and which of them answers which request. No other file sees them all.

use std::path::Path;

use pifold_fold::Fold;
use pifold_hooks::{self as hooks, BranchFigures, HookAnswer, Incident};
use pifold_index::Located;
use pifold_intake::store_folder::mark_in_use;
use pifold_recall::{Access, Handoff, OwnSession, list_hits, preview_hit, recall};
use pifold_settings::{Caller, Config};
use pifold_store::FolderLock;

use crate::activity::Activity;
use crate::choose::{self, ChooseRequest};
use crate::context::Context;
use crate::error::Error;
use crate::identity::Identity;
use crate::live::LiveSessions;
use crate::protocol::{
    Answer, HandoffRequest, Open, Progress, Recall, Request, SearchRequest, SemanticRequest, StatusRequest,
    UpkeepRequest,
};
use crate::status::Status;
use crate::storage::LazyStorage;
use crate::sync::{self, Syncer};
use crate::watcher::{self, WatcherHandle, WatcherQueues};
use crate::{background, embedding, open_files, panics, scrub, status, upkeep};

/// Tells the client how a long request is getting on. It fails once the client is gone.
type OnProgress<'a> = &'a mut dyn FnMut(Progress) -> Result<(), Error>;

pub(crate) struct Daemon {
    identity: Identity,
    context: Context,
    live: LiveSessions,
    storage: LazyStorage,
    watcher: WatcherHandle,
    syncer: Syncer,
}

impl Daemon {
    pub fn new(
        identity: Identity,
        config: Config,
        store_lock: Option<FolderLock>,
        watcher: WatcherHandle,
        syncer: Syncer,
    ) -> Self {
        let (context, storage) = (Context::new(config), LazyStorage::new(store_lock));
        Self { identity, context, live: LiveSessions::default(), storage, watcher, syncer }
    }

    pub fn activity(&self) -> &Activity {
        &self.context.activity
    }

    /// Says how many were dropped from memory.
    pub fn drop_idle_sessions(&self) -> usize {
        self.live.drop_idle()
    }

    /// Works until the daemon stops, and then closes the store.
    pub fn work_in_background(&self, queues: WatcherQueues, has_same_store: &(dyn Fn() -> bool + Sync)) {
        background::run(&self.context, &self.storage, &self.watcher, queues, &self.syncer, has_same_store);
        // No request may begin a write between here and the end of the process.
        if let Some(storage) = self.storage.if_open() {
            storage.store.close();
        }
    }

    /// Notes that the process `pid` works in the session with this `file`, which `scrub` must then leave alone.
    pub fn note_open_file(&self, pid: i32, file: Option<&Path>) {
        if self.storage.if_open().is_some() {
            open_files::note(&self.context.config.store, pid, file);
        }
    }

    pub fn answer(&self, request: Request, on_progress: OnProgress) -> Result<Answer, Error> {
        if let Some(outcome) = panics::contain(|| self.dispatch(request, on_progress)) {
            return outcome;
        }
        // A session may have been left half changed.
        self.live.clear();
        Err(Error::refused("the daemon hit a bug in pifold; the log that `pifold doctor` names says where"))
    }

    fn dispatch(&self, request: Request, on_progress: OnProgress) -> Result<Answer, Error> {
        let Self { context, live, .. } = self;
        let (settings, storage) = (|| context.settings(), || self.storage.open(context));
        Ok(match request {
            Request::Hello => Answer::Identity(self.identity.clone()),
            Request::Stop => {
                context.activity.stop("it was asked to");
                Answer::Done(())
            }

            // These never touch the store.
            Request::Feed(feed) => Answer::Done(live.feed(feed)?),
            Request::Decide(decide) => {
                Answer::Hook(self.hook(&decide.caller, |fold| hooks::decide(&decide, fold, &settings()))?)
            }
            Request::Advise(heard) => {
                Answer::Verdict(live.with(&heard.caller, |live| hooks::hear(&heard, live.fold.history()))?)
            }
            Request::Leave(leave) => {
                Answer::BranchSummary(live.with(&leave.caller, |live| {
                    hooks::leave(&leave, &live.session, &live.fold, &settings())
                })?)
            }
            Request::Handoff(HandoffRequest { caller, task }) => {
                Answer::Handoff(live.with(&caller, |live| {
                    Handoff::of(&caller, &live.session, &mut live.fold, &settings(), &task)
                })??)
            }
            Request::ParseThreshold(words) => {
                Answer::Command(hooks::parse_threshold(&words).map_err(Error::Refused)?)
            }
            Request::Diff(caller) => {
                Answer::Text(live.with(&caller, |live| hooks::last_cut_diff(live.fold.history(), &caller))?)
            }
            Request::Status(StatusRequest::Incident(caller)) => Answer::Incident(
                live.with(&caller, |live| Incident::of(live.fold.history(), &caller, &settings()))?,
            ),

            // These do without it if they must.
            Request::Join(folder) => {
                context.join(folder);
                if self.storage.open_briefly(context).is_ok() {
                    context.remember_guards();
                }
                Answer::Done(())
            }
            Request::Open(open) => {
                self.session_opened(&open);
                Answer::Hook(self.hook(&open.caller, |fold| hooks::open(&open.caller, fold, &settings()))?)
            }
            Request::Recall(Recall { caller, arguments }) => {
                Answer::Recalled(self.as_agent(&caller, |access| recall(&arguments, access))?)
            }
            Request::Choose(ChooseRequest::Hits(it)) => {
                Answer::Hits(self.as_agent(&it.caller, |access| list_hits(&it.query, &it.scope, access))?)
            }
            Request::Choose(ChooseRequest::Surroundings(it)) => {
                Answer::Turns(self.as_agent(&it.caller, |access| preview_hit(&it.pointer, access))?)
            }
            Request::Status(StatusRequest::Branch(caller)) => {
                let figures =
                    live.with(&caller, |live| BranchFigures::of(live.fold.history(), &caller, &settings()))?;
                Answer::BranchStatus(status::of_branch(
                    figures,
                    context,
                    self.storage.open_briefly(context).ok(),
                ))
            }
            Request::Status(StatusRequest::Work) => {
                let storage = self.storage.open_briefly(context).ok();
                Answer::Text(storage.and_then(|storage| status::work(context, &storage.index)))
            }
            Request::SwitchSemantic(is_on) => {
                context.switch_setting("semantic", is_on)?;
                if let Ok(storage) = self.storage.open_briefly(context) {
                    storage.index.meaning.retry(is_on && !context.config.is_offline);
                }
                Answer::Done(())
            }

            // These need it.
            Request::Status(StatusRequest::Store) => Answer::Status(Status {
                sync: self.syncer.status(context),
                ..status::of_store(context, storage()?)
            }),
            Request::Status(StatusRequest::Sessions) => {
                storage()?.index.keywords.await_intake();
                Answer::Sessions(storage()?.index.sessions.list())
            }
            Request::Status(StatusRequest::SessionsOf(project)) => {
                storage()?.index.keywords.await_intake();
                Answer::Sessions(storage()?.index.sessions.list_of(&project))
            }
            Request::Intake(request) => {
                let tell = |left_bytes| on_progress(Progress::Intake { left_bytes });
                Answer::Intake(watcher::take_in(
                    &request,
                    &self.watcher,
                    storage()?,
                    &context.activity,
                    tell,
                )?)
            }
            Request::Search(SearchRequest::Find(find)) => {
                let mut is_wanted = || on_progress(Progress::Searching).is_ok();
                Answer::Findings(find.run(&storage()?.index, context.embedder().as_ref(), &mut is_wanted)?)
            }
            Request::Search(SearchRequest::Locate(digits)) => {
                Answer::Located(Located::of(&storage()?.index, &digits.parse().map_err(Error::Refused)?)?)
            }
            Request::Choose(ChooseRequest::Sessions(choosing)) => {
                Answer::Choices(choosing.run(&storage()?.index, context.embedder().as_ref())?)
            }
            Request::Choose(ChooseRequest::Preview(spot)) => {
                Answer::Turns(spot.preview(&storage()?.index.sessions)?)
            }
            Request::Choose(ChooseRequest::Open(request)) => {
                Answer::Path(choose::open(&context.config, storage()?, &request)?)
            }
            Request::Why(why) => {
                let mut tell = |left_bytes| on_progress(Progress::Intake { left_bytes }).is_ok();
                Answer::Why(why.run(&storage()?.index, &mut tell)?)
            }
            Request::Stats(stats) => {
                let mut tell = |left_bytes| on_progress(Progress::Intake { left_bytes }).is_ok();
                Answer::Spending(stats.run(&storage()?.index, &mut tell)?)
            }
            Request::Semantic(SemanticRequest::Complete { may_download }) => {
                let tell = |status| on_progress(Progress::Embedding(status));
                Answer::Meaning(embedding::complete(context, &storage()?.index.meaning, may_download, tell)?)
            }
            Request::Sync(request) => {
                let tell = |progress| on_progress(Progress::Sync(progress));
                Answer::Synced(sync::answer(
                    &request,
                    &self.syncer,
                    context,
                    storage()?,
                    &self.watcher,
                    tell,
                )?)
            }
            Request::Upkeep(UpkeepRequest::Repair) => Answer::Repaired(upkeep::repair(context, storage()?)?),
            Request::Upkeep(UpkeepRequest::Forget(files, reimport)) => {
                Answer::Done(upkeep::forget(storage()?, &files, reimport)?)
            }
            Request::Upkeep(UpkeepRequest::Pardon(session)) => {
                Answer::Done(storage()?.store.write(|store| store.pardon(&session))?)
            }
            Request::Upkeep(UpkeepRequest::Scrub(request)) => {
                Answer::Done(scrub::scrub(context, storage()?, &request)?)
            }
            Request::Upkeep(UpkeepRequest::WithdrawScrubs(salts)) => {
                Answer::Done(storage()?.store.write(|store| store.withdraw_scrubs(&salts))?)
            }
        })
    }

    /// Has the caller's file taken in, and `answer` given from its fold.
    fn hook(
        &self,
        caller: &Caller,
        answer: impl FnOnce(&mut Fold) -> HookAnswer,
    ) -> Result<HookAnswer, Error> {
        if let Some(file) = &caller.file {
            self.watcher.report(file);
        }
        let mut answer = self.live.with(caller, |live| answer(&mut live.fold))?;
        answer.notices.extend(self.context.notices());
        Ok(answer)
    }

    fn session_opened(&self, Open { caller, may_download }: &Open) {
        if let Ok(storage) = self.storage.open_briefly(&self.context) {
            mark_in_use(&self.context.config);
            storage.index.meaning.session_opened(caller.file.as_deref(), *may_download);
        }
    }

    /// Has `answer` given from all that the caller's agent may see.
    fn as_agent<T>(
        &self,
        caller: &Caller,
        answer: impl FnOnce(Access) -> Result<T, pifold_recall::Error>,
    ) -> Result<T, Error> {
        let settings = self.context.settings();
        let params = settings.policy_for(caller).params;
        let own = self
            .live
            .with(caller, |live| OwnSession::copy(&live.session, &mut live.fold, &params, &live.index))?;
        let storage = self.storage.open_briefly(&self.context).map_err(|error| error.to_string());
        let index = storage.as_ref().map(|storage| &storage.index).map_err(String::as_str);
        let access = Access { caller, own: &own, index, settings: &settings, config: &self.context.config };
        Ok(answer(access)?)
    }
}
