//! `fold_recall`, the agent's one tool.

use pifold_session::Position;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Error;
use crate::daemon::Daemon;
use crate::protocol::Caller;

/// A call of the tool.
#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    caller: Caller,
    /// As the model wrote them.
    arguments: Value,
}

/// Its result.
#[derive(Serialize)]
pub(crate) struct Answer {
    /// Pi's text and image blocks.
    content: Vec<Value>,
    /// One line for Pi's terminal.
    headline: String,
}

pub(crate) fn answer(daemon: &Daemon, Request { caller, arguments }: &Request) -> Result<Answer, Error> {
    let at: Position = arguments["entry"].to_string().trim_matches('"').parse().map_err(Error::Refused)?;
    let text = daemon.live.with(caller, |live| Some(live.fold.history().visible(at)?.prose().into_owned()))?;
    let text = text.ok_or_else(|| Error::refused(format_args!("this branch has no {at}")))?;
    Ok(Answer { content: vec![json!({ "type": "text", "text": text })], headline: at.to_string() })
}
