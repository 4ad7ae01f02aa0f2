//! An entry as the agent may see it.

use std::path::Path;
use std::sync::Arc;

use pifold_fold::text::secrets::mask;
use pifold_session::{Block, Entry, Message, Position, Role};
use serde_json::Value;

#[derive(Clone)]
pub(super) struct Seen {
    pub entry: Arc<Entry>,
    pub whence: Whence,
    pub shown: Shown,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Whence {
    Branch(Position),
    OtherBranch,
    /// With its working directory.
    OtherSession(String),
}

#[derive(Clone)]
pub(super) enum Shown {
    Original,
    /// Another party's replacement, or the original with its secrets masked.
    Changed(Arc<Message>),
    Hidden,
}

impl Seen {
    /// An entry of another session, which has content that the model was sent.
    pub fn masked(entry: Entry, cwd: &str) -> Option<Self> {
        let mut message = entry.message().filter(|message| message.is_sent())?.clone();
        match &mut message.role {
            Role::Shell(shell) => mask_text(&mut shell.command),
            Role::ToolResult(result) => {
                result.nested.iter_mut().for_each(|it| mask_json("", &mut it.call.arguments))
            }
            _ => {}
        }
        for block in &mut message.blocks {
            match block {
                Block::Text(text) => mask_text(text),
                Block::Call(call) => mask_json("", &mut call.arguments),
                Block::Thinking(_) | Block::Image(_) => {}
            }
        }
        let (whence, shown) = (Whence::OtherSession(cwd.to_owned()), Shown::Changed(Arc::new(message)));
        Some(Self { entry: Arc::new(entry), whence, shown })
    }

    /// Its thinking is still in this, and is for the caller to leave out.
    pub fn message(&self) -> Option<&Message> {
        match &self.shown {
            Shown::Original => self.entry.message(),
            Shown::Changed(message) => Some(message),
            Shown::Hidden => None,
        }
    }

    pub fn is_history(&self) -> bool {
        matches!(self.whence, Whence::OtherSession(_))
    }

    /// Whether what is shown is another party's text.
    pub fn is_replaced(&self) -> bool {
        matches!(self.shown, Shown::Changed(_)) && !self.is_history()
    }

    /// What the agent passes to read it.
    pub fn pointer(&self) -> String {
        match self.whence {
            Whence::Branch(position) => position.to_string(),
            _ => self.entry.content_hash().pointer(),
        }
    }

    /// Such as `#12 tool bash`, or `@3fa9c01b2d user, 2026-01-05, a session in shop`.
    pub fn label(&self) -> String {
        let who = match self.message().map(|message| &message.role) {
            Some(Role::ToolResult(result)) => {
                format!("tool {:.60}{}", result.tool, if result.is_error { " (failed)" } else { "" })
            }
            Some(Role::BranchSummary { .. }) => "branch summary".to_owned(),
            role => role.map_or("hidden", Role::name).to_owned(),
        };
        let whence = match &self.whence {
            Whence::Branch(_) => String::new(),
            Whence::OtherBranch => ", another branch".to_owned(),
            Whence::OtherSession(cwd) => {
                let folder = Path::new(cwd).file_name().unwrap_or_default().to_string_lossy();
                format!(", {:.10}, a session in {folder:.60}", self.entry.timestamp)
            }
        };
        format!("{} {who}{whence}", self.pointer()).replace(char::is_control, " ")
    }
}

fn mask_text(text: &mut String) {
    *text = mask(text).into_owned();
}

/// A string is masked with its key before it, since `password` is what gives the value away.
fn mask_json(key: &str, value: &mut Value) {
    match value {
        Value::String(text) => {
            let label = format!("{key}=\"");
            mask_text(text);
            if let Some(masked) = mask(&format!("{label}{text}")).strip_prefix(&label) {
                *text = masked.to_owned();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| mask_json(key, item)),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| mask_json(key, field)),
        _ => {}
    }
}
