//! `pifold search`

mod print;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use pifold_daemon::Client;
use pifold_index::{Find, Findings};
use pifold_settings::Config;

use super::Outcome;
use crate::filters::{Filters, Scope};
use crate::{naming, source, terminal};

const HITS_PER_SESSION: usize = 3;
const ROLES: [&str; 5] = ["user", "assistant", "tool", "shell", "extension"];

const EXAMPLES: &str = "\
Examples:
  pifold search token refresh              The best matches, in every session
  pifold search '\"connection reset\"'       An exact phrase
  pifold search --project . --since 2w --role user migration
  pifold search --tool bash --regex 'exited with code [1-9]'
  pifold search --json flaky | jq -r .path";

/// Search every session
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Words to search for. Put an exact phrase in double quotes
    #[arg(allow_hyphen_values = true)]
    query: String,
    // Apart from the first, since an argument that takes many values and hyphens would swallow later options.
    #[arg(hide = true)]
    more: Vec<String>,
    /// Search by keyword alone, not by meaning too
    #[arg(long)]
    keyword: bool,
    /// Take QUERY as a regular expression that ignores case, and read the sessions through, newest first
    #[arg(long)]
    regex: bool,
    /// Also print the hits that only repeat a better one
    #[arg(long)]
    repeats: bool,
    /// Print at most this many hits
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = RangedU64ValueParser::<usize>::new().range(1..=100_000))]
    limit: usize,
    /// Only this session: its file, its id or the start of that, or its name
    #[arg(long, help_heading = "Filters")]
    session: Option<String>,
    /// Only entries of these roles
    #[arg(long, value_delimiter = ',', value_parser = ROLES, help_heading = "Filters")]
    role: Vec<String>,
    /// Only calls and results of these tools
    #[arg(long, value_delimiter = ',', help_heading = "Filters")]
    tool: Vec<String>,
    /// Print JSON, a hit a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let Scope { project, since_secs, before_secs } = self.filters.scope()?;
        if self.query.starts_with('-') && !std::env::args_os().any(|argument| argument == "--") {
            let word = &self.query;
            terminal::notice(format_args!("{word} is no option, so it is searched for; see --help"));
        }
        let find = Find {
            query: [vec![self.query], self.more].concat().join(" "),
            is_regex: self.regex,
            is_keyword: self.keyword,
            has_repeats: self.repeats,
            limit: self.limit,
            // A script gets the ranking as it is.
            per_session: if io::stdout().is_terminal() && !self.json { Some(HITS_PER_SESSION) } else { None },
            is_unfinished: false,
            project,
            session: self.session.map(|name| which_session(config, name)).transpose()?,
            roles: self.role,
            tools: self.tool,
            since_secs,
            before_secs,
        };
        let Findings { hits, notes } = Client::connect(config)?.find(find)?;
        if self.json {
            terminal::json_lines(&hits)?;
        } else {
            print::hits(config, &hits)?;
        }
        terminal::notices(&notes);
        if hits.is_empty() {
            terminal::notice("no hit");
            return Ok(Outcome::Finding);
        }
        Ok(Outcome::Success)
    }
}

/// As [`Find::session`]. A name becomes its session's id.
fn which_session(config: &Config, typed: String) -> Result<(String, PathBuf)> {
    let path = source::resolved(typed.as_ref())?;
    let sessions = Client::connect(config)?.sessions()?;
    let is_known = sessions.iter().any(|listed| listed.session.starts_with(&typed) || listed.path == path);
    let named = if is_known { None } else { naming::named(config, &typed)? };
    Ok(named.map_or((typed, path), |named| (named.session, named.path.into())))
}
