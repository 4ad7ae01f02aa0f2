//! `pifold sessions`

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
use pifold_daemon::Client;
use pifold_index::Listed;
use pifold_settings::Config;

use super::Outcome;
use crate::filters::Filters;
use crate::naming::title;
use crate::terminal::{self, DIM, HEADING, POINTER, WARN, one_line};
use crate::wrapping::{clipped, padded};

/// Pi's ids start with the time, so shorter prefixes would soon clash with a new session's.
const SHORTEST_ID_CHARS: usize = 13;

/// The time, the size, the project, and the gaps between the columns.
const FIXED_CHARS: usize = 16 + 8 + 14 + 4 * 2;
/// With less room than this for its title, a session takes two rows.
const SHORTEST_TITLE_CHARS: usize = 12;

const EXAMPLES: &str = "\
Examples:
  pifold sessions | head
  pifold sessions --project . --since 1w
  pifold sessions --json | jq -r 'select(.deleted) | .session'";

/// List the stored sessions, newest first
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON, a session a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let (scope, client) = (self.filters.scope()?, Client::connect(config)?);
        let mut sessions = client.sessions()?;
        // An id must tell its session from those that are not listed too.
        let (id_chars, has_any) = (distinguishing_chars(&sessions), !sessions.is_empty());
        if let Some(project) = &scope.project {
            sessions = client.sessions_of(project.clone())?;
            let project = project.display();
            ensure!(
                !sessions.is_empty(),
                "no stored session is of the project {project}; `pifold sessions` lists them"
            );
        }
        sessions.retain(|listed| scope.overlaps(&listed.started, &listed.updated));
        if !has_any {
            terminal::notice("no session is stored yet; `pifold index` stores Pi's");
        } else if sessions.is_empty() {
            terminal::notice("no session was at work in that time");
        }
        if self.json {
            terminal::json_lines(&sessions)?;
            return Ok(Outcome::Success);
        }
        match terminal::columns() {
            Some(columns) if columns < id_chars + FIXED_CHARS + SHORTEST_TITLE_CHARS => {
                print_narrow(&sessions, id_chars, columns)?;
            }
            columns => print_table(&sessions, id_chars, columns.unwrap_or(120))?,
        }
        Ok(Outcome::Success)
    }
}

fn print_table(sessions: &[Listed], id_chars: usize, columns: usize) -> io::Result<()> {
    let title_chars = columns.saturating_sub(id_chars + FIXED_CHARS).max(SHORTEST_TITLE_CHARS);
    let mut out = terminal::out();
    if io::stdout().is_terminal() && !sessions.is_empty() {
        let [id, time, size, project] = ["SESSION", "LAST ENTRY", "SIZE", "PROJECT"];
        let title = clipped("NAME OR FIRST PROMPT", title_chars);
        writeln!(out, "{HEADING}{id:id_chars$}  {time:16}  {size:>8}  {project:14}  {title}{HEADING:#}")?;
    }
    for listed in sessions {
        writeln!(
            out,
            "{POINTER}{:id_chars$}{POINTER:#}  {DIM}{}  {:>8}{DIM:#}  {}  {}",
            short_id(listed, id_chars),
            terminal::local_time(&listed.updated),
            terminal::size(listed.bytes).to_string(),
            padded(&one_line(&listed.project_name, usize::MAX), 14),
            marked_title(listed, title_chars),
        )?;
    }
    Ok(())
}

fn print_narrow(sessions: &[Listed], id_chars: usize, columns: usize) -> io::Result<()> {
    let mut out = terminal::out();
    for listed in sessions {
        let (time, project) =
            (terminal::local_time(&listed.updated), one_line(&listed.project_name, usize::MAX));
        let particulars = clipped(&format!("  {time}  {project}"), columns.saturating_sub(id_chars));
        writeln!(
            out,
            "{POINTER}{:id_chars$}{POINTER:#}{DIM}{particulars}{DIM:#}",
            short_id(listed, id_chars)
        )?;
        writeln!(out, "  {}", marked_title(listed, columns.saturating_sub(2)))?;
    }
    Ok(())
}

fn short_id(listed: &Listed, chars: usize) -> String {
    one_line(&String::from_iter(listed.session.chars().take(chars)), chars)
}

fn marked_title(listed: &Listed, columns: usize) -> String {
    let title = one_line(title(&listed.name, &listed.first_prompt), usize::MAX);
    let mark = match (&listed.machine, listed.deleted) {
        (None, false) => String::new(),
        (None, true) => "(deleted) ".to_owned(),
        (Some(machine), false) => format!("({}) ", one_line(machine, 16)),
        (Some(machine), true) => format!("({}, deleted) ", one_line(machine, 16)),
    };
    format!("{WARN}{mark}{WARN:#}{}", clipped(&title, columns.saturating_sub(mark.len()).max(2)))
}

/// How much of the ids must be shown for each to name one session.
fn distinguishing_chars(sessions: &[Listed]) -> usize {
    let mut ids: Vec<&str> = sessions.iter().map(|listed| listed.session.as_str()).collect();
    ids.sort_unstable();
    ids.dedup();
    let shared = |[a, b]: &[&str; 2]| a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    ids.array_windows().map(|pair| shared(pair) + 1).fold(SHORTEST_ID_CHARS, usize::max)
}
