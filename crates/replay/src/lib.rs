//! What the model saw, why, and what it would have seen otherwise. Nothing here does I/O.
//!
//! ```
//! use pifold_fold::Params;
//! use pifold_replay::{Trace, simulate};
//! use pifold_session::{Session, Tokens};
//!
//! let file = pifold_generate::Recipe::new(7).entries(300).text();
//! let recorded = Session::read(file.as_bytes())?.last_branch();
//! let simulated = simulate(&recorded, &Params::new(Tokens(32_768), Params::PI_RESERVE));
//! let (before, after) = (Trace::of(&recorded).totals(), Trace::of(&simulated).totals());
//! assert!(after.cuts > 0 && after.largest_request < before.largest_request);
//! # Ok::<(), pifold_session::Error>(())
//! ```

mod context;
mod cut;
mod diff;
mod finding;
mod losses;
mod models;
mod money;
mod other_model;
mod receipt;
mod recorded;
mod replay;
mod report;
mod simulate;
mod trace;
mod tree;

pub use context::{Context, Sent};
pub use cut::{Cut, last_cut_diff};
pub use diff::{Diff, Side, Tone};
pub use finding::{Altered, Finding, Verdict};
pub use losses::Losses;
pub use models::last_model;
pub use money::{Saving, Tariff, savings};
pub use other_model::{answered_by, text_only};
pub use receipt::Receipt;
pub use recorded::{Kind, last_params};
pub use replay::{receipts, replay, replay_with_receipts};
pub use report::{report, report_under};
pub use simulate::{simulate, simulate_pi_alone, simulate_under};
pub use trace::{Event, Totals, Trace};
