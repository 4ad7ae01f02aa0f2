//! The vocabulary of a generated project.

use fastrand::Rng;

const NOUNS: &str = "token session user request cache config route policy account invoice order queue worker \
    schema record cursor buffer socket header payload signature tenant webhook receipt ledger snapshot index \
    batch lease quota region shard replica backup upload thumbnail playlist comment profile avatar coupon \
    cart refund payout address locale currency timezone calendar reminder digest audit metric trace span \
    alert incident release artifact manifest bundle plugin theme layout widget cookie nonce grant scope role \
    permission invite team project board column label filter report export archive template draft revision";
const VERBS: &str = "load save parse render refresh rotate validate resolve build merge split retry cancel \
    schedule publish fetch encode decode verify sign expire revoke grant compute format normalize collect \
    flush drain acquire release register remove replace restore migrate compare select apply dispatch";
const ADJECTIVES: &str = "stale active pending default cached remote local shared signed expired empty \
    primary legacy partial nested hidden next previous total unique raw strict optional";

/// Picks words, the first of a list more often than the last, as people do.
#[derive(Clone)]
pub struct Words {
    rng: Rng,
    nouns: Vec<&'static str>,
    verbs: Vec<&'static str>,
    adjectives: Vec<&'static str>,
}

impl Words {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let [nouns, verbs, adjectives] = [NOUNS, VERBS, ADJECTIVES].map(|list| {
            let mut words: Vec<_> = list.split_whitespace().collect();
            for last in (1..words.len()).rev() {
                words.swap(last, rng.u32(..=last as u32) as usize);
            }
            words
        });
        Self { rng, nouns, verbs, adjectives }
    }

    /// A number below `count`, the same on every platform.
    pub fn below(&mut self, count: usize) -> usize {
        self.rng.u32(..count as u32) as usize
    }

    fn skewed(&mut self, count: usize) -> usize {
        let bound = self.below(count) + 1;
        self.below(bound)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn noun(&mut self) -> &'static str {
        let index = self.skewed(self.nouns.len());
        self.nouns[index]
    }

    pub fn verb(&mut self) -> &'static str {
        let index = self.skewed(self.verbs.len());
        self.verbs[index]
    }

    pub fn adjective(&mut self) -> &'static str {
        let index = self.skewed(self.adjectives.len());
        self.adjectives[index]
    }

    pub fn hex(&mut self, digits: usize) -> String {
        (0..digits).map(|_| self.rng.digit(16)).collect()
    }

    pub fn base64(&mut self, length: usize) -> String {
        (0..length).map(|_| self.rng.alphanumeric()).collect()
    }

    /// One of `templates`, with `{n}`, `{v}` and `{a}` replaced by a noun, a verb and an adjective.
    pub fn phrase(&mut self, templates: &[&str]) -> String {
        let template = templates[self.below(templates.len())];
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (word, rest) = match piece.split_once('}') {
                Some(("n", rest)) => (self.noun(), rest),
                Some(("v", rest)) => (self.verb(), rest),
                Some(("a", rest)) => (self.adjective(), rest),
                _ => ("{", piece),
            };
            text.extend([word, rest]);
        }
        text
    }
}

pub fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
