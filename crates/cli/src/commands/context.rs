//! `pifold context`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use pifold_replay::Context;
use pifold_session::{Position, Role, Tokens};
use pifold_settings::Config;
use serde_json::json;

use super::Outcome;
use crate::entry::{block_as_json, print_content};
use crate::figures::grouped;
use crate::source::{Point, Source};
use crate::terminal::{self, DIM, HEADING, POINTER, WARN, counted, one_line};

const EXAMPLES: &str = "\
Examples:
  pifold context 019a                What the model will be sent next
  pifold context 019a --at 120       What it was sent when it wrote #120, or first saw it
  pifold context 019a --json | jq 'select(.pruned) | .number'";

/// Print the messages that the model is sent, with cuts and prunes applied
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file, or a stored session's id or name [default: this project's latest]
    session: Option<PathBuf>,
    /// The request in which the model wrote entry #N, or first saw it [default: the next request]
    #[arg(long, value_name = "N")]
    at: Option<Position>,
    /// Follow the branch that ends at this entry id [default: the file's last entry]
    #[arg(long, value_name = "ID")]
    leaf: Option<String>,
    /// Print JSON, a message a line
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let branch = Source::open_or_latest(config, self.session.as_deref())?
            .branch(&Point { leaf: self.leaf, at: None })?;
        if let Some(at) = self.at {
            ensure!(at < branch.end(), "there is no {at}: the branch has {} entries", branch.end().index());
        }
        let context = Context::of(&branch, self.at);
        if self.json { print_json(&context) } else { print(&context) }?;
        Ok(Outcome::Success)
    }
}

fn print_json(context: &Context) -> io::Result<()> {
    if let Some(cut) = &context.cut {
        terminal::json(&json!({
            "role": "summary",
            "cut": cut.number,
            "pending": cut.is_pending,
            "tokens": Tokens::of(&cut.summary),
            "text": cut.summary,
            "content": [{ "type": "text", "text": cut.summary }],
        }))?;
    }
    for sent in &context.messages {
        let message = &sent.message;
        terminal::json(&json!({
            "role": message.role.name(),
            "number": sent.position,
            "id": sent.entry,
            "tool": message.result().map(|result| &result.tool),
            "command": if let Role::Shell(shell) = &message.role { Some(&shell.command) } else { None },
            "pruned": sent.is_pruned,
            "edited": sent.is_edited,
            "tokens": message.tokens(),
            "text": message.prose(),
            "content": Vec::from_iter(message.blocks.iter().map(block_as_json)),
        }))?;
    }
    Ok(())
}

fn print(context: &Context) -> io::Result<()> {
    let mut out = terminal::out();
    if let Some(cut) = &context.cut {
        let pending = if cut.is_pending { " pending" } else { "" };
        write!(out, "{HEADING}summary{HEADING:#} {DIM}of {}{DIM:#}", cut.side().label)?;
        writeln!(out, "{WARN}{pending}{WARN:#}")?;
        terminal::summary(&cut.summary)?;
        writeln!(out)?;
    }
    for sent in &context.messages {
        let who = one_line(&sent.message.role.describe(), 80);
        let note = match (sent.is_pruned, sent.is_edited) {
            (true, _) => " pruned",
            (false, true) => " edited by Pi or an extension",
            (false, false) => "",
        };
        writeln!(out, "{POINTER}{}{POINTER:#} {HEADING}{who}{HEADING:#}{WARN}{note}{WARN:#}", sent.position)?;
        print_content(&mut out, &sent.message)?;
    }
    let request =
        context.answered_by.map_or("the next request".to_owned(), |at| format!("the request for {at}"));
    let messages = counted(context.messages.len() + usize::from(context.cut.is_some()), "message");
    let system = match context.system {
        Tokens(0) => ", without the system prompt and tools".to_owned(),
        Tokens(system) => format!(", of which the system prompt and tools are {}", grouped(system)),
    };
    terminal::notice(format_args!(
        "{request}: {messages}, about {} tokens{system}",
        grouped(context.tokens.0)
    ));
    Ok(())
}
