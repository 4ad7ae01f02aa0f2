//! Writes a session file with pifold's decisions in it.

use std::collections::HashMap;

use pifold_fold::{Decision, Fold, Note, Params, Trigger};
use pifold_generate::Recipe;
use pifold_session::{Block, Body, Branch, EntryId, Session, Tokens};
use serde_json::{Value, json};

/// Small enough that a short session is cut several times, and eager to prune.
pub fn params() -> Params {
    Params {
        protect_tokens: Tokens(1000),
        prune_after_turns: 1,
        prune_min_chars: 400,
        payback_turns: 200,
        ..Params::new(Tokens(32_768), Params::PI_RESERVE)
    }
}

pub fn read(file: &str) -> Session {
    Session::read(file.as_bytes()).unwrap()
}

pub fn branch(file: &str) -> Branch {
    read(file).last_branch()
}

/// `file` with `change` applied to the entry on `line`.
pub fn altered(file: &str, line: u64, change: impl Fn(&mut Value)) -> String {
    let mut entries: Vec<Value> = file.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    change(&mut entries[line as usize - 1]);
    let changed: String = entries.iter().map(|entry| format!("{entry}\n")).collect();
    assert_ne!(changed, file);
    changed
}

pub fn change_one_character(text: &mut Value) {
    *text = json!(text.as_str().unwrap().replacen('e', "a", 1));
}

#[derive(Default)]
pub struct Recorder {
    pub file: String,
    pub session: Session,
    pub fold: Fold,
}

impl Recorder {
    /// A generated session, with a decision asked for at the end of each turn and on leaving each branch.
    pub fn playing(recipe: Recipe) -> Self {
        Self::play(&recipe.text(), true)
    }

    /// The conversation in `file`, with no decision made yet.
    pub fn after(file: &str) -> Self {
        Self::play(file, false)
    }

    fn play(file: &str, decides: bool) -> Self {
        let mut recorder = Self::default();
        let entries: Vec<Value> = file.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        recorder.write(&entries[0]);
        // The last entry that was written for each of the file's.
        let mut tips = HashMap::<String, EntryId>::new();
        for (index, mut entry) in entries.iter().cloned().enumerate().skip(1) {
            let parent = entry["parentId"].as_str().map(|id| tips[id].clone());
            if parent != recorder.leaf() {
                let left = recorder.fold.history().branch().clone();
                recorder.go_to(parent.as_ref());
                let shared = recorder.fold.history().branch().slots().len();
                let mut fold: Fold = left.slots()[shared..].iter().map(|slot| slot.entry.clone()).collect();
                let decision = fold.leave(&params()).unwrap();
                entry["fromId"] = json!(left.leaf().unwrap().id);
                (entry["summary"], entry["details"]) =
                    (json!(decision.summary), decision.record.to_details());
            }
            let id = entry["id"].as_str().unwrap().to_owned();
            let (role, stop) = (entry["message"]["role"].clone(), entry["message"]["stopReason"].clone());
            recorder.append(entry);
            let result_follows =
                entries.get(index + 1).is_some_and(|next| next["message"]["role"] == "toolResult");
            if decides && !result_follows && (role == "toolResult" || stop == "stop") {
                recorder.decide(&params(), if stop == "stop" { Trigger::RunEnd } else { Trigger::Turn });
            }
            tips.insert(id, recorder.leaf().unwrap());
        }
        recorder
    }

    pub fn leaf(&self) -> Option<EntryId> {
        self.fold.history().branch().leaf().map(|leaf| leaf.id.clone())
    }

    pub fn go_to(&mut self, leaf: Option<&EntryId>) {
        let branch = leaf.map(|id| self.session.branch(self.session.get(id).unwrap()));
        self.fold = Fold::of(&branch.unwrap_or_default());
    }

    fn write(&mut self, entry: &Value) {
        let line = format!("{entry}\n");
        self.session.extend(line.as_bytes()).unwrap();
        self.file += &line;
    }

    /// Makes `entry` the leaf, and gives its line.
    pub fn append(&mut self, mut entry: Value) -> u64 {
        if entry["id"].is_null() {
            entry["id"] = json!(format!("added{}", self.session.entries().len()));
        }
        entry["parentId"] = json!(self.leaf());
        self.write(&entry);
        let written = self.session.entries().last().unwrap();
        self.fold.push(written.clone());
        written.line
    }

    pub fn say(&mut self, role: &str, text: &str) -> u64 {
        self.append(json!({"type": "message", "message": {"role": role, "content": [{"type": "text", "text": text}]}}))
    }

    pub fn note(&mut self, note: Note) -> u64 {
        self.append(to_json(note.to_body()))
    }

    pub fn decide(&mut self, params: &Params, trigger: Trigger) -> Option<Decision> {
        let decision = self.fold.decide(params, trigger)?;
        self.carry_out(&decision);
        Some(decision)
    }

    /// Writes the entries of `decision`, and gives the line of the last.
    pub fn carry_out(&mut self, decision: &Decision) -> u64 {
        let bodies = decision.bodies(self.fold.history().branch());
        bodies.into_iter().fold(0, |_, body| self.append(to_json(body)))
    }
}

fn to_json(body: Body) -> Value {
    match body {
        Body::Custom { custom_type, data } => {
            json!({"type": "custom", "customType": custom_type, "data": data})
        }
        Body::Edit { target, replacement } => {
            let Some([Block::Text(text)]) = replacement.as_deref() else { panic!("an edit holds one text") };
            json!({"type": "context_edit", "targetId": target, "replacement": {"content": [{"type": "text", "text": text}]}})
        }
        Body::Compaction(cut) => json!({
            "type": "compaction", "summary": cut.summary, "firstKeptEntryId": cut.first_kept, "details": cut.details,
        }),
        other => panic!("no decision writes {other:?}"),
    }
}
