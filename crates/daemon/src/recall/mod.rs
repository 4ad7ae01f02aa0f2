//! `fold_recall`, the agent's one tool. It shows only what the model was allowed to see.

mod answer;
mod arguments;
mod files;
mod hits;
mod index;
mod others;
mod page;
mod pointer;
mod read;
mod save;
mod seen;
mod view;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::answer::Answer;
use self::arguments::Arguments;
pub(crate) use self::index::SessionIndex;
use crate::daemon::Daemon;
use crate::protocol::Caller;
use crate::{Error, search};

/// A call of the tool.
#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    caller: Caller,
    /// As the model wrote them.
    arguments: Value,
}

pub(crate) fn answer(daemon: &Daemon, Request { caller, arguments }: &Request) -> Result<Answer, Error> {
    search::healing(daemon, || {
        let mut arguments = Arguments::of(arguments);
        let mut answer = dispatch(daemon, caller, &mut arguments)?;
        answer.notes.extend(arguments.unused());
        Ok(answer.sealed())
    })
}

fn dispatch(daemon: &Daemon, caller: &Caller, arguments: &mut Arguments) -> Result<Answer, Error> {
    let (file, pointers) = (arguments.text("file"), arguments.pointers()?);
    if file.is_none() && pointers.is_empty() {
        return match arguments.query() {
            Some(query) => hits::search(daemon, caller, &query, arguments),
            None if arguments.flag("files") => files::list(daemon, caller, arguments.paging()?),
            None => Err(Error::refused(format_args!(
                "give `query` to search, `entry` to read (such as 12, 12-20 or @3fa9c01b2d), `file`, or `files`. {}",
                arguments.unused().unwrap_or_default()
            ))),
        };
    }
    match (file, arguments.text("saveTo")) {
        (Some(file), Some(target)) => {
            save::file(caller, &files::known(daemon, caller, &file, &pointers)?, &target)
        }
        (Some(file), None) => files::known(daemon, caller, &file, &pointers)?.show(arguments.paging()?),
        (None, Some(target)) => save::entry(caller, &read::resolve(daemon, caller, &pointers)?, &target),
        (None, None) => read::show(&read::resolve(daemon, caller, &pointers)?, arguments.paging()?),
    }
}
