//! Just enough of the shell's grammar to tell which programs a command line runs.

use std::iter::Peekable;
use std::str::Chars;

/// One program with its arguments, quotes removed.
#[derive(Debug, Default)]
pub struct Invocation {
    pub words: Vec<String>,
    /// The here-document that it reads.
    pub input: String,
    /// Whether it reads the output of the invocation before it.
    pub is_piped: bool,
}

impl Invocation {
    /// The program's name and its arguments, less variables and wrappers such as `sudo`.
    pub fn command(&self) -> Option<(&str, &[String])> {
        const WRAPPERS: [&str; 9] = ["sudo", "time", "env", "nice", "timeout", "exec", "then", "do", "!"];
        let is_prelude = |word: &String| {
            WRAPPERS.contains(&word.as_str())
                || word.contains('=')
                || word.starts_with(|c: char| c.is_ascii_digit())
        };
        let at = self.words.iter().position(|word| !is_prelude(word))?;
        Some((self.words[at].rsplit('/').next()?, &self.words[at + 1..]))
    }

    /// Whether it only looks or prepares. That it fails, or prints "error", is an answer and not a problem.
    pub fn is_probe(&self) -> bool {
        const PROGRAMS: &str = "[ awk cat cd command curl diff echo egrep export fd find grep head journalctl jq kill \
                                ls pgrep pkill printf ps rg sed sleep source stat tail test true wc which";
        const VERBS: [&str; 7] = ["blame", "diff", "grep", "log", "logs", "show", "status"];
        self.command().is_none_or(|(program, arguments)| {
            PROGRAMS.split(' ').any(|probe| probe == program)
                || arguments.first().is_some_and(|verb| VERBS.contains(&verb.as_str()))
        })
    }
}

/// The invocations in `script`, in order.
pub fn invocations(script: &str) -> Vec<Invocation> {
    let mut done = Vec::new();
    let mut current = Invocation::default();
    // The delimiter of a here-document that starts on the next line, and the invocation that reads it.
    let mut here_document: Option<(String, usize)> = None;
    let mut characters = script.chars().peekable();
    while let Some(&character) = characters.peek() {
        if !ends_word(character) && character != '#' {
            current.words.push(read_word(&mut characters));
            continue;
        }
        characters.next();
        match character {
            '#' => while characters.next_if(|&next| next != '\n').is_some() {},
            '<' if characters.next_if_eq(&'<').is_some() => {
                while characters.next_if(|&next| next == '-' || next == ' ').is_some() {}
                here_document = Some((read_word(&mut characters), done.len()));
            }
            '>' => {
                characters.next_if(|&next| next == '&' || next == '>');
                current.words.push(">".to_owned());
            }
            '\n' | ';' | '&' | '|' | '(' | ')' => {
                let is_piped = character == '|' && characters.next_if_eq(&'|').is_none();
                let ended = std::mem::replace(&mut current, Invocation { is_piped, ..Invocation::default() });
                done.extend((!ended.words.is_empty()).then_some(ended));
            }
            _ => {}
        }
        if let Some((delimiter, reader)) = here_document.take_if(|_| character == '\n') {
            let input = read_here_document(&mut characters, &delimiter);
            if let Some(reader) = done.get_mut(reader) {
                reader.input = input;
            }
        }
    }
    done.extend((!current.words.is_empty()).then_some(current));
    done
}

fn ends_word(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

fn read_word(characters: &mut Peekable<Chars>) -> String {
    let mut word = String::new();
    let mut quote = None;
    while let Some(character) = characters.next_if(|&next| quote.is_some() || !ends_word(next)) {
        match (character, quote) {
            ('"' | '\'', None) => quote = Some(character),
            (_, Some(open)) if open == character => quote = None,
            ('\\', None | Some('"')) => word.extend(characters.next().filter(|&next| next != '\n')),
            _ => word.push(character),
        }
    }
    word
}

fn read_here_document(characters: &mut Peekable<Chars>, delimiter: &str) -> String {
    let mut input = String::new();
    while characters.peek().is_some() {
        let start = input.len();
        input.extend(characters.by_ref().take_while(|&next| next != '\n'));
        if input[start..].trim() == delimiter {
            input.truncate(start);
            break;
        }
        input.push('\n');
    }
    input
}
