//! A regular expression. No index can answer one, so the caller runs it over the text.

use regex::{Regex, RegexBuilder};

use super::check_length;
use crate::{Error, Snippet};

/// A regular expression that ignores case, and in which `^` and `$` match at each line.
#[derive(Clone, Debug)]
pub struct Pattern(Regex);

impl Pattern {
    /// Compiles `source`, which is in the syntax of the `regex` crate.
    pub fn parse(source: &str) -> Result<Self, Error> {
        check_length(source)?;
        let built = RegexBuilder::new(source).case_insensitive(true).multi_line(true).crlf(true).build();
        // The library's message first draws the pattern, and gives the reason last.
        let reason = |error: regex::Error| {
            error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
        };
        built.map(Self).map_err(|error| Error::Pattern(reason(error)))
    }

    /// Whether it matches anywhere in `text`.
    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    /// About `chars` characters around the first match, if there is one.
    pub fn snippet(&self, text: &str, chars: usize) -> Option<Snippet> {
        let marks: Vec<_> = self.0.find_iter(text).take(chars).map(|found| found.range()).collect();
        Some(Snippet::around(text, marks.first()?.clone(), &marks, chars))
    }
}
