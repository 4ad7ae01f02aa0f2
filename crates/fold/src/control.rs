//! What the person has asked of pifold on a branch, and what models have advised.

use std::collections::BTreeMap;

use pifold_session::{Position, Tokens};
use serde::{Deserialize, Serialize};

use crate::advice::Advised;
use crate::{Advice, Params};

/// A `/fold` command. It is written to the session before it has any effect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "name", rename_all = "camelCase")]
pub enum Command {
    /// Cut now.
    Cut {
        /// How many prompts to keep.
        keep: Option<usize>,
    },
    /// Prune now, whatever it costs.
    Prune,
    /// Write the pruned results back.
    Reset,
    /// Prune and cut early again.
    On,
    /// Do neither.
    Off,
    /// Cut at another size.
    Threshold {
        /// Up to 100, a percentage of the room; above, a number of tokens. With none, the settings apply.
        value: Option<u64>,
    },
    /// Spare these tools' results, in place of those in the `excludeTools` setting.
    Tools {
        /// Their names.
        exclude: Vec<String>,
    },
}

/// The effect of the commands and the advice so far.
#[derive(Clone, Debug, Default)]
pub struct Control {
    /// Whether pruning and early cuts are switched off.
    pub is_off: bool,
    /// A cut, prune or reset that has not been decided on yet.
    pub request: Option<Command>,
    threshold: Option<u64>,
    exclude_tools: Option<Vec<String>>,
    advice: BTreeMap<Position, Advised>,
}

impl Control {
    pub(crate) fn obey(&mut self, command: Command) {
        match command {
            Command::On => self.is_off = false,
            Command::Off => self.is_off = true,
            Command::Threshold { value } => self.threshold = value,
            Command::Tools { exclude } => self.exclude_tools = Some(exclude),
            Command::Cut { .. } | Command::Prune | Command::Reset => self.request = Some(command),
        }
    }

    pub(crate) fn heed(&mut self, advice: Vec<Advice>, given_at: Position) {
        for each in advice {
            self.advice.entry(each.position()).or_default().take(each, given_at);
        }
    }

    pub(crate) fn advised(&self, position: Position) -> Option<&Advised> {
        self.advice.get(&position)
    }

    /// The results from `start` on that a model has recapped.
    pub(crate) fn recapped_from(&self, start: Position) -> impl Iterator<Item = Position> {
        self.advice.range(start..).filter(|(_, advised)| advised.recap.is_some()).map(|(&at, _)| at)
    }

    pub(crate) fn has_threshold(&self) -> bool {
        self.threshold.is_some()
    }

    /// The size at which the branch is cut: that of the last `/fold threshold`, or else of the settings.
    pub fn cut_at(&self, params: &Params) -> Tokens {
        let size = match self.threshold {
            None => params.cut_at_tokens,
            Some(percent @ ..=100) => params.room.percent(percent),
            Some(tokens) => Tokens(tokens).min(params.room),
        };
        size.min(params.ceiling())
    }

    /// The tools that are spared: those of the last `/fold tools`, or else of the settings.
    pub fn exclude_tools<'a>(&'a self, params: &'a Params) -> &'a [String] {
        self.exclude_tools.as_ref().unwrap_or(&params.exclude_tools)
    }
}
