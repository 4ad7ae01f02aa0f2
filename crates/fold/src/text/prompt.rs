//! Telling a person's own words from what they pasted or a command expanded.

use std::borrow::Cow;

use pifold_session::width;

/// So many machine-like lines in a row are a paste.
const PASTE_LINES: usize = 6;

/// `prompt` with the text of a skill replaced by its name.
pub fn without_skill(prompt: &str) -> Cow<'_, str> {
    let prompt = prompt.trim();
    let skill = prompt.strip_prefix("<skill name=\"").and_then(|rest| {
        let (name, rest) = rest.split_once('"')?;
        Some((name, rest.rsplit_once("</skill>")?.1))
    });
    match skill {
        Some((name, own)) => Cow::Owned(format!("/skill:{name} {}", own.trim())),
        None => Cow::Borrowed(prompt),
    }
}

/// A stretch of a prompt.
pub enum Stretch<'a> {
    /// A line that the person wrote.
    Own(&'a str),
    /// A log, a listing or code.
    Paste { first_line: &'a str, lines: usize },
}

/// Splits `prompt` into the person's own lines and pastes.
pub fn stretches(prompt: &str) -> Vec<Stretch<'_>> {
    let mut stretches = Vec::new();
    let mut run: Vec<&str> = Vec::new();
    let mut is_enclosed = false;
    for line in prompt.lines() {
        let encloses = line.starts_with("```") || line.starts_with("<file name=") || line == "</file>";
        is_enclosed ^= encloses;
        if encloses || is_enclosed || !is_prose(line) {
            run.push(line);
        } else {
            end_run(&mut run, &mut stretches);
            stretches.push(Stretch::Own(line));
        }
    }
    end_run(&mut run, &mut stretches);
    stretches
}

fn end_run<'a>(run: &mut Vec<&'a str>, stretches: &mut Vec<Stretch<'a>>) {
    let mut filled = run.iter().filter(|line| !line.trim().is_empty());
    if filled.clone().count() >= PASTE_LINES
        && let Some(first_line) = filled.next()
    {
        stretches.push(Stretch::Paste { first_line, lines: run.len() });
        run.clear();
    }
    stretches.extend(run.drain(..).map(Stretch::Own));
}

/// Whether a line is mostly words, and starts as a sentence or an item of a list does.
fn is_prose(line: &str) -> bool {
    let item = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    let sentence = ["- ", "* ", ". ", ") "].iter().find_map(|mark| item.strip_prefix(mark)).unwrap_or(line);
    let first_word = sentence.split([' ', ':']).next().unwrap_or_default();
    let is_level = ["TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR"].contains(&first_word);
    let symbols =
        sentence.bytes().filter(|byte| byte.is_ascii_digit() || byte.is_ascii_punctuation()).count();
    sentence.starts_with(|c: char| c.is_alphabetic() || !c.is_ascii())
        && !is_level
        && symbols * 6 < width(sentence)
}

/// `prompt` with each paste reduced to its first line, or `None` if it has none.
pub fn without_pastes(prompt: &str) -> Option<String> {
    let stretches = stretches(prompt);
    stretches.iter().any(|stretch| matches!(stretch, Stretch::Paste { .. })).then(|| {
        let lines = stretches.iter().map(|stretch| match stretch {
            Stretch::Own(line) => Cow::Borrowed(*line),
            Stretch::Paste { first_line, lines } => {
                Cow::Owned(format!("{} [… {lines} pasted lines]", super::clip::head(first_line, 100)))
            }
        });
        lines.collect::<Vec<_>>().join("\n")
    })
}

/// The sentences that the person wrote in `prompt`. A prompt of one line is taken to be theirs.
pub fn own_words(prompt: &str) -> String {
    own_lines(prompt)
        .filter(|line| is_prose(line) || line.len() == prompt.len())
        .collect::<Vec<_>>()
        .join("\n")
}

/// The person's words at the end of a prompt that starts with a paste, or with the path of a dropped file.
pub fn words_after_paste(prompt: &str) -> Option<&str> {
    const LONG_PATH: usize = 60;
    let own = match (stretches(prompt).as_slice(), prompt.strip_prefix("'/")) {
        ([Stretch::Paste { .. }, .., Stretch::Own(last)], _) => *last,
        (_, Some(quoted)) => quoted.split_once('\'').filter(|(path, _)| path.len() > LONG_PATH)?.1,
        _ => {
            prompt
                .strip_prefix('/')?
                .split_once(char::is_whitespace)
                .filter(|(path, _)| path.len() > LONG_PATH)?
                .1
        }
    };
    Some(own.trim()).filter(|own| !own.is_empty())
}

/// The lines of `prompt` that are not pasted.
pub fn own_lines(prompt: &str) -> impl Iterator<Item = &str> {
    stretches(prompt).into_iter().filter_map(|stretch| match stretch {
        Stretch::Own(line) => Some(line),
        Stretch::Paste { .. } => None,
    })
}

/// Whether `prompt` asks for something, as "hi", "go on" and a mistyped command do not.
pub fn is_request(prompt: &str) -> bool {
    let start = super::clip::prefix(prompt.trim(), 200);
    let is_unspaced = width(start) > start.chars().count() * 3 / 2;
    let words = start.split_whitespace().count();
    width(start) >= 14
        && (words >= 3 || is_unspaced || (words == 2 && !start.starts_with('/') && !start.contains('\n')))
}
