//! The models that served a branch: as its notes describe them, or else as its replies show them to be.

use std::collections::HashMap;

use pifold_fold::{Model, Prices};
use pifold_session::{Branch, Cost, Detail, Entry, Reply, Tokens, Usage, unix_secs};

use crate::trace::reply;

/// Anthropic's two lifetimes of a cache.
const SHORT_CACHE_SECS: u64 = 300;
const LONG_CACHE_SECS: u64 = 3600;

/// The model of each request of a branch.
#[derive(Default)]
pub struct Models {
    models: HashMap<(String, String), Model>,
    input_dollars: HashMap<(String, String), f64>,
}

impl Models {
    pub fn of(branch: &Branch) -> Self {
        let mut evidence: HashMap<(String, String), Evidence> = HashMap::new();
        let mut last_use = None;
        for entry in branch.slots().iter().map(|slot| &*slot.entry) {
            if let Some(reply) = entry.message().and_then(reply).filter(|reply| !reply.failed) {
                let pause_secs =
                    unix_secs(&entry.timestamp).zip(last_use).map_or(0, |(now, last)| now - last);
                evidence.entry(key(reply)).or_default().add(entry, reply.usage, pause_secs);
                last_use = unix_secs(&entry.timestamp);
            } else if entry.detail() == Some(&Detail::CacheWarmed) {
                last_use = unix_secs(&entry.timestamp);
            }
        }
        let (mut models, mut input_dollars) = (HashMap::new(), HashMap::new());
        for (key, mut seen) in evidence {
            seen.rates.sort_by_key(|&(size, _)| size);
            if let Some(dollars) = seen.input_dollars() {
                input_dollars.insert(key.clone(), dollars);
            }
            let model = seen.model(Model::named(&key.0, &key.1));
            models.insert(key, model);
        }
        for model in branch.slots().iter().filter_map(|slot| Model::of(&slot.entry.body)) {
            models.insert((model.provider.clone(), model.id.clone()), model);
        }
        Self { models, input_dollars }
    }

    /// The model that wrote `reply`, unless it has only ever failed.
    pub fn behind(&self, reply: &Reply) -> Option<&Model> {
        self.models.get(&key(reply))
    }

    /// Its lowest price for a token of plain input, if any of its replies has a cost.
    pub fn input_dollars(&self, reply: &Reply) -> Option<f64> {
        self.input_dollars.get(&key(reply)).copied()
    }
}

/// The model that wrote the last reply on `branch`.
pub fn last_model(branch: &Branch) -> Option<Model> {
    let models = Models::of(branch);
    let mut replies = branch.slots().iter().rev().filter_map(|slot| reply(slot.entry.message()?));
    replies.find_map(|reply| models.behind(reply)).cloned()
}

fn key(reply: &Reply) -> (String, String) {
    (reply.provider.clone(), reply.model.clone())
}

/// What the replies of one model show of it.
#[derive(Default)]
struct Evidence {
    /// The size of each request that has a cost, with what a token of it cost.
    rates: Vec<(Tokens, Rates)>,
    has_cache: bool,
    /// The longest that its cache was unused, and still there.
    longest_pause_secs: i64,
}

/// Dollars a token, for each kind of input that a request had.
#[derive(Clone, Copy, Default)]
struct Rates {
    input: Option<f64>,
    read: Option<f64>,
    write: Option<f64>,
}

impl Evidence {
    fn add(&mut self, entry: &Entry, usage: Usage, pause_secs: i64) {
        let size = usage.total() - usage.output;
        if let Some(Detail::Cost(cost)) = entry.detail() {
            self.rates.push((size, Rates::of(cost, usage)));
        }
        self.has_cache |= usage.cache_read > Tokens(0);
        if usage.cache_read > size.percent(90) {
            self.longest_pause_secs = self.longest_pause_secs.max(pause_secs);
        }
    }

    /// That of the smallest request which has this kind of input.
    fn first(&self, rate: fn(&Rates) -> Option<f64>) -> Option<f64> {
        self.rates.iter().find_map(|(_, rates)| rate(rates))
    }

    fn input_dollars(&self) -> Option<f64> {
        let usual_write = Prices::USUAL.write_permille as f64 / 1000.0;
        self.first(|rates| rates.input).or(self.first(|rates| rates.write).map(|write| write / usual_write))
    }

    fn model(self, mut model: Model) -> Model {
        model.prices = self.prices();
        if model.is_claude() && self.has_cache {
            // A pause is measured to the end of a reply, so it may be some minutes too long.
            if self.longest_pause_secs > 3 * SHORT_CACHE_SECS as i64 {
                model.cache_secs = Some(LONG_CACHE_SECS);
            }
            if model.prices.is_empty() {
                model.prices.push(Prices::USUAL);
            }
        }
        model
    }

    /// The prices of the smallest requests, and those of any larger ones that cost half as much again.
    fn prices(&self) -> Vec<Prices> {
        let (write, read) = (self.first(|rates| rates.write), self.first(|rates| rates.read));
        let (Some(input), Some(lowest_read)) = (self.input_dollars(), read) else { return Vec::new() };
        let at = |above: Tokens, read: f64| {
            let permille = |price: f64| (price / input * 1000.0).round() as u64;
            Prices::new(above, permille(read), permille(write.unwrap_or(input) * read / lowest_read))
        };
        let mut prices = vec![at(Tokens(0), lowest_read)];
        // A faster service costs more too, but at any size. A tier holds for every request above some size.
        let is_dearer = |rates: &Rates| rates.read.is_none_or(|read| read >= 1.5 * lowest_read);
        let cheap = self.rates.iter().rposition(|(_, rates)| !is_dearer(rates)).unwrap_or_default();
        if let Some(read) = self.rates[cheap + 1..].iter().find_map(|(_, rates)| rates.read) {
            prices.push(at(self.rates[cheap].0, read));
        }
        prices
    }
}

impl Rates {
    fn of(cost: &Cost, usage: Usage) -> Self {
        let rate =
            |dollars: f64, Tokens(tokens)| (dollars > 0.0 && tokens > 0).then(|| dollars / tokens as f64);
        Self {
            input: rate(cost.input, usage.input),
            read: rate(cost.cache_read, usage.cache_read),
            write: rate(cost.cache_write, usage.cache_write),
        }
    }
}
