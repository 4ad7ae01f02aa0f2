//! The agent's search.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use pifold_search::{FileKey, Filter, Pattern, Query, Snippet, meaning, said};
use pifold_session::ContentHash;

use super::answer::{Answer, HISTORY_NOTE};
use super::arguments::Arguments;
use super::others::Others;
use super::seen::{Seen, Whence};
use super::view::{Scope, View};
use crate::daemon::Daemon;
use crate::protocol::Caller;
use crate::{Error, search, semantic};

const PAGE_HITS: usize = 10;
const SNIPPET_CHARS: usize = 240;
/// Well within the time for which the extension waits.
const SCAN_LIMIT: Duration = Duration::from_secs(6);

/// One search, and what it has come upon.
struct Hunt<'a> {
    daemon: &'a Daemon,
    scope: Scope,
    view: &'a View,
    /// What this session says of an entry holds for its copy in a fork too.
    own: HashMap<ContentHash, &'a Seen>,
    others: &'a Others,
    wanted: usize,
    hits: Vec<(Seen, Snippet)>,
    /// The long texts among them. A file that was read three times is worth one hit.
    texts: HashSet<ContentHash>,
    /// Whether a match was passed over for being on another branch.
    has_match_aside: bool,
    notes: Vec<String>,
}

pub(super) fn search(
    daemon: &Daemon,
    caller: &Caller,
    text: &str,
    arguments: &mut Arguments,
) -> Result<Answer, Error> {
    let query = Query::parse(text).map_err(Error::refused)?;
    let (asked, cap, page) = (arguments.scope()?, Scope::cap(daemon), arguments.page()?);
    let scope = asked.min(cap);
    let (view, others) = (View::of(daemon, caller)?, Others::within(daemon, caller, scope)?);
    let mut hunt = Hunt {
        own: view.all().rev().map(|seen| (seen.entry.content_hash(), seen)).collect(),
        wanted: page * PAGE_HITS + 1,
        notes: Vec::from_iter(others.partial.clone()),
        hits: Vec::new(),
        texts: HashSet::default(),
        has_match_aside: false,
        view: &view,
        others: &others,
        daemon,
        scope,
    };
    if asked > cap {
        hunt.notes
            .push(format!("The user's `agentScope` setting allows no wider search than {}.", cap.place()));
    }
    if arguments.flag("regex") {
        let outcome = Pattern::parse(text).map(|pattern| hunt.by_pattern(&pattern));
        if hunt.hits.is_empty() {
            let reason =
                outcome.map_or_else(|error| format!("That is {error}"), |()| "Nothing matches it".to_owned());
            hunt.notes.push(format!("{reason}, so the expression was searched as words."));
        }
    }
    if hunt.hits.is_empty() {
        hunt.by_words(text, &query)?;
    }
    Ok(hunt.answer(page, cap))
}

impl Hunt<'_> {
    fn is_aside(&self, seen: &Seen) -> bool {
        self.scope == Scope::Branch && seen.whence == Whence::OtherBranch
    }

    fn take(&mut self, seen: &Seen, snippet: impl FnOnce(&str) -> Option<Snippet>) -> ControlFlow<()> {
        // What is shown may have lost the match, to an edit or to a mask.
        let text = seen.message().map(said).unwrap_or_default();
        match snippet(&text).filter(|_| !text.is_empty()) {
            Some(_) if self.is_aside(seen) => self.has_match_aside = true,
            Some(_)
                if text.len() > SNIPPET_CHARS && !self.texts.insert(ContentHash::of(&[text.as_bytes()])) => {}
            found => self.hits.extend(found.map(|snippet| (seen.clone(), snippet))),
        }
        if self.hits.len() < self.wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn by_words(&mut self, text: &str, query: &Query) -> Result<(), Error> {
        let stored = &self.others.published.snapshot;
        let snapshot = self.view.index.having(self.view.all())?.with(stored);
        let files = self.others.keys.iter().copied().chain([FileKey::default()]).collect();
        let filter = Filter { files: Some(files), only_sent: true, ..Filter::default() };
        let meaning = semantic::meaning_of(self.daemon, text);
        for hit in meaning::fuse(&snapshot, query, &filter, meaning.as_ref())? {
            let hit = hit?;
            let seen = match self.own.get(&hit.hash) {
                Some(&own) => Some(own.clone()),
                None => self.others.fetch(self.daemon, stored.origins(hit.hash)?),
            };
            let Some(seen) = seen else { continue };
            // A passage that was found by its meaning is of the original, and is too loose a match to send
            // the agent to another branch.
            let needs_words = seen.is_replaced() || self.is_aside(&seen);
            let snippet = |text: &str| match needs_words {
                true => query.snippet(text, SNIPPET_CHARS),
                false => query.snippet_of(&hit, text, SNIPPET_CHARS),
            };
            if self.take(&seen, snippet).is_break() {
                break;
            }
        }
        // The vectors of this session's entries are those of its stored file.
        let mut covered = self.others.keys.clone();
        if let Some(path) = self.others.own_path.as_deref().filter(|_| meaning.is_some()) {
            covered.extend(self.daemon.store.read().present_at(path).map(|file| FileKey(file.id().0)));
        }
        self.notes.extend(semantic::caveat(self.daemon, Some(&covered)));
        Ok(())
    }

    /// This session from its end, and then the others, the newest first.
    fn by_pattern(&mut self, pattern: &Pattern) {
        let snippet = |text: &str| pattern.snippet(text, SNIPPET_CHARS);
        let (view, others) = (self.view, self.others);
        let mut own = view.branch.iter().rev().chain(view.aside.iter().rev());
        if own.try_for_each(|seen| self.take(seen, snippet)).is_break() {
            return;
        }
        let (deadline, mut taken) = (Instant::now() + SCAN_LIMIT, HashSet::default());
        let _ = others.places.iter().enumerate().try_for_each(|(done, place)| {
            search::scan(self.daemon, place, |entry| {
                if Instant::now() > deadline {
                    let all = others.places.len();
                    self.notes.push(format!(
                        "This answer is partial: time ran out after {done} of {all} sessions."
                    ));
                    return ControlFlow::Break(());
                }
                let is_new = entry.message().is_some_and(|message| pattern.is_match(&said(message)))
                    && !self.own.contains_key(&entry.content_hash());
                let seen = is_new.then(|| others.show(place, entry)).flatten();
                let seen = seen.filter(|seen| taken.insert(seen.entry.content_hash()));
                seen.map_or(ControlFlow::Continue(()), |seen| self.take(&seen, snippet))
            })
        });
    }

    fn answer(mut self, page: usize, cap: Scope) -> Answer {
        let (found, place, first) = (self.hits.len(), self.scope.place(), (page - 1) * PAGE_HITS);
        let shown = &self.hits[first.min(found)..found.min(first + PAGE_HITS)];
        let headline = match (found, shown.len()) {
            (0, _) => format!("No hit {place}"),
            (_, 0) => format!("No page {page}: the hits {place} end on page {}", found.div_ceil(PAGE_HITS)),
            (1, _) => format!("1 hit {place}"),
            _ if found <= PAGE_HITS => format!("{found} hits {place}"),
            (_, count) => format!("Hits {} to {} {place}", first + 1, first + count),
        };
        let mut lines =
            vec![format!("{headline}{}", if shown.is_empty() { "." } else { "; read one with `entry`:" })];
        lines.extend(shown.iter().any(|(seen, _)| seen.is_history()).then(|| HISTORY_NOTE.to_owned()));
        lines.extend(shown.iter().map(|(seen, snippet)| format!("{}: {}", seen.label(), snippet.text)));
        if found == self.wanted {
            self.notes.push(format!("For more, repeat with page={}.", page + 1));
        }
        if self.has_match_aside {
            self.notes
                .push("Another branch of this session has a match: repeat with scope=session.".to_owned());
        } else if found == 0 && self.scope < Scope::Project && cap >= Scope::Project {
            self.notes.push("To search earlier sessions too, repeat with scope=project.".to_owned());
        }
        Answer { notes: self.notes, ..Answer::saying(headline, lines.join("\n")) }
    }
}
