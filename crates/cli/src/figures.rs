//! Sizes and reasons, as a person reads them.

use pifold_fold::{Params, Rule, Why};
use pifold_session::Tokens;

use crate::terminal::one_line;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Such as `131,072`.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// `sizes` as at most `width` bars, each for the largest of those that it stands for.
pub fn sparkline(sizes: &[Tokens], tallest: Tokens, width: usize) -> String {
    let bar = |sizes: &[Tokens]| {
        let size = sizes.iter().copied().max().unwrap_or_default();
        let eighths = (size * BARS.len() as u64 / tallest.0.max(1)).0;
        BARS[(eighths as usize).min(BARS.len() - 1)]
    };
    sizes.chunks(sizes.len().div_ceil(width).max(1)).map(bar).collect()
}

/// The rule behind a decision, and the numbers that it was applied to.
pub fn reason(why: &Why, params: &Params) -> String {
    let [before, after, limit, rewritten] =
        [why.before, why.after, why.limit, why.rewritten].map(|tokens| grouped(tokens.0));
    // Records say "limit" for the threshold, and their words never change.
    let rule = match Rule::named(&why.rule) {
        Some(Rule::OverLimit) => "context over the threshold",
        _ => &why.rule,
    };
    let mut text = format!("{}: {before} → {after} tokens", one_line(rule, 80));
    if why.limit > Tokens(0) {
        text += &format!(", against a threshold of {limit}");
    }
    if why.rewritten > Tokens(0) {
        text += &format!("; rewrites {rewritten} in the cache");
        if let Some(turns) = turns_to_repay(why, params) {
            text += &format!(", repaid in {turns} turns (paybackTurns is {})", params.payback_turns);
        }
    }
    if why.scale_permille > 1000 {
        text += &format!("; the provider counts {:.2}× the estimate", why.scale_permille as f64 / 1000.0);
    }
    text
}

fn turns_to_repay(why: &Why, params: &Params) -> Option<u64> {
    // `rewritten` is an estimate, and the other sizes are in the provider's count.
    let rewritten = why.rewritten * why.scale_permille / 1000;
    let cost = rewritten * params.cache_write_permille.saturating_sub(params.cache_read_permille);
    let saving = (why.before - why.after) * params.cache_read_permille;
    (saving > Tokens(0)).then(|| cost.0.div_ceil(saving.0))
}

/// Such as `$1,204.50`. Less than a cent is not shown as nothing.
pub fn money(dollars: f64) -> String {
    let (sign, cents) = (if dollars < 0.0 { "-" } else { "" }, (dollars.abs() * 100.0).round() as u64);
    if cents == 0 && dollars != 0.0 {
        return format!("{sign}${:.4}", dollars.abs());
    }
    format!("{sign}${}.{:02}", grouped(cents / 100), cents % 100)
}

/// Such as `950`, `12k` or `1.4M`.
pub fn rounded(number: u64) -> String {
    let (mut size, mut unit) = (number as f64, "");
    for larger in ["k", "M", "B", "T"] {
        if size >= 999.5 {
            (size, unit) = (size / 1000.0, larger);
        }
    }
    if size < 9.95 && !unit.is_empty() { format!("{size:.1}{unit}") } else { format!("{size:.0}{unit}") }
}

/// A bar that fills this `share` of `columns`. Anything above nothing shows.
pub fn bar(share: f64, columns: usize) -> String {
    const ENDS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (share.clamp(0.0, 1.0) * columns as f64 * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + ENDS[eighths % 8]
}
