//! The other sessions that the agent may look into.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;
use pifold_search::{FileKey, Origin};
use pifold_session::Entry;

use super::seen::Seen;
use super::view::Scope;
use crate::Error;
use crate::daemon::Daemon;
use crate::intake::Exclusions;
use crate::protocol::Caller;
use crate::search::{self, Place, Projects, Published};

#[derive(Default)]
pub(super) struct Others {
    pub published: Arc<Published>,
    /// The newest first.
    pub places: Vec<Place>,
    pub keys: HashSet<FileKey>,
    /// The real path of the caller's file, which is not among them.
    pub own_path: Option<PathBuf>,
    /// A sentence to say that not all are indexed yet.
    pub partial: Option<String>,
}

impl Others {
    /// With a scope of one session, there are none, and neither the store nor the index is waited for.
    pub fn within(daemon: &Daemon, caller: &Caller, scope: Scope) -> Result<Self, Error> {
        let own_path = caller.file.as_ref().and_then(|file| file.canonicalize().ok());
        if scope <= Scope::Session {
            return Ok(Self { own_path, ..Self::default() });
        }
        let partial = search::await_small_lag(daemon)?;
        let published = search::published(daemon)?;
        let mut projects = Projects::default();
        let project = projects.root(&caller.cwd).to_owned();
        let excluded = Exclusions::new(&daemon.settings().exclude, daemon.config.home.as_deref());
        let mut places = Place::all(daemon);
        places.retain(|place| {
            !place.is_deleted
                && own_path.as_ref() != Some(&place.path)
                && published.bookmarks.get(&place.id).is_some_and(|bookmark| bookmark.has_reached_an_end())
                && (scope == Scope::All || projects.root(&place.about.cwd) == project)
                && !excluded.cover(&place.path)
                && !excluded.cover(&place.about.cwd)
        });
        Ok(Self { keys: places.iter().map(Place::key).collect(), published, places, own_path, partial })
    }

    /// The entry at the first of `origins` where the agent may see it.
    pub fn fetch(&self, daemon: &Daemon, origins: impl IntoIterator<Item = Origin>) -> Option<Seen> {
        let within = origins.into_iter().filter(|origin| self.keys.contains(&origin.file));
        Place::each(daemon, within)
            .iter()
            .find_map(|(place, origin)| self.show(place, place.entry(daemon, *origin)?))
    }

    /// What the agent may see of an entry of `place`. The store hears of a deletion a moment late.
    pub fn show(&self, place: &Place, entry: Entry) -> Option<Seen> {
        let is_withheld = self.published.bookmarks.get(&place.id)?.withholds(&entry);
        (!is_withheld && place.path.exists()).then(|| Seen::masked(entry, &place.about.cwd))?
    }
}
