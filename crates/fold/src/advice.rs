//! What a model said of tool results. It counts only once it is written to the session.

use pifold_session::Position;
use serde::{Deserialize, Serialize};

/// A model's word on one result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Advice {
    /// What to say in its place, once it is pruned.
    Recap {
        /// The result.
        position: Position,
        /// One to three lines.
        text: String,
    },
    /// Whether it must stay word for word.
    Score {
        /// The result.
        position: Position,
        /// The chance that it must, in thousandths.
        keep_permille: u64,
    },
}

/// The latest advice on one result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Advised {
    pub recap: Option<String>,
    pub score: Option<Score>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Score {
    pub keep_permille: u64,
    /// The end of the branch when it was written.
    pub given_at: Position,
}

impl Advice {
    /// The result that it is about.
    pub fn position(&self) -> Position {
        let (Self::Recap { position, .. } | Self::Score { position, .. }) = self;
        *position
    }
}

impl Advised {
    pub fn take(&mut self, advice: Advice, given_at: Position) {
        match advice {
            Advice::Recap { text, .. } => self.recap = Some(text),
            Advice::Score { keep_permille, .. } => self.score = Some(Score { keep_permille, given_at }),
        }
    }
}
