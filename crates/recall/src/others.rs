//! The other sessions that the agent may look into.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use pifold_index::{Holder, Published, Sessions, StoredSession};
use pifold_search::{FileKey, Origin, Snapshot};
use pifold_session::{ContentHash, Entry, Session};
use pifold_settings::Exclusions;

use crate::access::Access;
use crate::error::Error;
use crate::nameplate::{Nameplate, prompt_in};
use crate::scope::Scope;
use crate::visible::VisibleEntry;

#[derive(Default)]
pub(crate) struct OtherSessions<'a> {
    store: Option<&'a Sessions>,
    published: Arc<Published>,
    /// The newest first.
    pub sessions: Vec<StoredSession>,
    /// What each one's project is called.
    project_names: HashMap<FileKey, String>,
    /// What the caller's own session hides is hidden in its forks too.
    kept_back: HashSet<ContentHash>,
    nameplates: RefCell<HashMap<FileKey, Arc<Nameplate>>>,
    /// A sentence to say that some are missing.
    pub caveat: Option<String>,
}

impl<'a> OtherSessions<'a> {
    /// With a scope of one session, there are none, and neither the store nor the index is waited for.
    pub fn within(access: Access<'a>, scope: Scope) -> Result<Self, Error> {
        if scope <= Scope::Session {
            return Ok(Self::default());
        }
        let index = match access.index {
            Ok(index) => index,
            Err(reason) => {
                let caveat = format!("Other sessions cannot be searched now: {reason}.");
                return Ok(Self { caveat: Some(caveat), ..Self::default() });
            }
        };
        let caveat = index.keywords.await_small_lag()?;
        let published = index.keywords.published()?;
        let own_path = access.caller.file.as_ref().and_then(|file| file.canonicalize().ok());
        let excluded = Exclusions::of(access.config, access.settings);

        let (mut sessions, projects) = (index.sessions.all(), index.sessions.projects());
        if scope == Scope::Project {
            let own = sessions.iter().find(|session| own_path.as_ref() == Some(&session.path));
            let project = projects.files_beside(own.map(StoredSession::file), &access.caller.cwd);
            sessions.retain(|session| project.contains(&session.file()));
        }
        sessions.retain(|session| {
            !session.is_deleted
                && !session.is_spare
                && own_path.as_ref() != Some(&session.path)
                && published.has_read_through(session.key)
                && !session.is_excluded(&excluded)
        });
        let name =
            |session: &StoredSession| projects.of_file(session.file()).map(|project| project.name.clone());
        Ok(Self {
            store: Some(&index.sessions),
            published,
            project_names: sessions.iter().map(|it| (it.key, name(it).unwrap_or_default())).collect(),
            sessions,
            kept_back: access.own.kept_back(),
            nameplates: RefCell::default(),
            caveat,
        })
    }

    /// The keyword index that has them. It has the sessions that are out of bounds too.
    pub fn snapshot(&self) -> &Snapshot {
        &self.published.snapshot
    }

    pub fn get(&self, key: FileKey) -> Option<&StoredSession> {
        self.sessions.iter().find(|session| session.key == key)
    }

    /// The entry at the first of `origins` where the agent may see it.
    pub fn fetch(&self, origins: impl IntoIterator<Item = Origin>) -> Option<VisibleEntry> {
        let store = self.store?;
        let allowed = origins.into_iter().filter(|origin| self.project_names.contains_key(&origin.file));
        let mut holders = store.holding(allowed);
        // The person may have taken it out of the file on purpose.
        holders.retain(|holder| holder.older_generation.is_none());
        holders
            .iter()
            .find_map(|Holder { session, origin, .. }| self.show(session, store.entry(session, *origin)?))
    }

    /// Goes through the entries of one of them, as they are stored: see [`OtherSessions::show`].
    pub fn scan(
        &self,
        session: &StoredSession,
        visit: impl FnMut(Entry) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match self.store {
            Some(store) => store.scan(session.key, visit),
            None => ControlFlow::Continue(()),
        }
    }

    /// All of one of them, as it is stored.
    pub fn read(&self, session: &StoredSession) -> Option<Session> {
        if is_there(session) { self.store?.whole(session.key) } else { None }
    }

    /// What the agent may see of an entry of `session`.
    pub fn show(&self, session: &StoredSession, entry: Entry) -> Option<VisibleEntry> {
        if !self.may_share(session, &entry) || !is_there(session) {
            return None;
        }
        let visible = VisibleEntry::of_other(Arc::new(entry), &self.nameplate(session), false);
        if visible.is_hidden() { None } else { Some(visible) }
    }

    pub fn nameplate(&self, session: &StoredSession) -> Arc<Nameplate> {
        let make = || {
            let rivals = self.sessions.iter().map(|other| &other.id);
            let project = self.project_names.get(&session.key).map_or("", String::as_str);
            Arc::new(Nameplate::new(&session.id, Some(session.key), rivals, &self.title(session), project))
        };
        self.nameplates.borrow_mut().entry(session.key).or_insert_with(make).clone()
    }

    /// The store knows the first prompt, but not whether the agent may see it.
    fn title(&self, session: &StoredSession) -> String {
        let mut title = session.about.name.clone();
        if title.is_empty() && !session.about.first_prompt.is_empty() {
            let _ = self.scan(session, |entry| match prompt_in(&entry) {
                Some(prompt) if self.may_share(session, &entry) => {
                    title = prompt;
                    ControlFlow::Break(())
                }
                _ => ControlFlow::Continue(()),
            });
        }
        title
    }

    fn may_share(&self, session: &StoredSession, entry: &Entry) -> bool {
        self.published.may_share(session.key, entry) && !self.kept_back.contains(&entry.content_hash())
    }
}

/// The store hears of a deletion a moment late.
pub(crate) fn is_there(session: &StoredSession) -> bool {
    session.elsewhere.is_some() || session.path.exists()
}
