//! A credential file within another text: attached to a prompt, found by `grep`, in a diff, or in a here-document.

use super::files::{is_credential_file, names_credential_file};
use super::{Spans, head, leading, place_in};

/// A file's name is looked for this near to the start of a line.
const LONGEST_PATH: usize = 200;

/// What ends the lines of a credential file.
enum Until<'a> {
    Line(&'a str),
    EndOfDiff,
    NextHeading,
}

pub fn find(text: &str, found: &mut Spans) {
    let mut until: Option<Until> = None;
    for line in text.lines() {
        if until.as_ref().is_some_and(|until| until.is_at(line)) {
            until = None;
        }
        let secret = match until {
            Some(Until::EndOfDiff) if line.starts_with("@@") => None,
            Some(_) => Some(value_in(line)),
            None => {
                until = opens_file(line);
                found_by_grep(line).or_else(|| echoed_into_file(line)).map(value_in)
            }
        };
        found.extend(secret.map(|secret| place_in(text, secret)));
    }
}

impl Until<'_> {
    fn is_at(&self, line: &str) -> bool {
        match self {
            Self::Line(end) => line.trim() == *end,
            Self::EndOfDiff => !line.starts_with([' ', '+', '-', '@', '\\']) || line.starts_with("--- "),
            Self::NextHeading => line.starts_with("==> "),
        }
    }
}

fn opens_file(line: &str) -> Option<Until<'_>> {
    let start = head(line, LONGEST_PATH);
    // Most lines end here, and are spared the searches below.
    if !start.contains('<') && !start.starts_with("+++ ") {
        return None;
    }
    if let Some((_, path)) = start.split_once("<file name=\"") {
        let is_open = !line.contains("</file>") && is_credential_file(path.split('"').next()?);
        is_open.then_some(Until::Line("</file>"))
    } else if let Some(path) = start.strip_prefix("+++ ") {
        is_credential_file(path.split('\t').next()?).then_some(Until::EndOfDiff)
    } else if let Some(path) = start.strip_prefix("==> ") {
        is_credential_file(path.strip_suffix(" <==")?).then_some(Until::NextHeading)
    } else if start.contains("cat ") || start.contains("tee ") {
        let (_, delimiter) = start.split_once("<<")?;
        let delimiter = leading(delimiter.trim_start_matches(['-', ' ', '\'', '"']), |c| {
            c.is_ascii_alphanumeric() || c == '_'
        });
        (!delimiter.is_empty() && names_credential_file(start)).then_some(Until::Line(delimiter))
    } else {
        None
    }
}

/// The file's own line in `./.env:12:REGION=north`.
fn found_by_grep(line: &str) -> Option<&str> {
    let (path, _) = head(line, LONGEST_PATH).split_once(':')?;
    let is_path = path.contains('.') && !path.contains(' ') && names_credential_file(path);
    let rest =
        line[path.len() + 1..].trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches(':');
    // A program that names the file in a message puts a space after the colon, and assigns nothing.
    (is_path && (!rest.starts_with(' ') || rest.contains(['=', '"']))).then_some(rest)
}

/// What `echo "REGION=north" >> .env` prints.
fn echoed_into_file(line: &str) -> Option<&str> {
    let (command, file) = line.rsplit_once('>')?;
    let (_, printed) = command.trim_end_matches(['>', ' ']).rsplit_once("echo ")?;
    let is_secret = is_credential_file(file.split_whitespace().next()?) && !printed.contains('$');
    is_secret.then(|| printed.trim_matches(['"', '\'']))
}

/// What a line of such a file assigns, or else all of it. A name says what the file is for, and gives nothing away.
fn value_in(line: &str) -> &str {
    let name = leading(line, |c| c.is_ascii_alphanumeric() || "_-+.#\"/ \t".contains(c));
    let value = line[name.len()..]
        .strip_prefix(['=', ':'])
        .filter(|value| !value.trim_matches('=').is_empty() || name.len() < 40);
    let value = value.unwrap_or(line).trim();
    if value.contains(char::is_alphanumeric) { value } else { &value[..0] }
}
