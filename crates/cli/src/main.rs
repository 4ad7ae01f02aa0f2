//! The `pifold` program: the only code that prints, or reads the environment.

mod allocator;
mod commands;
mod entry;
mod extension;
mod figures;
mod filters;
mod gather;
mod help;
mod moment;
mod naming;
mod pager;
mod progress;
mod source;
mod surroundings;
mod terminal;
mod tuning;
mod wrapping;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::commands::{Command, Outcome};

const AFTER_HELP: &str = "\
Examples:
  pifold demo                     See what pifold does, on a generated session
  pifold setup                    Add pifold to Pi
  pifold search token refresh     Search every session
  pifold browse                   Look through your sessions, and resume one
  pifold why src/app.ts:42        See which prompt led to a line

SESSION is a file's path, a session's id or its start, or a name. By default it is this project's latest.
Exit status: 0 is success, 1 a finding (damage, a difference, no hit), 2 a failure.";

/// Instant, repeatable compaction and search for the Pi coding agent
#[derive(Parser)]
#[command(name = "pifold", version, after_help = AFTER_HELP, max_term_width = 110)]
struct Cli {
    /// The store's folder [default: pifold/ in Pi's agent folder]
    #[arg(long, global = true, env = "PIFOLD_STORE", value_name = "FOLDER", help_heading = "Global options")]
    store: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let typed = help::with_commands_by_task(Cli::command()).get_matches();
    let Cli { store, command } = Cli::from_arg_matches(&typed).unwrap_or_else(|error| error.exit());
    surroundings::allow_many_open_files();
    match surroundings::config(store).and_then(|config| command.run(config)) {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::Finding) => ExitCode::from(1),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::notice(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

/// Whether the reader of our output has had enough, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(pifold_store::Error::Output(cause)) => Some(cause),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}
