//! Lines and the edits behind them, for a person to read.

use std::io::{self, Write};

use anstyle::Style;
use pifold_history::{Edit, FileLines, Passage, Quote};

use crate::terminal::{self, DIM, HEADING, POINTER, WARN, inert, one_line};
use crate::wrapping;

const MOST_LINES: usize = 6;
const MOST_RANGES: usize = 6;
const MOST_QUOTED_ROWS: usize = 4;
const LABEL_CHARS: usize = 10;

pub fn passages(out: &mut dyn Write, files: &[FileLines], passages: &[Passage]) -> io::Result<()> {
    let columns = terminal::columns().unwrap_or(100).clamp(40, 120);
    for (number, Passage { file, lines, edit }) in passages.iter().enumerate() {
        let FileLines { path, text, .. } = &files[*file];
        let gap = if number == 0 { "" } else { "\n" };
        writeln!(
            out,
            "{gap}{HEADING}{}:{}{HEADING:#}",
            one_line(&path.to_string_lossy(), 200),
            ranges(lines)
        )?;
        code(out, text, lines, columns)?;
        match edit {
            Some(edit) => story(out, edit, columns)?,
            None => {
                let which = if lines.len() == 1 { "this line" } else { "these lines" };
                let sentence = format!(
                    "{WARN}No stored session wrote {which}{WARN:#} {DIM}with an edit or a write.{DIM:#}"
                );
                for row in wrapping::filled(&sentence, columns - 2) {
                    writeln!(out, "  {row}")?;
                }
            }
        }
    }
    Ok(())
}

fn code(out: &mut dyn Write, text: &str, lines: &[usize], columns: usize) -> io::Result<()> {
    let all = Vec::from_iter(text.lines());
    let shown = if lines.len() > MOST_LINES + 1 { &lines[..MOST_LINES] } else { lines };
    for &line in shown {
        let text = wrapping::clipped(&inert(all[line - 1]).replace('\t', "    "), columns - LABEL_CHARS - 2);
        writeln!(out, "{DIM}{line:>9} │{DIM:#} {text}")?;
    }
    if shown.len() < lines.len() {
        writeln!(out, "{DIM}{:>9} │ and {} more{DIM:#}", "", lines.len() - shown.len())?;
    }
    Ok(())
}

fn story(out: &mut dyn Write, edit: &Edit, columns: usize) -> io::Result<()> {
    let mut what = format!("{}, by {}", terminal::local_time(&edit.time), one_line(&edit.tool, 30));
    if let Some(path) = &edit.written_in {
        what += &format!(", in {}", one_line(path, 200));
    }
    if !edit.is_certain {
        // Word by word, since the label's column of the next row ends any style.
        for word in "(probably: the lines around it do not show it)".split(' ') {
            what += &format!(" {WARN}{word}{WARN:#}");
        }
    }
    let (room, mut label) = (columns - LABEL_CHARS - 2, "Written");
    // A pipe gets it on one line.
    for row in wrapping::filled(&what, if terminal::columns().is_some() { room } else { usize::MAX }) {
        writeln!(out, "  {DIM}{label:LABEL_CHARS$}{DIM:#}{row}")?;
        label = "";
    }
    let session = one_line(&format!("{}  {}", edit.session, edit.session_name), usize::MAX);
    writeln!(out, "  {DIM}{:LABEL_CHARS$}{DIM:#}{}", "Session", wrapping::clipped(&session, room))?;
    let asked = if edit.earlier_prompt.is_some() { "Then" } else { "Asked" };
    quote(out, "Asked", &edit.earlier_prompt, HEADING, columns)?;
    quote(out, asked, &edit.prompt, HEADING, columns)?;
    quote(out, "Reason", &edit.reason, Style::new(), columns)?;
    // A command is to be copied, so it stays in one piece.
    let command = format!("pifold show {} --around 3", edit.pointer);
    let label = if command.len() <= room { format!("{:LABEL_CHARS$}", "More") } else { String::new() };
    writeln!(out, "  {DIM}{label}{DIM:#}{POINTER}{command}{POINTER:#}")
}

fn quote(
    out: &mut dyn Write,
    mut label: &str,
    quote: &Option<Quote>,
    style: Style,
    columns: usize,
) -> io::Result<()> {
    let Some(quote) = quote else { return Ok(()) };
    let room = columns - LABEL_CHARS - 4;
    let text = one_line(&quote.text, usize::MAX);
    let rows = wrapping::rows(&text, room);
    for (number, row) in rows.iter().take(MOST_QUOTED_ROWS).enumerate() {
        let more = if number + 1 == MOST_QUOTED_ROWS && rows.len() > MOST_QUOTED_ROWS { " …" } else { "" };
        writeln!(out, "  {DIM}{label:LABEL_CHARS$}{DIM:#}{style}{}{more}{style:#}", &text[row.clone()])?;
        label = "";
    }
    Ok(())
}

/// Such as `3,7-9`.
fn ranges(lines: &[usize]) -> String {
    let mut ranges = Vec::from_iter(lines.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    }));
    if ranges.len() > MOST_RANGES {
        ranges.truncate(MOST_RANGES);
        ranges.push("…".to_owned());
    }
    ranges.join(",")
}
