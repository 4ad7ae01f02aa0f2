//! The tokens of a stretch of text, sorted by their terms.
//!
//! tantivy copies, hashes and compares each token that it gets. That goes much faster if it is the same as the last,
//! since the processor then foresees every branch. All that it asks is that the positions of each term rise.

use foldhash::HashMap;
use tantivy::tokenizer::Token;

/// Ends a chain of sightings.
const END: u32 = u32::MAX;

/// Stands for a term in one [`Postings`].
#[derive(Clone, Copy, Default)]
pub(super) struct TermNumber(u32);

#[derive(Clone, Copy)]
struct Sighting {
    term: TermNumber,
    position: u32,
    /// The next of that term.
    next: u32,
}

/// Each stretch is [added](Postings::add), [sorted](Postings::sort) and read to its end. The terms stay.
#[derive(Clone, Default)]
pub(super) struct Postings {
    numbers: HashMap<String, TermNumber>,
    /// By term.
    tokens: Vec<Token>,
    /// By term, its first sighting.
    firsts: Vec<u32>,
    sightings: Vec<Sighting>,
    /// The terms that are still to be read.
    unread: Vec<TermNumber>,
    /// The sighting that was read last.
    current: Option<Sighting>,
}

impl TermNumber {
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Postings {
    pub fn number_of(&mut self, term: &str) -> TermNumber {
        if let Some(&number) = self.numbers.get(term) {
            return number;
        }
        let number = TermNumber(self.tokens.len() as u32);
        self.numbers.insert(term.to_owned(), number);
        self.tokens.push(Token { text: term.to_owned(), ..Token::default() });
        self.firsts.push(END);
        number
    }

    pub fn known_terms(&self) -> usize {
        self.tokens.len()
    }

    /// How many tokens the stretch has.
    #[inline]
    pub fn count(&self) -> usize {
        self.sightings.len()
    }

    /// Begins a stretch, whether or not the last was read.
    pub fn begin(&mut self) {
        for term in self.unread.drain(..) {
            self.firsts[term.index()] = END;
        }
        self.sightings.clear();
        self.current = None;
    }

    #[inline]
    pub fn add(&mut self, term: TermNumber, position: u32) {
        self.sightings.push(Sighting { term, position, next: END });
    }

    /// Chains the sightings of each term.
    pub fn sort(&mut self) {
        self.unread.resize(self.sightings.len(), TermNumber::default());
        let mut terms = 0;
        for (index, sighting) in self.sightings.iter_mut().enumerate().rev() {
            sighting.next = std::mem::replace(&mut self.firsts[sighting.term.index()], index as u32);
            // With no branch, since nothing foretells whether a term is new.
            self.unread[terms] = sighting.term;
            terms += usize::from(sighting.next == END);
        }
        self.unread.truncate(terms);
    }

    /// Goes to the next token, if there is one.
    #[inline]
    pub fn advance(&mut self) -> bool {
        let mut next = self.current.map_or(END, |sighting| sighting.next);
        if next == END {
            let Some(term) = self.unread.pop() else { return false };
            next = std::mem::replace(&mut self.firsts[term.index()], END);
        }
        let sighting = self.sightings[next as usize];
        self.tokens[sighting.term.index()].position = sighting.position as usize;
        self.current = Some(sighting);
        true
    }

    #[inline]
    pub fn token(&self) -> &Token {
        &self.tokens[self.current_term()]
    }

    pub fn token_mut(&mut self) -> &mut Token {
        let term = self.current_term();
        &mut self.tokens[term]
    }

    #[inline]
    fn current_term(&self) -> usize {
        self.current.expect("a token is asked for only after `advance`").term.index()
    }
}
