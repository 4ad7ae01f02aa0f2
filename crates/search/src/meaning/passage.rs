//! Which parts of an entry are embedded, and where they are split.

use std::ops::Range;

use bincode::{Decode, Encode};
use pifold_session::{Message, Role};

use crate::said;

/// About a paragraph. Longer passages blur their topics, and shorter ones lose them.
const PASSAGE_BYTES: usize = 700;
/// From the most natural to the least. A passage ends after the first of these that it has in its second half.
const BREAKS: [&[&str]; 5] = [&["\n#"], &["\n\n"], &["\n"], &[". ", "? ", "! ", "。", "？", "！"], &[" "]];
/// Longer runs of ASCII with no space are data, not words.
const LONGEST_WORD_BYTES: usize = 100;

/// The two kinds of text, in the order in which they are embedded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Encode, Decode)]
pub enum Tier {
    /// Prompts, and the prose of replies.
    Dialogue,
    /// Calls, results, shell runs and the messages of extensions.
    Tools,
}

/// A stretch of an entry that gets one vector.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    /// Its bytes in [`said`].
    pub span: Range<usize>,
    /// What the model reads.
    pub text: String,
}

impl Tier {
    /// Both, in order.
    pub const ALL: [Self; 2] = [Self::Dialogue, Self::Tools];

    /// The passages of `message` that are of this tier.
    pub fn passages(self, message: &Message) -> Vec<Passage> {
        let text = said(message);
        let is_dialogue = matches!(message.role, Role::User | Role::Assistant(_));
        let prose_end = if is_dialogue { message.prose().len() } else { 0 };
        // What a file or an output is about shows at its start, and how a run or a request ends, at its end.
        let (span, first, last) = match self {
            Self::Dialogue => (0..prose_end, 48, 4),
            Self::Tools if is_dialogue => (prose_end..text.len(), 4, 0),
            Self::Tools => (0..text.len(), 2, 1),
        };
        let spans: Vec<_> = split(&text, span).filter(|span| has_words(&text[span.clone()])).collect();
        let count = spans.len();
        let chosen =
            spans.into_iter().enumerate().filter(|(index, _)| *index < first || index + last >= count);
        chosen.map(|(_, span)| Passage { text: squeezed(&text[span.clone()]), span }).collect()
    }
}

fn split(text: &str, mut rest: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        rest.start = rest.end - text[rest.clone()].trim_start().len();
        let span = rest.start..rest.start + first_passage_bytes(&text[rest.clone()]);
        rest.start = span.end;
        (!span.is_empty()).then_some(span)
    })
}

fn first_passage_bytes(text: &str) -> usize {
    // A little over the limit is better than a scrap at the end.
    if text.len() <= PASSAGE_BYTES * 5 / 4 {
        return text.len();
    }
    let [least, most] = [PASSAGE_BYTES / 2, PASSAGE_BYTES].map(|at| text.floor_char_boundary(at));
    let after = |mark: &&str| Some(least + text[least..most].rfind(mark)? + mark.trim_end_matches('#').len());
    BREAKS.iter().find_map(|marks| marks.iter().filter_map(after).max()).unwrap_or(most)
}

/// Whether `text` is more than numbers, rules and encoded data.
fn has_words(text: &str) -> bool {
    let is_data = |word: &&str| word.len() > LONGEST_WORD_BYTES && word.is_ascii();
    let words = text.split_whitespace().filter(|word| !is_data(word));
    let letters: usize =
        words.flat_map(str::chars).filter(|each| each.is_alphabetic()).map(char::len_utf8).sum();
    letters * 4 > text.split_whitespace().map(str::len).sum()
}

/// Indentation and ruled lines cost many tokens and mean nothing.
fn squeezed(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    for character in text.chars().map(|each| if each.is_whitespace() { ' ' } else { each }) {
        let run = squeezed.chars().rev().take(2).take_while(|&last| last == character).count();
        if character.is_alphanumeric() || run < if character == ' ' { 1 } else { 2 } {
            squeezed.push(character);
        }
    }
    squeezed.truncate(squeezed.trim_end().len());
    squeezed
}
