//! Seeded choices, the same on every platform.

use fastrand::Rng;

#[derive(Clone)]
pub struct Words(Rng);

impl Words {
    pub fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    /// A number below `count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.u32(..count as u32) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// One of the words of `list`: the first more often than the last, as people choose.
    pub fn word(&mut self, list: &'static str) -> &'static str {
        let bound = self.below(list.split(' ').count()) + 1;
        list.split(' ').nth(self.below(bound)).unwrap_or(list)
    }

    pub fn hex(&mut self, digits: usize) -> String {
        (0..digits).map(|_| self.0.digit(16)).collect()
    }

    pub fn base64(&mut self, length: usize) -> String {
        (0..length).map(|_| self.0.alphanumeric()).collect()
    }
}

/// `template` with each `<key>` that `value` knows replaced.
pub fn fill(template: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let mut pieces = template.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('>').and_then(|(key, rest)| Some((value(key)?, rest))) {
            Some((value, rest)) => text.extend([&value, rest]),
            None => text.extend(["<", piece]),
        }
    }
    text
}

pub fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
