//! The size of the context, kept up to date entry by entry.

use pifold_session::{Position, Tokens};

/// Below this, a provider's count says more about its fixed overhead than about its tokenizer.
const CALIBRATE_FROM: Tokens = Tokens(2000);
const MAX_SCALE_PERMILLE: u64 = 4000;
/// The words that Pi puts around a summary.
pub(crate) const SUMMARY_WRAPPER: Tokens = Tokens(28);

/// What the next request holds. Sizes are estimates unless they say otherwise.
#[derive(Clone, Debug)]
pub struct Ledger {
    /// The first position that the latest cut kept.
    pub start: Position,
    /// The system prompt and the tools.
    pub system: Tokens,
    /// The latest cut's summary.
    pub summary: Tokens,
    /// The entries from `start` on, as they are sent.
    pub messages: Tokens,
    /// The provider's latest count since the latest cut, plus the entries that came after it. Pi limits the
    /// reply by this, whatever was pruned since.
    pub reported: Tokens,
    /// The provider's count, in thousandths of the estimate.
    pub scale_permille: u64,
    /// The size that the context would have if nothing had ever been cut or pruned, less the system's part.
    pub unfolded: Tokens,
    /// Whether no entry with content has followed the latest cut.
    pub(crate) is_just_cut: bool,
    /// The first position that the provider's latest count does not cover.
    uncounted_from: Position,
}

impl Default for Ledger {
    fn default() -> Self {
        let none = Tokens(0);
        Self {
            start: Position::FIRST,
            system: none,
            summary: none,
            messages: none,
            reported: none,
            scale_permille: 1000,
            unfolded: none,
            is_just_cut: false,
            uncounted_from: Position::FIRST,
        }
    }
}

impl Ledger {
    /// The whole context.
    pub fn estimate(&self) -> Tokens {
        self.system + self.summary + self.messages
    }

    /// The whole context, as the provider would count it.
    pub fn size(&self) -> Tokens {
        self.scaled(self.estimate())
    }

    /// How much less each request holds for the cuts and prunes so far.
    pub fn saved(&self) -> Tokens {
        self.scaled(self.unfolded - self.messages - self.summary)
    }

    pub(crate) fn scaled(&self, estimate: Tokens) -> Tokens {
        estimate * self.scale_permille / 1000
    }

    /// The estimate that the provider would count as `counted`.
    pub(crate) fn unscaled(&self, counted: Tokens) -> Tokens {
        counted * 1000 / self.scale_permille
    }

    pub(crate) fn add(&mut self, tokens: Tokens) {
        self.is_just_cut = false;
        self.messages += tokens;
        self.unfolded += tokens;
        self.reported += tokens;
    }

    pub(crate) fn resize(&mut self, position: Position, before: Tokens, after: Tokens) {
        if position >= self.start {
            self.messages = self.messages + after - before;
        }
        if position >= self.uncounted_from {
            self.reported = self.reported + after - before;
        }
    }

    /// Takes in the provider's count of the context up to `reply`. The estimate is only ever raised.
    pub(crate) fn calibrate(&mut self, counted: Tokens, reply: Position) {
        (self.reported, self.uncounted_from) = (counted, reply.next());
        if self.estimate() >= CALIBRATE_FROM {
            self.scale_permille = ((counted * 1000).0 / self.estimate().0).clamp(1000, MAX_SCALE_PERMILLE);
        }
    }

    pub(crate) fn cut(&mut self, start: Position, summary: &str, kept: Tokens) {
        (self.start, self.uncounted_from) = (start, start);
        self.summary = Tokens::of(summary) + SUMMARY_WRAPPER;
        self.is_just_cut = true;
        self.messages = kept;
        self.reported = self.estimate();
    }
}
