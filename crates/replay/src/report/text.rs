//! A message as a person reads it.

use pifold_session::{Block, Message, Role, ToolCall};
use serde_json::Value;

/// Every block of `message`, with a note in place of each image.
pub fn text(message: &Message) -> String {
    let command =
        if let Role::Shell(shell) = &message.role { Some(format!("$ {}", shell.command)) } else { None };
    let blocks = message.blocks.iter().map(|block| match block {
        Block::Text(text) => text.trim_end().to_owned(),
        Block::Thinking(text) => format!("(thinking) {}", text.trim_end()),
        Block::Image(image) => format!("({})", image.mime_type),
        Block::Call(call) => call_text(call),
    });
    command.into_iter().chain(blocks).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn call_text(call: &ToolCall) -> String {
    let mut text = format!("→ {}", call.name);
    for (key, value) in call.arguments.as_object().into_iter().flatten() {
        text += &match value {
            Value::String(lines) if lines.contains('\n') => {
                format!("\n  {key}:\n    {}", lines.replace('\n', "\n    "))
            }
            _ => format!("\n  {key}: {value}"),
        };
    }
    text
}
