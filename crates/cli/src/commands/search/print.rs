//! Hits, for a person to read.

use std::io::{self, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use pifold_index::Found;
use pifold_settings::Config;
use unicode_width::UnicodeWidthStr;

use crate::naming::title;
use crate::terminal::{self, DIM, HEADING, POINTER, inert, one_line};
use crate::wrapping;

const TITLE_CHARS: usize = 60;
const MATCH: Style = AnsiColor::Red.on_default().bold();

pub fn hits(config: &Config, hits: &[Found]) -> io::Result<()> {
    let columns = terminal::columns().unwrap_or(usize::MAX);
    let mut text = String::new();
    for hit in hits {
        let (project, time) = (one_line(&hit.project_name, 40), terminal::local_time(&hit.time));
        let who = one_line(&format!("{} {}", hit.role, hit.tool.as_deref().unwrap_or_default()), 40);
        let who = if hit.weak { format!("{}  (weak)", who.trim_end()) } else { who };
        text += &format!("{POINTER}{}{POINTER:#}  {HEADING}{project}{HEADING:#}  {time}  {who}", hit.pointer);
        let used =
            [&hit.pointer, &project, &time, &who].map(|field| field.width() + 2).iter().sum::<usize>() + 3;
        let title = one_line(title(&hit.session_name, &hit.first_prompt), TITLE_CHARS);
        match wrapping::clipped(&title, columns.saturating_sub(used)) {
            title if title.is_empty() => text.push('\n'),
            title => text += &format!("  {DIM}in{DIM:#} {title}\n"),
        }
        text += &format!("  {}\n  {DIM}{}{DIM:#}\n\n", highlighted(hit, columns), way_back(config, hit));
    }
    terminal::out().write_all(text.strip_suffix('\n').unwrap_or_default().as_bytes())
}

fn highlighted(Found { snippet, marks, .. }: &Found, columns: usize) -> String {
    let snippet = wrapped(snippet, columns.saturating_sub(2));
    let (mut text, mut copied) = (String::new(), 0);
    for &[start, end] in marks {
        text += &format!("{}{MATCH}{}{MATCH:#}", inert(&snippet[copied..start]), inert(&snippet[start..end]));
        copied = end;
    }
    (text + &inert(&snippet[copied..])).replace('\n', "\n  ")
}

/// `text` with a newline in place of each space after which the next word would not fit.
fn wrapped(text: &str, columns: usize) -> String {
    let (mut lines, mut used) = (String::new(), 0);
    for (index, word) in text.split(' ').enumerate() {
        // The characters that take two columns have three or four bytes.
        let width: usize = word.chars().map(|sign| sign.len_utf8().div_ceil(2)).sum();
        let fits = used + width <= columns;
        if index > 0 {
            lines.push(if fits { ' ' } else { '\n' });
        }
        lines.push_str(word);
        used = if fits { used } else { 0 } + width + 1;
    }
    lines
}

/// The command that gets the session back.
fn way_back(config: &Config, hit: &Found) -> String {
    let below_home = config.home.as_ref().and_then(|home| Path::new(&hit.path).strip_prefix(home).ok());
    let path =
        below_home.map_or_else(|| quoted(&hit.path), |rest| format!("~/{}", quoted(&rest.to_string_lossy())));
    match hit.generation {
        Some(number) => format!("no longer in its file; pifold export {path} --generation {number}"),
        None if hit.machine.is_some() => format!("pifold resume {path}"),
        None if hit.deleted => format!("deleted; pifold resume {path}"),
        None => format!("pi --session {path}"),
    }
}

/// As one word of a shell's.
fn quoted(text: &str) -> String {
    let is_plain = text.chars().all(|sign| sign.is_alphanumeric() || "/._-+,:@".contains(sign));
    let inert = inert(text).replace('\n', "␊");
    if is_plain { inert } else { format!("'{}'", inert.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_breaks_between_words() {
        assert_eq!(super::wrapped("one two three 连接 unbreakable", 8), "one two\nthree\n连接\nunbreakable");
    }
}
