//! The terms that one word stands for.

use foldhash::HashMap;
use tantivy::tokenizer::{Language, RawTokenizer, Stemmer, TextAnalyzer};
use unicode_normalization::UnicodeNormalization;

use super::Word;

/// A SHA-512 in hex. Anything longer is data.
const LONGEST_TERM_BYTES: usize = 128;
/// As git abbreviates.
const SHORTEST_HASH_DIGITS: usize = 7;
const CACHE_WORDS: usize = 1 << 16;

/// A word's parts, in order, and then its whole if that is another term.
#[derive(Clone, Debug, Default)]
pub(crate) struct Terms {
    pub all: Vec<String>,
    parts: usize,
}

impl Terms {
    pub fn parts(&self) -> &[String] {
        &self.all[..self.parts]
    }

    pub fn whole(&self) -> Option<&String> {
        self.all.get(self.parts)
    }

    fn new(mut all: Vec<String>, whole: Option<String>) -> Self {
        let fits = |term: &String| (1..=LONGEST_TERM_BYTES).contains(&term.len());
        all.retain(fits);
        let parts = all.len();
        all.extend(whole.filter(fits));
        Self { all, parts }
    }
}

/// Turns words into terms. Stemming is slow and words repeat, so it remembers its answers.
#[derive(Clone)]
pub(crate) struct Analyzer {
    known: HashMap<Box<str>, usize>,
    answers: Vec<Terms>,
    english: TextAnalyzer,
    russian: TextAnalyzer,
}

impl Default for Analyzer {
    fn default() -> Self {
        let stemmer =
            |language| TextAnalyzer::builder(RawTokenizer::default()).filter(Stemmer::new(language)).build();
        Self {
            known: HashMap::default(),
            answers: Vec::new(),
            english: stemmer(Language::English),
            russian: stemmer(Language::Russian),
        }
    }
}

impl Analyzer {
    /// The terms of a `word` of `text`.
    pub fn terms(&mut self, text: &str, word: &Word) -> &Terms {
        let key = &text[word.with_pair()];
        if let Some(&answer) = self.known.get(key) {
            return &self.answers[answer];
        }
        if self.answers.len() == CACHE_WORDS {
            self.known.clear();
            self.answers.clear();
        }
        let terms = match word.pair_end {
            Some(end) => {
                let pair = (end > word.span.end).then(|| key.nfkc().collect());
                Terms::new(vec![text[word.span.clone()].nfkc().collect()], pair)
            }
            None if key.is_ascii() => self.split(key),
            None => self.split(&key.nfkc().collect::<String>()),
        };
        if key.len() <= LONGEST_TERM_BYTES {
            self.known.insert(key.into(), self.answers.len());
        }
        self.answers.push(terms);
        &self.answers[self.answers.len() - 1]
    }

    fn split(&mut self, word: &str) -> Terms {
        let name = word.trim_end_matches(['+', '#']);
        let is_data = |piece: &&str| piece.len() > 2 * LONGEST_TERM_BYTES;
        let parts: Vec<&str> = name.split('_').filter(|piece| !is_data(piece)).flat_map(parts_of).collect();
        let whole = (parts.len() > 1 || name != word).then(|| self.term(&word.replace('_', "")));
        Terms::new(parts.into_iter().map(|part| self.term(part)).collect(), whole)
    }

    fn term(&mut self, text: &str) -> String {
        let lower = text.to_lowercase();
        if lower.is_ascii() {
            stem(&mut self.english, lower)
        } else if lower.chars().all(|letter| matches!(letter, 'а'..='я' | 'ё')) {
            without_accents(&stem(&mut self.russian, lower))
        } else {
            stem(&mut self.english, without_accents(&lower))
        }
    }
}

fn stem(stemmer: &mut TextAnalyzer, word: String) -> String {
    if word.len() > LONGEST_TERM_BYTES || !word.chars().all(char::is_alphabetic) {
        return word;
    }
    stemmer.token_stream(&word).next().map(|token| token.text.clone()).unwrap_or_default()
}

/// Whether `text` reads as a hash in hex, or the start of one.
pub(crate) fn is_hash(text: &str) -> bool {
    text.len() >= SHORTEST_HASH_DIGITS
        && text.bytes().all(|byte| byte.is_ascii_hexdigit())
        && text.bytes().any(|byte| byte.is_ascii_digit())
}

/// Splits at changes of case and at digits: `parseHTTPHeaders2` is `parse`, `HTTP`, `Headers` and `2`.
fn parts_of(name: &str) -> Vec<&str> {
    if is_hash(name) {
        return vec![name];
    }
    let letters: Vec<(usize, char)> = name.char_indices().collect();
    let is_lower = |index: usize| letters.get(index).is_some_and(|(_, letter)| letter.is_lowercase());
    let mut parts = Vec::new();
    let mut start = 0;
    for (index, pair) in letters.windows(2).enumerate() {
        let ((_, before), (at, letter)) = (pair[0], pair[1]);
        // The `s` of `URLs` starts no word.
        let starts_word = || is_lower(index + 2) && (letters[index + 2].1 != 's' || is_lower(index + 3));
        if before.is_numeric() != letter.is_numeric()
            || (letter.is_uppercase() && (!before.is_uppercase() || starts_word()))
        {
            parts.push(&name[start..at]);
            start = at;
        }
    }
    if !name.is_empty() {
        parts.push(&name[start..]);
    }
    parts
}

/// Drops the marks that people leave out when they type. Those of Indic scripts are vowels, and stay.
fn without_accents(word: &str) -> String {
    let mut plain = String::with_capacity(word.len());
    for letter in word.nfd() {
        match letter {
            '\u{300}'..='\u{36f}'
            | '\u{591}'..='\u{5c7}'
            | '\u{64b}'..='\u{65f}'
            | '\u{fe00}'..='\u{fe0f}' => {}
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'đ' | 'ð' => plain.push('d'),
            'ı' => plain.push('i'),
            'ł' => plain.push('l'),
            'ø' => plain.push('o'),
            'ς' => plain.push('σ'),
            _ => plain.push(letter),
        }
    }
    plain
}
