//! `pifold search`: the person's search, which sees everything.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use pifold_search::{FileKey, Filter, Pattern, Query, meaning, said, thought};
use pifold_session::Entry;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Findings, Found, Place, Projects, await_small_lag, published, scan};
use crate::daemon::{Daemon, Progress};
use crate::{Error, semantic};

const SNIPPET_CHARS: usize = 200;

/// A search.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Find {
    /// As it was typed.
    pub query: String,
    /// Whether that is a regular expression.
    pub is_regex: bool,
    /// Whether to leave out the search by meaning.
    pub is_keyword: bool,
    /// The most hits to give.
    pub limit: usize,
    /// An absolute folder in the project, or the name of its folder.
    pub project: Option<PathBuf>,
    /// A session's id or a prefix of one, and the absolute path that it would be if it is neither.
    pub session: Option<(String, PathBuf)>,
    /// As in [`Filter`].
    pub roles: Vec<String>,
    /// As in [`Filter`].
    pub tools: Vec<String>,
    /// As in [`Filter`].
    pub since_secs: Option<i64>,
    /// As in [`Filter`].
    pub before_secs: Option<i64>,
}

impl Find {
    pub(super) fn run(&self, daemon: &Daemon, progress: Progress) -> Result<Findings, Error> {
        let pattern =
            self.is_regex.then(|| Pattern::parse(&self.query)).transpose().map_err(Error::refused)?;
        let query = Query::parse(&self.query).map_err(Error::refused)?;
        let mut findings = Findings { hits: Vec::new(), notes: Vec::from_iter(await_small_lag(daemon)?) };
        let filter = Filter {
            files: self.files(daemon)?,
            roles: self.roles.clone(),
            tools: self.tools.clone(),
            since_secs: self.since_secs,
            before_secs: self.before_secs,
            only_sent: false,
        };
        match pattern {
            Some(pattern) => findings.hits = self.by_pattern(daemon, &pattern, &filter, progress)?,
            None if query.is_empty() => {
                findings.notes.push("The query has no word; --regex finds punctuation.".to_owned())
            }
            None => {
                findings.hits = self.by_words(daemon, &query, &filter)?;
                let caveat = (!self.is_keyword).then(|| semantic::caveat(daemon, filter.files.as_ref()));
                findings.notes.extend(caveat.flatten());
            }
        }
        Ok(findings)
    }

    /// The sessions to look in, if not all.
    fn files(&self, daemon: &Daemon) -> Result<Option<HashSet<FileKey>>, Error> {
        let mut files = None;
        if let Some((name, path)) = &self.session {
            let store = daemon.store.read();
            let named: HashSet<_> =
                store.matching(name, path).iter().map(|file| FileKey(file.id().0)).collect();
            if named.is_empty() {
                return Err(pifold_store::Error::Unknown(name.clone()).into());
            }
            files = Some(named);
        }
        if let Some(project) = &self.project {
            let mut projects = Projects::default();
            let wanted = projects.root(project).to_owned();
            let is_in = |place: &Place| {
                Path::new(&place.about.cwd).ends_with(&wanted)
                    || projects.root(&place.about.cwd).ends_with(&wanted)
            };
            let mut inside: HashSet<_> =
                Place::all(daemon).into_iter().filter(is_in).map(|it| it.key()).collect();
            if inside.is_empty() {
                let reason = format!("no stored session is of the project {}", project.display());
                return Err(Error::refused(format_args!("{reason}; `pifold sessions` lists them")));
            }
            inside.retain(|key| files.as_ref().is_none_or(|named| named.contains(key)));
            files = Some(inside);
        }
        Ok(files)
    }

    fn by_words(&self, daemon: &Daemon, query: &Query, filter: &Filter) -> Result<Vec<Found>, Error> {
        let meaning = (!self.is_keyword).then(|| semantic::meaning_of(daemon, &self.query)).flatten();
        let (published, mut projects, mut hits) = (published(daemon)?, Projects::default(), Vec::new());
        let mut ranking = meaning::fuse(&published.snapshot, query, filter, meaning.as_ref())?;
        while hits.len() < self.limit
            && let Some(hit) = ranking.next().transpose()?
        {
            let origins =
                published.snapshot.origins(hit.hash)?.into_iter().filter(|it| filter.admits_file(it.file));
            hits.extend(Place::each(daemon, origins).into_iter().find_map(|(place, origin)| {
                let entry = place.entry(daemon, origin)?;
                let message = entry.message()?;
                let snippet = query.snippet_of(&hit, &said(message), SNIPPET_CHARS);
                let snippet = snippet.or_else(|| query.snippet(&thought(message), SNIPPET_CHARS))?;
                Found::new(&place, &entry, snippet, &mut projects)
            }));
        }
        Ok(hits)
    }

    /// The newest sessions first, and each in its own order.
    fn by_pattern(
        &self,
        daemon: &Daemon,
        pattern: &Pattern,
        filter: &Filter,
        progress: Progress,
    ) -> Result<Vec<Found>, Error> {
        let (mut seen, mut projects, mut hits) = (HashSet::default(), Projects::default(), Vec::new());
        let snippet = |entry: &Entry| {
            let message = entry.message().filter(|message| filter.admits(entry, message))?;
            [said(message), thought(message)].iter().find_map(|text| pattern.snippet(text, SNIPPET_CHARS))
        };
        for place in Place::all(daemon).iter().filter(|place| filter.admits_file(place.key())) {
            // This ends the scan once the person has given up on it.
            progress(Value::Null)?;
            let flow = scan(daemon, place, |entry| {
                if let Some(snippet) = snippet(&entry).filter(|_| seen.insert(entry.content_hash())) {
                    hits.extend(Found::new(place, &entry, snippet, &mut projects));
                }
                if hits.len() < self.limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            if flow.is_break() {
                break;
            }
        }
        Ok(hits)
    }
}
