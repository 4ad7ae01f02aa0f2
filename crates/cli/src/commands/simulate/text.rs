//! A simulation, as a person reads it.

use std::io::{self, Write};

use pifold_fold::Params;
use pifold_replay::{Kind, Losses, Totals, Trace};

use super::comparison::Comparison;
use crate::figures::{grouped, money, reason, sparkline};
use crate::terminal::{self, BAD, DIM, GOOD, HEADING, POINTER, counted, inert};

const PLOT_CHARS: usize = 64;

const NOTES: &str = "\
Names unseen: how often a tool call used an earlier name (a file, a symbol, a hash) that was no longer in
the context. The agent would have had to look it up.
Rereads: how often an edit quoted earlier lines of a file, most of which were no longer in the context.
The agent would have had to read the file again.

This is an estimate. The conversation is held fixed, so it cannot see the extra turns that a lost detail costs.
The bill is for input alone, in tokens of plain input, at the model's cache prices and rules.
Where no prices are known, a read from the cache is 0.1 and a write 1.25.";

const UNKNOWN: &str = "Pi alone would have had a model write a summary, so what it loses is unknown.";

/// A row's name, and how many were lost of how many.
type LossRow = (&'static str, fn(Losses) -> (usize, usize));
const LOSS_ROWS: [LossRow; 2] = [
    ("names unseen", |losses| (losses.names_unseen, losses.names_used)),
    ("rereads", |losses| (losses.rereads, losses.quoting_edits)),
];

pub fn plots(labels: [&str; 2], traces: [&Trace; 2], params: &Params) -> io::Result<()> {
    let mut out = terminal::out();
    let [window, cut_at] = [params.window, params.cut_at_tokens].map(|tokens| grouped(tokens.0));
    writeln!(
        out,
        "{HEADING}Context over the turns{HEADING:#} {DIM}(window {window}, threshold {cut_at}){DIM:#}"
    )?;
    let sizes = traces.map(Trace::sizes);
    let tallest = sizes.iter().flatten().copied().max().unwrap_or_default();
    for ((name, style), sizes) in labels.into_iter().zip([DIM, POINTER]).zip(sizes) {
        writeln!(out, "{name:10} {style}{}{style:#}", sparkline(&sizes, tallest, PLOT_CHARS))?;
    }
    Ok(())
}

pub fn decisions(trace: &Trace, params: &Params) -> io::Result<()> {
    let mut out = terminal::out();
    for event in trace.events() {
        let Some(why) = &event.why else { continue };
        let what = if event.kind == Kind::Cut { "cut" } else { "prune" };
        let reason = reason(why, params);
        writeln!(out, "  {what:5} after {POINTER}#{:<5}{POINTER:#} {}", event.after, inert(&reason))?;
    }
    Ok(())
}

pub fn list_heading() -> io::Result<()> {
    writeln!(
        terminal::out(),
        "{HEADING} bill  names unseen  rereads  sessions that pifold would change{HEADING:#}"
    )
}

pub fn list_line(comparison: &Comparison, path: &str) -> io::Result<()> {
    let simulated = comparison.simulated;
    let bill = change(comparison.baseline().totals.billed.0, simulated.totals.billed.0);
    let [names, rereads] = LOSS_ROWS.map(|(_, counts)| share(simulated.losses.map(counts)));
    writeln!(terminal::out(), "{bill}  {names:>12}  {rereads:>7}  {}", inert(path))
}

/// The table of all the `sessions` together, and what it means.
pub fn totals(title: &str, sessions: &[Comparison]) -> io::Result<()> {
    /// A row's name, its figure, and whether less of it is better.
    type Row = (&'static str, fn(Totals) -> u64, bool);
    const ROWS: [Row; 7] = [
        ("requests", |totals| totals.requests as u64, false),
        ("cuts", |totals| totals.cuts as u64, false),
        ("prunes", |totals| totals.prunes as u64, false),
        ("results pruned or clipped", |totals| totals.edits as u64, false),
        ("mean request", |totals| totals.mean_request.0, true),
        ("largest request", |totals| totals.largest_request.0, true),
        ("estimated bill", |totals| totals.billed.0, true),
    ];
    let sum = Comparison::sum(sessions);
    let (sides, [left, right]) = ([sum.baseline(), sum.simulated], sum.labels());
    writeln!(terminal::out(), "\n{HEADING}{title:25}{left:>14}{right:>14}{HEADING:#}")?;
    for (name, figure, is_cost) in ROWS {
        let [old, new] = sides.map(|side| figure(side.totals));
        row(name, [old, new].map(grouped), &if is_cost { change(old, new) } else { String::new() })?;
    }
    if let [Some(old), Some(new)] = sides.map(|side| side.dollars) {
        let mut remark = difference(old, new);
        let priced = sessions.iter().filter(|each| each.simulated.dollars.is_some()).count();
        if priced < sessions.len() {
            remark += &format!(", in the {} with prices", counted(priced, "session"));
        }
        row("estimated bill in dollars", [old, new].map(money), &remark)?;
    }
    for (name, counts) in LOSS_ROWS {
        let counts = sides.map(|side| side.losses.map(counts));
        let [lost, of] = <[usize; 2]>::from(counts[1].unwrap_or_default()).map(|count| grouped(count as u64));
        row(name, counts.map(share), &format!("{DIM}{lost} of {of}{DIM:#}"))?;
    }

    let mut out = terminal::out();
    if sides[0].losses.is_none() {
        writeln!(out, "\n{DIM}{UNKNOWN}{DIM:#}")?;
    }
    writeln!(out, "\n{DIM}{NOTES}{DIM:#}")
}

fn row(name: &str, [old, new]: [String; 2], remark: &str) -> io::Result<()> {
    let line = format!("{name:25}{old:>14}{new:>14}  {remark}");
    writeln!(terminal::out(), "{}", line.trim_end())
}

fn change(old: u64, new: u64) -> String {
    let style = if new <= old { GOOD } else { BAD };
    format!("{style}{:>+4.0}%{style:#}", (new as f64 - old as f64) * 100.0 / old.max(1) as f64)
}

fn difference(old_dollars: f64, new_dollars: f64) -> String {
    match old_dollars - new_dollars {
        saved @ 0.0.. => format!("{GOOD}{} less{GOOD:#}", money(saved)),
        lost => format!("{BAD}{} more{BAD:#}", money(-lost)),
    }
}

/// Such as `0.04%` or `2.7%`. Only none at all is shown as nothing.
fn share(counts: Option<(usize, usize)>) -> String {
    match counts {
        None => "unknown".to_owned(),
        Some((0, _)) => "0%".to_owned(),
        Some((lost, of)) => match lost as f64 * 100.0 / of as f64 {
            percent @ 1.0.. => format!("{percent:.1}%"),
            percent => format!("{:.2}%", percent.max(0.01)),
        },
    }
}
