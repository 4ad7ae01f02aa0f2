//! The words that the person gave to `/compact`.

use pifold_session::{char_width, width};

/// Words that tell a summariser what to do, rather than what about.
const STEERING_WORDS: &str = "about all and any details especially everything focus for from keep only our \
                              please preserve remember summary that the this what with";

/// What a summary should favour.
#[derive(Default)]
pub struct Focus {
    words: Vec<String>,
}

impl Focus {
    pub fn new(text: &str) -> Self {
        let text = text.to_lowercase();
        let is_wide = |character: char| char_width(character) > 2;
        let spaced = text.split(|c: char| !c.is_alphanumeric() || is_wide(c));
        let is_telling =
            |word: &&str| width(word) > 2 && !STEERING_WORDS.split(' ').any(|each| each == *word);
        let mut words: Vec<String> = spaced.filter(is_telling).map(str::to_owned).collect();
        // Chinese and Japanese have no spaces, and most of their words are two characters long.
        let characters: Vec<char> = text.chars().collect();
        let pairs =
            characters.windows(2).filter(|pair| pair.iter().all(|&c| is_wide(c) && c.is_alphabetic()));
        words.extend(pairs.map(String::from_iter));
        Self { words }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Whether `text` has one of the words.
    pub fn is_in(&self, text: &str) -> bool {
        !self.is_empty() && {
            let text = text.to_lowercase();
            self.words.iter().any(|word| text.contains(word))
        }
    }
}
