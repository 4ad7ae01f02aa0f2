//! The headings of a summary, in pifold's style or in Markdown.

/// A line that starts a section.
pub struct Heading<'a> {
    /// The index of the line.
    pub line: usize,
    /// Its words, without the signs that make it a heading.
    pub name: &'a str,
}

/// The headings of `summary`, in order. One of pifold's has no Markdown but what it quotes.
pub fn headings(summary: &str, is_pifolds: bool) -> Vec<Heading<'_>> {
    let mut found = Vec::new();
    let mut open_fence: Option<&str> = None;
    for (line, text) in summary.lines().enumerate() {
        let mut name = None;
        if is_pifolds {
            name = bracketed(text);
        } else if let Some(opening) = open_fence {
            if fence(text).is_some_and(|(signs, rest)| signs.starts_with(opening) && rest.is_empty()) {
                open_fence = None;
            }
        } else if let Some((signs, _)) = fence(text) {
            open_fence = Some(signs);
        } else {
            name = after_hashes(text).or(bracketed(text)).or(tag(text));
        }
        if let Some(name) = name {
            found.push(Heading { line, name });
        }
    }
    found
}

/// The name in `[Files]`.
pub fn bracketed(line: &str) -> Option<&str> {
    let name = line.strip_prefix('[')?.strip_suffix(']')?;
    (name.starts_with(char::is_alphabetic) && !name.contains(']')).then_some(name)
}

/// The name in `## Files`.
fn after_hashes(line: &str) -> Option<&str> {
    let name = line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?;
    Some(name.trim())
}

/// The name in `<read-files>`.
fn tag(line: &str) -> Option<&str> {
    let name = line.strip_prefix('<')?.strip_suffix('>')?;
    let is_word = name.chars().all(|letter| letter.is_alphabetic() || letter == '-' || letter == '_');
    (is_word && !name.is_empty()).then_some(name)
}

/// The signs of a code fence, and the words after them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let sign = line.chars().next().filter(|&sign| sign == '`' || sign == '~')?;
    let rest = line.trim_start_matches(sign);
    let signs = &line[..line.len() - rest.len()];
    (signs.len() >= 3 && !rest.contains('`')).then_some((signs, rest))
}
