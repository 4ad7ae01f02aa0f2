//! `pifold stats`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use pifold_daemon::Client;
use pifold_history::{Row, Spending, Stats, Sum};
use pifold_settings::Config;
use unicode_width::UnicodeWidthStr;

use super::Outcome;
use crate::figures::{bar, grouped, money, rounded};
use crate::filters::{Filters, Scope};
use crate::progress::Reading;
use crate::source::Source;
use crate::terminal::{self, DIM, GOOD, HEADING, POINTER, counted, one_line};
use crate::wrapping::{filled, padded};

const MOST_ROWS: usize = 12;
const LONGEST_NAME_CHARS: usize = 36;
const LONGEST_BAR_CHARS: usize = 40;
const COST_CHARS: usize = 11;
/// The tokens, and the gaps before the name, the cost and the tokens.
const FIXED_CHARS: usize = 7 + 3 * 2;
/// In a narrower terminal, the names need the room.
const BARS_FROM_COLUMNS: usize = 60;

const EXAMPLES: &str = "\
Examples:
  pifold stats                          All that is stored
  pifold stats --project . --since 4w   This project, lately
  pifold stats 019a                     One session, as Pi's /session counts it
  pifold stats --json | jq .total.dollars";

/// Add up the money and tokens that the sessions record
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Only this session: a file, or a stored session's id or name
    #[arg(conflicts_with = "project")]
    session: Option<PathBuf>,
    /// List every project, model and week, not only the first dozen
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let Scope { project, since_secs, before_secs } = self.filters.scope()?;
        // The daemon may have been started in another.
        let time_zone = jiff::tz::TimeZone::system().iana_name().map(str::to_owned);
        let stats = Stats { project, since_secs, before_secs, time_zone };
        let mut spending = match &self.session {
            Some(name) => stats.of_session(&Source::open(config, name)?.session),
            None => {
                let mut reading = Reading::default();
                Client::connect(config)?.stats(stats, |bytes| reading.left(bytes))?
            }
        };
        let notes = std::mem::take(&mut spending.notes);
        if self.json {
            terminal::json(&spending)?;
        } else if spending.total.requests == 0 {
            terminal::notice(
                "no stored session there records any tokens or cost; `pifold sessions` lists them",
            );
        } else {
            print_total(&spending)?;
            print_tables(spending, if self.all { usize::MAX } else { MOST_ROWS })?;
        }
        terminal::notices(notes);
        Ok(Outcome::Success)
    }
}

fn print_total(Spending { sessions, total, .. }: &Spending) -> io::Result<()> {
    let [input, output, read, written] =
        [total.input, total.output, total.cache_read, total.cache_write].map(rounded);
    let requests =
        format!("{} request{}", grouped(total.requests), if total.requests == 1 { "" } else { "s" });
    say(&format!(
        "{HEADING}{}{HEADING:#} for {requests} in {}",
        money(total.dollars),
        counted(*sessions, "session")
    ))?;
    let tokens = rounded(total.tokens());
    say(&format!(
        "{HEADING}{tokens}{HEADING:#} tokens: {input} in, {output} out, {read} cache read, {written} cache write"
    ))?;
    if total.unpriced_requests > 0 {
        let count = grouped(total.unpriced_requests);
        say(&format!(
            "{DIM}No cost is recorded for {count} of the requests, so only their tokens count.{DIM:#}"
        ))?;
    }
    let (dollars, tokens) = (total.estimated_saved_dollars, total.estimated_saved_tokens);
    if tokens != 0 || dollars != 0.0 {
        let tokens = format!(
            "{} {} tokens",
            rounded(tokens.unsigned_abs()),
            if tokens < 0 { "more" } else { "fewer" }
        );
        let outcome = match dollars {
            0.0 => format!("sent {tokens}"),
            0.0.. => format!("saved {GOOD}{}{GOOD:#}, and sent {tokens}", money(dollars)),
            _ => format!("cost {} more, and sent {tokens}", money(-dollars)),
        };
        say(&format!("{HEADING}Estimate:{HEADING:#} pifold {outcome} than Pi alone"))?;
    }
    Ok(())
}

fn say(sentence: &str) -> io::Result<()> {
    let rows = filled(sentence, terminal::columns().unwrap_or(usize::MAX));
    writeln!(terminal::out(), "{}", rows.join("\n"))
}

fn print_tables(
    Spending { total, mut projects, mut models, mut weeks, .. }: Spending,
    most: usize,
) -> io::Result<()> {
    merge_rest(&mut projects, most, "more");
    merge_rest(&mut models, most, "more");
    weeks.reverse();
    merge_rest(&mut weeks, most, "earlier");
    weeks.reverse();
    let tables = [("Project", projects), ("Model", models), ("Week of", weeks)];

    let columns = terminal::columns().unwrap_or(100);
    let all_rows = || tables.iter().flat_map(|(_, rows)| rows);
    let has_bars = columns >= BARS_FROM_COLUMNS;
    let longest_cost = all_rows().map(|row| money(row.sum.dollars).len()).max().unwrap_or(0);
    let cost_chars = if has_bars { COST_CHARS.max(longest_cost) } else { longest_cost };
    let room = columns.saturating_sub(cost_chars + FIXED_CHARS);
    let longest = all_rows().map(|row| row.name.width()).max().unwrap_or(0);
    let name_chars = longest.min(LONGEST_NAME_CHARS).min(if has_bars { columns / 3 } else { room }).max(10);
    let bar_chars = room.saturating_sub(name_chars + 2).min(LONGEST_BAR_CHARS);
    // Local models and subscriptions may record no cost at all.
    let size = |sum: &Sum| if total.dollars > 0.0 { sum.dollars } else { sum.tokens() as f64 };
    let mut out = terminal::out();
    for (heading, rows) in tables {
        writeln!(
            out,
            "\n{HEADING}{heading:name_chars$}    {:>cost_chars$}  {:>7}{HEADING:#}",
            "cost", "tokens"
        )?;
        let largest = rows.iter().map(|row| size(&row.sum)).fold(0.0, f64::max);
        for Row { name, sum, .. } in &rows {
            let name = padded(&one_line(name, usize::MAX), name_chars);
            write!(out, "  {name}  {:>cost_chars$}  {:>7}", money(sum.dollars), rounded(sum.tokens()))?;
            if has_bars {
                write!(out, "  {POINTER}{}{POINTER:#}", bar(size(sum) / largest, bar_chars))?;
            }
            writeln!(out)?;
        }
    }
    Ok(())
}

/// Makes one row of those after the first `most`, so that the table still adds up.
fn merge_rest(rows: &mut Vec<Row>, most: usize, which: &str) {
    if rows.len().saturating_sub(most) > 1 {
        let (name, mut sum) = (format!("{} {which}", rows.len() - most), Sum::default());
        for row in rows.drain(most..) {
            sum.add(&row.sum);
        }
        rows.push(Row { name, folder: None, sum });
    }
}
