//! A branch as the model was allowed to see it, and as it is sent now.

mod cache;
mod checkpoint;
mod outlines;
mod requests;
mod thinking;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use pifold_session::{
    Block, Body, Branch, ContentHash, Detail, Entry, Message, Position, Reply, Role, SystemPrompt, Tokens,
    ToolCall,
};
use rayon::prelude::*;
use serde_json::{Value, json};

use self::cache::{Cache, Change};
use self::checkpoint::is_checkpoint;
use self::requests::Requests;
use self::thinking::{Thinking, Thought};
use crate::act::{Act, Effect};
use crate::text::trouble::EXIT_NOTE;
use crate::{CUSTOM_TYPE, Claims, Control, Decision, Ledger, Model, Note, Record};

/// Fewer entries than this are hashed faster than another thread wakes up.
const HASHED_AT_ONCE: usize = 256;

/// A branch, with its edits, cuts and commands applied.
#[derive(Clone, Debug, Default)]
pub struct History {
    branch: Branch,
    /// By position.
    items: Vec<Item>,
    ledger: Ledger,
    control: Control,
    system: SystemPrompt,
    requests: Requests,
    cache: Cache,
    thinking: Thinking,
    /// The record of the latest cut, if it is ours.
    last_cut: Option<Record>,
    /// The reply that made each call which has no result yet.
    open_calls: HashMap<String, Position>,
    claims: Claims,
    /// Whether the edits that are claimed only write what the model has been shown already.
    claims_pending_edits: bool,
    /// How many edits have taken effect, whoever made them.
    edits: u64,
    pending: Vec<Decision>,
    has_provider_checkpoint: bool,
    /// How often another party has changed what an earlier entry says.
    revisions: u64,
    /// The hash of the first so many slots.
    prefix: (ContentHash, usize),
    /// The text of the outlines among so many items has been let go.
    released: usize,
}

#[derive(Clone, Debug)]
struct Item {
    /// The message, if the entry is only an outline and its text is held.
    whole: OnceLock<Option<Box<Message>>>,
    /// What Pi or another extension did to it: `Some(None)` if it is hidden.
    theirs: Option<Option<Box<Message>>>,
    /// What we put in its place.
    ours: Option<Box<Message>>,
    /// As it is sent.
    tokens: Tokens,
    /// For a result, the reply that made its call.
    call_at: Option<Position>,
    thought: Thought,
}

impl History {
    /// Makes `entry` the leaf.
    pub fn push(&mut self, entry: Arc<Entry>) {
        let whole = entry.read_message();
        self.push_outlined(entry, whole);
    }

    /// Likewise, with the `whole` message at hand if `entry` is an outline.
    pub(crate) fn push_outlined(&mut self, entry: Arc<Entry>, whole: Option<Message>) {
        if let Some(Message { role: Role::Assistant(reply), .. }) =
            entry.message().filter(|sent| sent.is_sent())
        {
            self.note_request(reply);
        }
        let slot = self.branch.push(entry).clone();
        let is_foreign_edit = self.claims.push(&slot.entry.body, slot.refers_to);
        match (&slot.entry.body, slot.refers_to) {
            (Body::Message(message), _) => {
                self.push_message(slot.position, whole.as_ref().unwrap_or(message), &slot.entry);
                self.items[slot.position.index()].whole = OnceLock::from(whole.map(Box::new));
            }
            (Body::System(tokens), _) => self.push_system(&slot.entry, *tokens),
            (Body::Edit { replacement, .. }, Some(target)) => {
                self.edit(target, replacement.clone(), !is_foreign_edit)
            }
            (body @ Body::Compaction(cut), Some(kept_from)) => {
                self.has_provider_checkpoint = is_checkpoint(&cut.details);
                self.push_cut(kept_from, &cut.summary, Record::of(body));
            }
            (body @ Body::Custom { custom_type, data }, _) => {
                if let Some(note) = Note::of(body) {
                    self.take_note(note);
                } else if let Some(model) = Model::of(body) {
                    self.describe_model(model);
                } else if is_checkpoint(&json!({ "kind": custom_type })) || is_checkpoint(data) {
                    self.has_provider_checkpoint = true;
                }
            }
            _ if slot.entry.detail() == Some(&Detail::CacheWarmed) => self.note_cache_use(),
            _ => {}
        }
    }

    fn note_cache_use(&mut self) {
        self.cache.note_use(self.branch.slots().len() - 1);
    }

    fn push_system(&mut self, entry: &Entry, tokens: Tokens) {
        let all_versions = self.system.tokens() + self.ledger.earlier_system + tokens;
        self.system.apply(entry);
        let system = self.system.tokens();
        if self.model().keeps_system_updates {
            self.ledger.record_system(system, all_versions - system);
        } else {
            self.ledger.record_system(system, Tokens(0));
            self.cache.note_change(Change::System);
        }
    }

    fn push_cut(&mut self, kept_from: Position, summary: &str, record: Option<Record>) {
        let was_pending = self.pending.iter().any(|decision| Some(&decision.record) == record.as_ref());
        self.pending.retain(|decision| decision.summary.is_none());
        if record.is_some() {
            self.control.request = None;
        }
        if was_pending || (record.is_some() && record == self.last_cut) {
            // The model has been shown this very context already, so its thinking and the cache stand.
            self.move_start(kept_from, summary);
        } else {
            self.cut(kept_from, summary, record);
        }
    }

    fn push_message(&mut self, position: Position, message: &Message, entry: &Entry) {
        let call_at = message.result().and_then(|result| self.open_calls.remove(&result.call_id));
        let tokens = if message.is_sent() { entry.tokens() } else { Tokens(0) };
        self.items.push(Item {
            whole: OnceLock::new(),
            theirs: None,
            ours: None,
            tokens,
            call_at,
            thought: Thought::default(),
        });
        self.ledger.add(tokens);
        match (&message.role, entry.detail()) {
            (Role::Assistant(reply), Some(Detail::Failure(failure))) => self.heed_failure(reply, failure),
            (Role::Assistant(reply), _) if !reply.failed => self.push_reply(position, message, reply),
            // A request that could not be met lapses once the conversation moves on.
            (Role::User, _) => self.control.request = None,
            _ => {}
        }
    }

    fn push_reply(&mut self, position: Position, message: &Message, reply: &Reply) {
        self.ledger.report(reply.usage, position);
        self.note_cache_use();
        self.note_thinking(position, message, reply);
        self.control.request = None;
        self.open_calls.extend(message.calls().map(|call| (call.id.clone(), position)));
    }

    fn take_note(&mut self, note: Note) {
        match note {
            Note::Command(command) => self.control.obey(command),
            Note::Advice(advice) => self.control.heed(advice, self.branch.end()),
            Note::Edits(record) => {
                self.control.request = None;
                self.claims_pending_edits = self.pending.iter().any(|decision| decision.record == record);
                self.pending.retain(|decision| decision.record != record || decision.summary.is_some());
            }
            Note::Pending(decision) => {
                self.control.request = None;
                self.claims_pending_edits = false;
                for edit in &decision.edits {
                    self.edit(edit.position, Some(vec![Block::Text(edit.text.clone())]), true);
                }
                if let (Some(summary), Some(kept_from)) = (&decision.summary, decision.record.kept_from) {
                    self.cut(kept_from.min(self.end()), summary, Some(decision.record.clone()));
                }
                self.pending.push(decision);
            }
        }
    }

    fn edit(&mut self, target: Position, replacement: Option<Vec<Block>>, is_ours: bool) {
        let Some(original) = self.outline(target) else { return };
        let was_sent = original.is_sent();
        // Pi replaces the content of these roles alone, though it hides any.
        if replacement.is_some() && matches!(original.role, Role::Shell(_) | Role::BranchSummary { .. }) {
            return;
        }
        let replaced = replacement.map(|blocks| Box::new(Message { role: original.role.clone(), blocks }));
        // The size tells most changes without the text.
        let tokens = replaced.as_deref().map_or(Tokens(0), Message::tokens);
        let may_be_same = !was_sent || tokens == self.tokens(target);
        let is_original = || may_be_same && replaced.as_deref() == self.original(target);
        if target < self.ledger.start && !self.is_edited(target) && is_original() {
            return;
        }
        let changes_request = was_sent
            && target >= self.ledger.start
            && !(may_be_same && self.sent(target) == replaced.as_deref());
        let item = &mut self.items[target.index()];
        if is_ours {
            item.ours = replaced;
        } else {
            (item.theirs, item.ours) = (Some(replaced), None);
            self.revisions += u64::from(was_sent);
        }
        self.edits += 1;
        self.measure_again(target);
        if changes_request && !(is_ours && self.claims_pending_edits) {
            self.cache.note_change(Change::Entry(target));
            self.invalidate_thinking(target);
        }
    }

    fn measure_again(&mut self, position: Position) {
        let tokens = self.sent(position).map_or(Tokens(0), Message::tokens);
        let before = std::mem::replace(&mut self.items[position.index()].tokens, tokens);
        self.ledger.resize(position, before, tokens);
    }

    fn cut(&mut self, kept_from: Position, summary: &str, record: Option<Record>) {
        self.last_cut = record;
        self.move_start(kept_from, summary);
        self.cache.note_change(Change::Summary);
        // Thinking stays valid behind a summary that the provider itself has written.
        if !self.has_provider_checkpoint {
            self.invalidate_thinking(Position::FIRST);
        }
    }

    fn move_start(&mut self, kept_from: Position, summary: &str) {
        let kept = self.tokens_between(kept_from, self.end());
        self.recount_thinking(kept_from);
        self.ledger.cut(kept_from, summary, kept);
    }

    /// The record of the latest cut, if it is ours.
    pub(crate) fn last_cut(&self) -> Option<&Record> {
        self.last_cut.as_ref()
    }

    pub(crate) fn edits(&self) -> u64 {
        self.edits
    }

    /// The entries themselves.
    pub fn branch(&self) -> &Branch {
        &self.branch
    }

    /// The position after the last.
    pub fn end(&self) -> Position {
        self.branch.end()
    }

    /// The size of the context.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// What the person has asked for.
    pub fn control(&self) -> &Control {
        &self.control
    }

    /// The decisions that are in effect, but whose entries are still to be written.
    pub fn pending(&self) -> &[Decision] {
        &self.pending
    }

    /// Whether the provider keeps a compaction of its own, which any change to the context would spoil.
    pub fn has_provider_checkpoint(&self) -> bool {
        self.has_provider_checkpoint
    }

    pub(crate) fn revisions(&self) -> u64 {
        self.revisions
    }

    /// What the model was allowed to see at `position`: the original, unless another party changed it.
    pub fn visible(&self, position: Position) -> Option<&Message> {
        match &self.item_if_sent(position)?.theirs {
            Some(edited) => edited.as_deref(),
            None => self.original(position),
        }
    }

    /// What the model is sent at `position`, our own edits included, unless a cut has passed it.
    pub fn sent(&self, position: Position) -> Option<&Message> {
        let item = self.item_if_sent(position)?;
        match (&item.theirs, &item.ours) {
            (Some(None), _) => None,
            (_, Some(ours)) => Some(ours),
            (_, None) => self.visible(position),
        }
    }

    fn item_if_sent(&self, position: Position) -> Option<&Item> {
        self.outline(position)?.is_sent().then(|| &self.items[position.index()])
    }

    /// Whether anyone has edited the entry at `position`.
    pub(crate) fn is_edited(&self, position: Position) -> bool {
        self.items.get(position.index()).is_some_and(|item| item.ours.is_some() || item.theirs.is_some())
    }

    /// Whether the model is sent less of `position` than it was allowed to see.
    pub fn is_pruned(&self, position: Position) -> bool {
        let ours = self.items.get(position.index()).and_then(|item| item.ours.as_deref());
        ours.zip(self.visible(position)).is_some_and(|(ours, visible)| ours.prose() != visible.prose())
    }

    /// The estimated size of `position`, as it is sent.
    pub fn tokens(&self, position: Position) -> Tokens {
        self.items.get(position.index()).map_or(Tokens(0), |item| item.tokens)
    }

    pub(crate) fn tokens_between(&self, start: Position, end: Position) -> Tokens {
        start.until(end).map(|position| self.tokens(position)).sum()
    }

    /// For a result, the reply that made its call.
    pub fn call_at(&self, position: Position) -> Option<Position> {
        self.items.get(position.index())?.call_at
    }

    /// The calls that the entry at `position` completes: a tool's own, after those that it made to others.
    pub fn acts(&self, position: Position) -> Vec<Act<'_>> {
        let Some(message) = self.visible(position) else { return Vec::new() };
        let call_at = self.call_at(position).unwrap_or(position);
        acts_of(message, position, message.result().and_then(|_| self.visible(call_at)), call_at)
    }

    /// The hash of everything on the branch that a decision can depend on, as `store-format/records.md`
    /// specifies it.
    pub fn prefix_hash(&mut self) -> ContentHash {
        let (mut hash, hashed) = self.prefix;
        let unhashed = &self.branch.slots()[hashed..];
        if unhashed.len() > HASHED_AT_ONCE {
            unhashed.par_iter().for_each(|slot| _ = slot.entry.content_hash());
        }
        for slot in unhashed {
            let counts = match &slot.entry.body {
                Body::Custom { custom_type, .. } => custom_type == CUSTOM_TYPE,
                Body::Name(_) | Body::Other(_) => false,
                _ => true,
            };
            if counts {
                let refers_to = u64::from(slot.refers_to.map_or(0, Position::number));
                hash = ContentHash::of(&[&hash.0, &slot.entry.content_hash().0, &refers_to.to_le_bytes()]);
            }
        }
        self.prefix = (hash, self.branch.slots().len());
        hash
    }
}

/// The calls that `message` completes. For a result, `reply` is the message at `call_at`.
fn acts_of<'a>(
    message: &'a Message,
    position: Position,
    reply: Option<&'a Message>,
    call_at: Position,
) -> Vec<Act<'a>> {
    let act = |call, failed, output| act(call, call_at, position, failed, output);
    match &message.role {
        Role::ToolResult(result) => {
            let call = reply.and_then(|reply| reply.calls().find(|call| call.id == result.call_id));
            let Some(call) = call else { return Vec::new() };
            let output = message.prose();
            let failed = result.is_error || reports_failure(&output);
            let nested = result.nested.iter().map(|each| act(&each.call, !each.succeeded, Cow::Borrowed("")));
            nested.chain([act(call, failed, output)]).collect()
        }
        Role::Shell(shell) => vec![Act {
            tool: "!",
            arguments: &Value::Null,
            call_at,
            result_at: position,
            failed: shell.failed,
            output: message.prose(),
            effect: Effect::Run(&shell.command),
        }],
        _ => Vec::new(),
    }
}

fn act<'a>(
    call: &'a ToolCall,
    call_at: Position,
    result_at: Position,
    failed: bool,
    output: Cow<'a, str>,
) -> Act<'a> {
    Act {
        tool: &call.name,
        arguments: &call.arguments,
        call_at,
        result_at,
        failed,
        output,
        effect: Effect::of(call),
    }
}

/// Some hosts report a failure in the result's text alone.
fn reports_failure(output: &str) -> bool {
    let last_line = &output[memchr::memrchr(b'\n', output.as_bytes()).map_or(0, |at| at + 1)..];
    let status = last_line.trim_start_matches('(').strip_prefix(EXIT_NOTE);
    let first_field =
        output.strip_prefix('{').map(str::trim_start).and_then(|rest| rest.strip_prefix("\"status\":"));
    status.is_some_and(|status| !status.starts_with(" 0"))
        || first_field.is_some_and(|value| value.trim_start().starts_with("\"error\""))
}
