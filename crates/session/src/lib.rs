//! Pi's session format: lines to entries, the tree, and a branch.
//!
//! ```
//! use pifold_session::{Position, Session};
//!
//! let file = br#"{"type":"session","version":3,"id":"s1","cwd":"/app"}
//! {"type":"message","id":"a","parentId":null,"message":{"role":"user","content":"Fix the login"}}
//! "#;
//! let branch = Session::read(&file[..])?.last_branch();
//! let first = branch.at(Position::FIRST).and_then(|entry| entry.message()).unwrap();
//! assert_eq!(first.prose(), "Fix the login");
//! # Ok::<(), pifold_session::Error>(())
//! ```

mod branch;
mod charge;
mod detail;
mod entry;
mod error;
mod hash;
mod ids;
mod line;
mod loose;
mod message;
mod origin;
mod outline;
mod reader;
mod session;
mod system;
mod time;
mod tokens;
mod wire;

pub use branch::{Branch, Slot};
pub use charge::Charge;
pub use detail::{Cost, Detail};
pub use entry::{Body, Compaction, Entry, Header};
pub use error::{Error, Flaw, Warning};
pub use hash::{ContentHash, HashPrefix};
pub use ids::{EntryId, Position, SessionId};
pub use line::{LINE_LIMIT_BYTES, Line};
pub use loose::NESTING_LIMIT;
pub use message::{
    Block, Image, Message, NestedCall, Reply, Role, Shell, ToolCall, ToolResult, Usage, strings_in,
};
pub use outline::Outlined;
pub use reader::Reader;
pub use session::Session;
pub use system::{SystemChange, SystemPrompt};
pub use time::unix_secs;
pub use tokens::{Tokens, char_width, width};
