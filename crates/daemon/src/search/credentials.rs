//! Which entries of a file may hold the text of a credential file, whose secrets need have no telling shape.

use std::collections::BTreeSet;

use bincode::{Decode, Encode};
use pifold_fold::Effect;
use pifold_fold::text::secrets::is_credential_file;
use pifold_session::{Entry, Role, ToolCall};

#[derive(Clone, Debug, Default, Encode, Decode)]
pub(crate) struct Credentials {
    lines: BTreeSet<u64>,
    /// A result does not name the file, so its call is remembered until it comes.
    open_calls: BTreeSet<String>,
}

impl Credentials {
    pub fn absorb(&mut self, entry: &Entry) {
        let Some(message) = entry.message() else { return };
        let mut may_hold = match &message.role {
            Role::Shell(shell) => names_one(&shell.command),
            Role::ToolResult(result) => {
                self.open_calls.remove(&result.call_id)
                    || result.nested.iter().any(|it| touches_one(&it.call))
            }
            _ => false,
        };
        for call in message.calls().filter(|call| touches_one(call)) {
            self.open_calls.insert(call.id.clone());
            may_hold |= !matches!(Effect::of(call), Effect::Read { .. });
        }
        self.lines.extend(may_hold.then_some(entry.line));
    }

    pub fn may_be_in(&self, entry: &Entry) -> bool {
        self.lines.contains(&entry.line)
    }
}

fn touches_one(call: &ToolCall) -> bool {
    match Effect::of(call) {
        Effect::Run(command) => names_one(command),
        effect => effect.paths().into_iter().any(is_credential_file),
    }
}

fn names_one(command: &str) -> bool {
    command.split(|sign: char| sign.is_whitespace() || "\"'`<>|;&()=".contains(sign)).any(is_credential_file)
}
