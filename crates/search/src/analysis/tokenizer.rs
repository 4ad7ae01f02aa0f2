//! The analysis, in the shape that tantivy calls.

use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::{Analyzer, Words};

#[derive(Clone, Default)]
pub(crate) struct CodeTokenizer {
    analyzer: Analyzer,
    token: Token,
}

pub(crate) struct Tokens<'a> {
    tokenizer: &'a mut CodeTokenizer,
    text: &'a str,
    words: Words<'a>,
    /// The current word's terms, and those of them that are still to come.
    answer: usize,
    pending: std::ops::Range<usize>,
}

impl Tokenizer for CodeTokenizer {
    type TokenStream<'a> = Tokens<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Tokens<'a> {
        self.token.reset();
        Tokens { tokenizer: self, text, words: Words::of(text), answer: 0, pending: 0..0 }
    }
}

impl TokenStream for Tokens<'_> {
    fn advance(&mut self) -> bool {
        let CodeTokenizer { analyzer, token } = &mut *self.tokenizer;
        loop {
            if let Some(index) = self.pending.next() {
                token.text.clone_from(&analyzer.answer(self.answer).all[index]);
                return true;
            }
            let Some(word) = self.words.next() else { return false };
            self.answer = analyzer.look_up(self.text, &word);
            self.pending = 0..analyzer.answer(self.answer).all.len();
            token.position = token.position.wrapping_add(usize::from(!self.pending.is_empty()));
        }
    }

    fn token(&self) -> &Token {
        &self.tokenizer.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.tokenizer.token
    }
}
