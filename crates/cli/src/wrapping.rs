//! Fitting text into a terminal's columns. The text must be [inert](crate::terminal::inert), and have no tab.

use std::ops::Range;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The bytes of `line` that go into each row of at most `columns`. Rows break between words where they can.
pub fn rows(line: &str, columns: usize) -> Vec<Range<usize>> {
    let (mut rows, mut start) = (Vec::new(), 0);
    loop {
        let rest = &line[start..];
        let fits = fitting(rest, columns).max(rest.chars().next().map_or(0, char::len_utf8));
        if fits == rest.len() {
            rows.push(start..line.len());
            return rows;
        }
        let space = if rest[fits..].starts_with(' ') { Some(fits) } else { rest[..fits].rfind(' ') };
        // A space in the indentation is no place for a break.
        let (end, next) = match space.filter(|&at| !rest[..at].trim().is_empty()) {
            Some(at) => (at, at + 1),
            None => (fits, fits),
        };
        rows.push(start..start + end);
        start += next;
    }
}

/// A sentence in rows of at most `columns`, which break between words. Unlike the others here, it may have styles.
pub fn filled(sentence: &str, columns: usize) -> Vec<String> {
    let (mut rows, mut used) = (Vec::<String>::new(), 0);
    for word in sentence.split(' ') {
        let width: usize = anstream::adapter::strip_str(word).map(UnicodeWidthStr::width).sum();
        match rows.last_mut() {
            Some(row) if used + 1 + width <= columns => {
                row.extend([" ", word]);
                used += 1 + width;
            }
            _ => {
                rows.push(word.to_owned());
                used = width;
            }
        }
    }
    rows
}

/// `line`, or as much of it as leaves room for `…`.
pub fn clipped(line: &str, columns: usize) -> String {
    match fitting(line, columns) {
        all if all == line.len() => line.to_owned(),
        _ if columns == 0 => String::new(),
        _ => format!("{}…", &line[..fitting(line, columns - 1)]),
    }
}

/// Likewise, filled up with spaces.
pub fn padded(line: &str, columns: usize) -> String {
    let line = clipped(line, columns);
    format!("{line}{}", " ".repeat(columns.saturating_sub(line.width())))
}

/// How many bytes of `text` fit.
fn fitting(text: &str, columns: usize) -> usize {
    let mut used = 0;
    for (at, character) in text.char_indices() {
        used += character.width().unwrap_or(0);
        if used > columns {
            return at;
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    fn rows(line: &str, columns: usize) -> Vec<&str> {
        super::rows(line, columns).into_iter().map(|row| &line[row]).collect()
    }

    #[test]
    fn a_row_breaks_between_words_or_else_within_one() {
        assert_eq!(
            rows("one two three 连接连接连 unbreakable", 8),
            ["one two", "three", "连接连接", "连", "unbreaka", "ble"]
        );
        assert_eq!(rows("    indented", 8), ["    inde", "nted"]);
        assert_eq!(rows("连接", 0), ["连", "接"]);
        assert_eq!(rows("", 8), [""]);
    }

    #[test]
    fn a_style_takes_no_column() {
        assert_eq!(super::filled("\x1b[1mone\x1b[0m two three", 7), ["\x1b[1mone\x1b[0m two", "three"]);
    }

    #[test]
    fn a_wide_character_takes_two_columns() {
        assert_eq!(super::padded("连接连接", 6), "连接… ");
    }
}
