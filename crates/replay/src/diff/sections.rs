//! Splitting a summary at its headings, in pifold's style or in Pi's.

use std::collections::HashMap;

const LONGEST_HEADING: usize = 60;

/// Lines of a summary, each with its index there.
pub type Lines<'a> = Vec<(usize, &'a str)>;

/// Each section's name, with its lines on either side. The sections that only `old` has come last.
pub fn side_by_side<'a>(old: &'a str, new: &'a str) -> Vec<(&'a str, Lines<'a>, Lines<'a>)> {
    let mut sections: Vec<(&str, Lines, Lines)> = Vec::new();
    let mut by_name = HashMap::new();
    for (text, is_new) in [(new, true), (old, false)] {
        let mut name = "";
        for (index, line) in text.lines().enumerate() {
            if let Some(heading) = heading(line) {
                name = heading;
                continue;
            }
            let section = *by_name.entry(name).or_insert_with(|| {
                sections.push((name, Vec::new(), Vec::new()));
                sections.len() - 1
            });
            let (_, old_lines, new_lines) = &mut sections[section];
            if is_new { new_lines } else { old_lines }.push((index, line));
        }
    }
    sections
}

/// The name in `[Files]`, `## Files` or `<read-files>`.
fn heading(line: &str) -> Option<&str> {
    let between = |open, close| line.strip_prefix(open)?.strip_suffix(close);
    let markdown = line.strip_prefix('#').and_then(|rest| rest.trim_start_matches('#').strip_prefix(' '));
    let name = between('[', ']').or(between('<', '>')).or(markdown)?.trim();
    (name.starts_with(char::is_alphabetic) && name.len() <= LONGEST_HEADING).then_some(name)
}
