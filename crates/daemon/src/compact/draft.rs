//! An entry in the form that Pi's hooks take.

use pifold_session::{Block, Body, EntryId};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Draft {
    Custom { custom_type: String, data: Value },
    ContextEdit { target_id: EntryId, replacement: Value },
    Compaction { summary: String, first_kept_entry_id: Option<EntryId>, details: Value },
}

impl Draft {
    /// `body`, if it is of a kind that a decision writes.
    pub fn of(body: Body) -> Option<Self> {
        Some(match body {
            Body::Custom { custom_type, data } => Self::Custom { custom_type, data },
            Body::Edit { target, replacement } => {
                let texts = replacement?.into_iter().filter_map(|block| match block {
                    Block::Text(text) => Some(json!({ "type": "text", "text": text })),
                    _ => None,
                });
                Self::ContextEdit {
                    target_id: target,
                    replacement: json!({ "content": Vec::from_iter(texts) }),
                }
            }
            Body::Compaction(cut) => Self::Compaction {
                summary: cut.summary,
                first_kept_entry_id: cut.first_kept,
                details: cut.details,
            },
            _ => return None,
        })
    }
}
