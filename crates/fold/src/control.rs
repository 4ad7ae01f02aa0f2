//! What the person has asked of pifold on a branch.

use pifold_session::Tokens;
use serde::{Deserialize, Serialize};

/// A `/fold` command. It is written to the session before it has any effect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
        /// Up to 100, a percentage of the room; above, a number of tokens.
        value: u64,
    },
    /// Spare these tools' results, in place of those in the `excludeTools` setting.
    Tools {
        /// Their names.
        exclude: Vec<String>,
    },
}

/// The effect of the commands so far.
#[derive(Clone, Debug, Default)]
pub struct Control {
    /// Whether pruning and early cuts are switched off.
    pub is_off: bool,
    /// The value of the last `/fold threshold`.
    pub threshold: Option<u64>,
    /// The choice of the last `/fold tools`.
    pub exclude_tools: Option<Vec<String>>,
    /// A cut, prune or reset that has not been decided on yet.
    pub request: Option<Command>,
}

impl Control {
    pub(crate) fn obey(&mut self, command: Command) {
        match command {
            Command::On => self.is_off = false,
            Command::Off => self.is_off = true,
            Command::Threshold { value } => self.threshold = Some(value),
            Command::Tools { exclude } => self.exclude_tools = Some(exclude),
            Command::Cut { .. } | Command::Prune | Command::Reset => self.request = Some(command),
        }
    }

    /// The threshold, as a size.
    pub fn cut_at(&self, room: Tokens) -> Option<Tokens> {
        self.threshold.map(|value| if value <= 100 { room.percent(value) } else { Tokens(value).min(room) })
    }
}
