//! `pifold cut`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pifold_fold::{Fold, Params, Trigger};
use pifold_session::{Position, Tokens};
use pifold_settings::Config;
use serde_json::json;

use super::Outcome;
use crate::source::{Point, Source};
use crate::terminal;
use crate::tuning::{Tuned, tokens};

/// A smaller file is held whole, so that none of it is parsed twice.
const OUTLINED_FROM_BYTES: u64 = 16 << 20;

const EXAMPLES: &str = "\
Examples:
  pifold cut session.jsonl                          What a cut would say now
  pifold cut 019a --summary-tokens 2000 --keep-tokens 0
                                                    All of a stored session, in 2,000 tokens
  pifold cut 019a --at 120                          What a cut just after entry #120 would have said";

/// Print the summary that a cut of a session gives
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file, or a stored session's id or name [default: this project's latest]
    session: Option<PathBuf>,
    /// The summary's budget [default: follows the window]
    #[arg(long, value_name = "N", value_parser = tokens::<1>)]
    summary_tokens: Option<u64>,
    /// The size of the tail, which a cut keeps as it is; 0 summarises everything [default: follows the window]
    #[arg(long, value_name = "N", value_parser = tokens::<0>)]
    keep_tokens: Option<u64>,
    /// The model's context window [default: as the session records it, or else 131072]
    #[arg(long, value_name = "N", value_parser = tokens::<1000>)]
    window: Option<u64>,
    /// Words that steer what is kept, as after /compact
    #[arg(long, value_name = "WORDS")]
    focus: Option<String>,
    #[command(flatten)]
    point: Point,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let tuned = Tuned::as_set(config, self.window);
        let (source, mut fold) = match self.session.as_deref() {
            Some(path) if is_large_file(path) => fold_outlines(path, &self.point, &tuned.params(None))?,
            name => {
                let source = Source::open_or_latest(config, name)?;
                let fold = Fold::of(&source.branch(&self.point)?);
                (source, fold)
            }
        };
        let policy = tuned.policy(fold.history().branch());
        let usual = policy.params_for(fold.history());
        let params = Params {
            summary_tokens: self.summary_tokens.map_or(usual.summary_tokens, Tokens),
            keep_tokens: self.keep_tokens.map_or(usual.keep_tokens, Tokens),
            focus: self.focus.unwrap_or_default(),
            ..usual
        };
        let has_own_sizes = self.summary_tokens.is_some() || self.keep_tokens.is_some();
        let real = if has_own_sizes { None } else { real_cut(&mut fold, &params) };
        let (kept_from, summary) = real.unwrap_or_else(|| cut_to_size(&mut fold, &params));
        let end = fold.history().end();
        source.session.check_outlines().with_context(|| source.path.display().to_string())?;

        if self.json {
            terminal::json(&json!({
                "summary": summary,
                "tokens": Tokens::of(&summary),
                "entries": end.index(),
                "keptFrom": (kept_from < end).then_some(kept_from),
                "fold": pifold_fold::VERSION,
            }))?;
        } else if summary.is_empty() {
            terminal::notice("no summary: it would say nothing, or be no shorter than what it replaces");
        } else {
            terminal::summary(&summary)?;
        }
        // Freeing a large session entry by entry takes a fifth as long as reading it.
        std::mem::forget((source, fold));
        Ok(Outcome::Success)
    }
}

fn is_large_file(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() >= OUTLINED_FROM_BYTES)
}

/// The fold up to `point`, with little of the file's text in memory at a time.
fn fold_outlines(path: &Path, point: &Point, params: &Params) -> Result<(Source, Fold)> {
    // Only the end of a file tells its branch. But if it never forks, it can be folded while it is read.
    let mut along = (point.leaf.is_none() && point.at.is_none()).then(Fold::default);
    let mut last = None;
    let source = Source::outline(path, |batch| {
        for each in &batch {
            if each.entry.parent != last {
                along = None;
            }
            last = Some(each.entry.id.clone());
        }
        if let Some(fold) = &mut along {
            fold.push_outlines(batch, params);
        }
    })?;
    if source.session.reshapes() == 0
        && let Some(fold) = along
    {
        return Ok((source, fold));
    }
    let mut fold = Fold::default();
    source.branch(point)?.read_outlines(|batch| fold.push_outlines(batch, params));
    Ok((source, fold))
}

/// The cut that Pi would be given now: the one that is due, or else the one that `/compact` asks for.
fn real_cut(fold: &mut Fold, params: &Params) -> Option<(Position, String)> {
    let history = fold.history();
    let last = Position::FIRST.until(history.end()).rev().find_map(|at| history.visible(at))?;
    let hook = if last.result().is_some() { Trigger::Turn } else { Trigger::RunEnd };
    let params = Params { prune: false, ..params.clone() };
    [hook, Trigger::Manual].into_iter().find_map(|trigger| fold.preview_cut(&params, trigger))
}

/// A session that fits in the tail is summarised whole, since a summary is what was asked for.
fn cut_to_size(fold: &mut Fold, params: &Params) -> (Position, String) {
    let tail_start = fold.tail_start(params.keep_tokens);
    let kept_from = if tail_start > Position::FIRST { tail_start } else { fold.history().end() };
    (kept_from, fold.summary(kept_from, params))
}
