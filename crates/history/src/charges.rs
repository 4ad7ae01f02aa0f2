//! What one session was charged, on all of its branches, as Pi adds it up.

use bincode::{Decode, Encode};
use foldhash::{HashMap, HashSet};
use pifold_replay::{Saving, savings};
use pifold_session::{ContentHash, Entry, Session, Usage, unix_secs};

/// Pi has one name for these too.
const NO_MODEL: &str = "tools and summaries";

#[derive(Debug, Default, Encode, Decode)]
pub(crate) struct Charges {
    pub models: Vec<String>,
    pub all: Vec<Charge>,
}

#[derive(Debug, Encode, Decode)]
pub(crate) struct Charge {
    pub id: ChargeId,
    pub time_secs: i64,
    /// Which of the session's models.
    pub model: usize,
    /// Input, output, and what was read from the cache and written to it.
    pub tokens: [u64; 4],
    pub dollars: f64,
    /// An estimate of the tokens and the dollars that pifold took off it.
    pub saved: Option<(i64, f64)>,
}

/// The same in a session and in its forks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub(crate) struct ChargeId([u8; 8]);

impl Charges {
    pub fn of(session: &Session) -> Self {
        let saved = savings_by_line(session);
        let started = session.header().and_then(|header| unix_secs(&header.timestamp));
        let (mut charges, mut ids) = (Self::default(), HashSet::default());
        for entry in session.entries() {
            let Some(charge) = entry.charge() else { continue };
            let Usage { input, output, cache_read, cache_write } = charge.usage;
            let tokens = [input.0, output.0, cache_read.0, cache_write.0];
            let mut id = ChargeId::of(entry, tokens);
            // Pi counts an entry that stands twice in one file twice.
            while !ids.insert(id) {
                id = id.next();
            }
            let model = charges.number_of(&charge.provider, &charge.model);
            charges.all.push(Charge {
                id,
                time_secs: unix_secs(&entry.timestamp).or(started).unwrap_or_default(),
                model,
                tokens,
                dollars: charge.dollars,
                saved: saved.get(&entry.line).map(|saving| (saving.tokens, saving.dollars)),
            });
        }
        charges
    }

    fn number_of(&mut self, provider: &str, model: &str) -> usize {
        let name = match (provider, model) {
            ("", "") => NO_MODEL.to_owned(),
            ("", model) => model.to_owned(),
            (provider, model) => format!("{provider}/{model}"),
        };
        if let Some(number) = self.models.iter().position(|known| *known == name) {
            return number;
        }
        self.models.push(name);
        self.models.len() - 1
    }
}

impl ChargeId {
    fn of(entry: &Entry, tokens: [u64; 4]) -> Self {
        let hash = ContentHash::of(&[&entry.content_hash().0, tokens.map(u64::to_le_bytes).as_flattened()]);
        Self(std::array::from_fn(|byte| hash.0[byte]))
    }

    fn next(self) -> Self {
        Self(u64::from_le_bytes(self.0).wrapping_add(1).to_le_bytes())
    }
}

/// Only for the branch that Pi opens, since each estimate plays its branch through.
fn savings_by_line(session: &Session) -> HashMap<u64, Saving> {
    let branch = session.last_branch();
    savings(&branch).into_iter().filter_map(|saving| Some((branch.at(saving.reply)?.line, saving))).collect()
}
