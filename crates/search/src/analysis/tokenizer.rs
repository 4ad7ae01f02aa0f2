//! The analysis, in the shape that tantivy calls. The tokens come by term, so no filter may follow.

use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::postings::{Postings, TermNumber};
use super::recent::{Key, Recent};
use super::{Analyzer, Word, Words};

/// A long text is sorted a stretch at a time, so that it takes no more memory than a short one.
const STRETCH_TOKENS: usize = 1 << 13;
const MOST_KNOWN_TERMS: usize = 1 << 15;

#[derive(Clone, Default)]
pub(crate) struct CodeTokenizer {
    analyzer: Analyzer,
    recent: Recent,
    postings: Postings,
}

pub(crate) struct Tokens<'a> {
    tokenizer: &'a mut CodeTokenizer,
    text: &'a str,
    words: Words<'a>,
    /// That of the next word which has a term.
    position: u32,
}

impl Tokenizer for CodeTokenizer {
    type TokenStream<'a> = Tokens<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Tokens<'a> {
        self.postings.begin();
        Tokens { tokenizer: self, text, words: Words::of(text), position: 0 }
    }
}

impl CodeTokenizer {
    /// Adds the terms of `word`, and says whether it has any.
    #[inline]
    fn add(&mut self, text: &str, word: &Word, position: u32) -> bool {
        let key = Key::of(text, word.with_pair());
        let analysed;
        let terms = match key.and_then(|key| self.recent.terms(key)) {
            Some(terms) => terms,
            None => {
                analysed = self.analyse(text, word, key);
                &analysed
            }
        };
        for &term in terms {
            self.postings.add(term, position);
        }
        !terms.is_empty()
    }

    #[cold]
    fn analyse(&mut self, text: &str, word: &Word, key: Option<Key>) -> Vec<TermNumber> {
        let terms = &self.analyzer.terms(text, word).all;
        let numbers = Vec::from_iter(terms.iter().map(|term| self.postings.number_of(term)));
        if let Some(key) = key {
            self.recent.remember(key, &numbers);
        }
        numbers
    }
}

impl Tokens<'_> {
    #[inline(never)]
    fn read_stretch(&mut self) {
        let tokenizer = &mut *self.tokenizer;
        if tokenizer.postings.known_terms() > MOST_KNOWN_TERMS {
            (tokenizer.postings, tokenizer.recent) = Default::default();
        }
        tokenizer.postings.begin();
        while tokenizer.postings.count() < STRETCH_TOKENS
            && let Some(word) = self.words.next()
        {
            self.position += u32::from(tokenizer.add(self.text, &word, self.position));
        }
        tokenizer.postings.sort();
    }
}

impl TokenStream for Tokens<'_> {
    #[inline]
    fn advance(&mut self) -> bool {
        if self.tokenizer.postings.advance() {
            return true;
        }
        self.read_stretch();
        self.tokenizer.postings.advance()
    }

    #[inline]
    fn token(&self) -> &Token {
        self.tokenizer.postings.token()
    }

    fn token_mut(&mut self) -> &mut Token {
        self.tokenizer.postings.token_mut()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    type Positions = BTreeMap<String, Vec<usize>>;

    fn word_by_word(text: &str) -> Positions {
        let (mut analyzer, mut positions, mut position) = (Analyzer::default(), Positions::new(), 0);
        for word in Words::of(text) {
            let terms = &analyzer.terms(text, &word).all;
            for term in terms {
                positions.entry(term.clone()).or_default().push(position);
            }
            position += usize::from(!terms.is_empty());
        }
        positions
    }

    #[test]
    fn each_term_has_the_positions_of_its_words_in_order_whatever_came_before() {
        let words = ["token", "rotateToken", "go_go", "_", "a_b_c_d_e_f_g_h_i", "连接池", "café", "c++"];
        let (mut random, mut tokenizer) = (fastrand::Rng::with_seed(1), CodeTokenizer::default());
        for count in [0, 1, 50, 2 * MOST_KNOWN_TERMS + STRETCH_TOKENS, 50] {
            let mut text = String::new();
            for _ in 0..count {
                text += &format!(
                    "{} ",
                    if random.bool() {
                        random.u32(..).to_string()
                    } else {
                        words[random.usize(..words.len())].to_owned()
                    }
                );
            }
            tokenizer.token_stream("a token stream that is left half read").advance();
            let mut positions = Positions::new();
            tokenizer.token_stream(&text).process(&mut |token| {
                positions.entry(token.text.clone()).or_default().push(token.position);
            });
            assert!(positions == word_by_word(&text), "{count} words");
        }
    }
}
