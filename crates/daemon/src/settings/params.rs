//! From the settings and the model to the whole numbers that the fold takes.

use pifold_fold::{Params, RECALL_TOOL};
use pifold_session::Tokens;

use super::Settings;
use crate::protocol::{Caller, Cost};

impl Settings {
    /// The parameters for a model with this window, of which Pi reserves `reserve` for the reply.
    pub fn params(&self, window: Tokens, reserve: Tokens) -> Params {
        let tuned = Params::cutting_at(window, reserve, self.cut_at.map(|share| share.0), self.cut_at_tokens);
        Params {
            summary_tokens: self.summary_tokens.unwrap_or(tuned.summary_tokens),
            keep_tokens: self.keep_tokens.unwrap_or(tuned.keep_tokens),
            auto_cut: self.override_default_compaction,
            prune: self.prune,
            prune_at_tokens: self.prune_at.map_or(tuned.prune_at_tokens, |share| tuned.room.percent(share.0)),
            prune_min_chars: self.prune_min_chars.unwrap_or(tuned.prune_min_chars),
            protect_tokens: self.protect_tokens.unwrap_or(tuned.protect_tokens),
            prune_after_turns: self.prune_after_turns.unwrap_or(tuned.prune_after_turns),
            payback_turns: self.payback_turns.unwrap_or(tuned.payback_turns),
            keep_at_permille: self.scorer.as_ref().map(|scorer| (scorer.keep_at * 1000.0).round() as u64),
            exclude_tools: self.exclude_tools.clone(),
            track_commands: self.track_commands.clone(),
            skip_custom_types: self.skip_custom_types.clone(),
            ..tuned
        }
    }

    /// The parameters for a session that is open in Pi.
    pub(crate) fn params_for(&self, caller: &Caller) -> Params {
        let window = caller.window.filter(|&window| window > Tokens(0)).unwrap_or(Params::USUAL_WINDOW);
        let mut params = self.params(window, caller.reserve.unwrap_or(Params::PI_RESERVE));
        params.auto_cut &= caller.auto_compact;
        params.can_recall = caller.tools.iter().any(|tool| tool == RECALL_TOOL);
        if let Some(Cost { input, cache_read, cache_write }) = caller.cost
            && input > 0.0
            && cache_read > 0.0
        {
            let permille = |price: f64| (price / input * 1000.0).round().min(100_000.0) as u64;
            // A provider that names no price for a write bills it as plain input.
            params.cache_write_permille = permille(cache_write.max(input));
            params.cache_read_permille = permille(cache_read);
        }
        params
    }

    /// Whether the caller's provider is left to Pi altogether.
    pub(crate) fn skips(&self, caller: &Caller) -> bool {
        self.skip_for_providers.iter().any(|provider| provider.eq_ignore_ascii_case(&caller.provider))
    }
}
