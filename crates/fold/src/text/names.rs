//! Finding exact names in text: the strings that cannot be guessed or paraphrased.

use std::sync::LazyLock;

use foldhash::HashSet;

const SHORTEST: usize = 5;
const LONGEST: usize = 72;
const LONGEST_URL: usize = 120;
/// A longer run with no space in it is data, such as base64 or minified code.
const LONGEST_RUN: usize = 300;

static FILE_EXTENSIONS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("extensions.txt").split_whitespace().collect());

/// What sort of thing a name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `camelCase` or `snake_case`.
    Identifier,
    /// A file's name, with or without folders.
    File,
    /// A folder, a package or a branch: `/etc/nginx/sites`, `@scope/name`, `fix-token-refresh`.
    Place,
    /// A commit hash or a UUID.
    Hash,
    /// `--dry-run`.
    Flag,
    /// `1.10.0`.
    Version,
    /// `https://…`.
    Url,
    /// `ENOENT`, `TS2345`.
    ErrorCode,
}

/// A name, where it stands in a text.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    /// The name as it is written.
    pub text: &'a str,
    /// What sort of thing it is.
    pub kind: Kind,
}

impl<'a> Name<'a> {
    /// What stays the same however the name is written: for a file, its name without folders.
    pub fn key(&self) -> &'a str {
        match self.kind {
            Kind::File => self.text.rsplit('/').next().unwrap_or(self.text),
            _ => self.text,
        }
    }
}

/// Calls `visit` with each name in `text`, in order.
pub fn scan<'a>(text: &'a str, mut visit: impl FnMut(Name<'a>)) {
    const BLOCK: usize = 1024;
    let bytes = text.as_bytes();
    let mut seams = [0u8; BLOCK];
    let mut scanned = 0;
    // Most text is plain words. Marking the seams of a block first lets vector instructions skip them.
    for block in (1..bytes.len()).step_by(BLOCK) {
        let seams = &mut seams[..BLOCK.min(bytes.len() - block)];
        for ((seam, &before), &byte) in seams.iter_mut().zip(&bytes[block - 1..]).zip(&bytes[block..]) {
            *seam = u8::from(is_seam(before, byte));
        }
        let mut from = scanned.max(block) - block;
        while let Some(found) = seams.get(from..).and_then(|rest| memchr::memchr(1, rest)) {
            scanned = read_run(text, scanned, block + from + found, &mut visit);
            from = scanned - block;
        }
    }
}

/// Whether two bytes, side by side, show that they are not in a plain word or number.
fn is_seam(before: u8, byte: u8) -> bool {
    let is_letter = |byte: u8| (byte | 0x20).wrapping_sub(b'a') < 26;
    let is_digit = |byte: u8| byte.wrapping_sub(b'0') < 10;
    let is_upper = |byte: u8| byte.wrapping_sub(b'A') < 26;
    let joins = (before == b'_') | (before.wrapping_sub(b'-') < 3);
    (joins & (is_letter(byte) | is_digit(byte)))
        | (((before.wrapping_sub(b'a') < 26) | (before == b'E')) & is_upper(byte))
        | (is_letter(before) & is_digit(byte))
        | (is_digit(before) & is_letter(byte))
}

const WORD: u8 = 1;
const DOT: u8 = 2;
const SLASH: u8 = 4;
const DASH: u8 = 8;
const OTHER: u8 = 16;

/// The part that each byte can play in a run, or 0 if it ends one.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD,
            b'.' => DOT,
            b'/' => SLASH,
            b'-' => DASH,
            b'@' | b'~' | b'+' => OTHER,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Reads the run of bytes around `seam`, and returns where it ends.
fn read_run<'a>(text: &'a str, floor: usize, seam: usize, visit: &mut impl FnMut(Name<'a>)) -> usize {
    let bytes = text.as_bytes();
    let mut classes = 0;
    let mut ends_run = |byte: &u8| {
        classes |= CLASSES[usize::from(*byte)];
        CLASSES[usize::from(*byte)] == 0
    };
    let start = bytes[floor..seam].iter().rposition(&mut ends_run).map_or(floor, |at| floor + at + 1);
    let end = bytes[seam..].iter().position(&mut ends_run).map_or(bytes.len(), |at| seam + at);
    let run = &text[(start + escape_length(&bytes[..start], bytes[start])).min(end)..end];
    if classes == WORD {
        read_word(run, visit);
    } else if run.starts_with("//") && text[..start].ends_with(':') {
        return read_url(text, start, visit);
    } else if run.len() <= LONGEST_RUN {
        read_compound(run.trim_end_matches(['.', '-', '/', '+']), classes, visit);
    }
    end
}

/// How much of a run that starts with `first` is the rest of an escape: `\n` in quoted JSON, `%20` in a URL.
fn escape_length(before: &[u8], first: u8) -> usize {
    const LONGEST_WINDOWS_PATH: usize = 260;
    match before.last() {
        Some(b'\\') if matches!(first, b'n' | b't' | b'r') => {
            let near = &before[before.len().saturating_sub(LONGEST_WINDOWS_PATH)..];
            let word = near.rsplit(|byte| b" \n\"'`(=".contains(byte)).next().unwrap_or(near);
            usize::from(!matches!(word, [b'A'..=b'Z', b':', b'\\', ..] | [b'.', b'\\', ..]))
        }
        Some(b'%') if matches!(first, b'0'..=b'9' | b'A'..=b'F') => 2,
        _ => 0,
    }
}

fn read_url<'a>(text: &'a str, slashes: usize, visit: &mut impl FnMut(Name<'a>)) -> usize {
    let scheme = text[..slashes - 1].trim_end_matches(|c: char| c.is_ascii_lowercase()).len();
    let start = scheme + escape_length(&text.as_bytes()[..scheme], text.as_bytes()[scheme]);
    let mut open_brackets = 0;
    let ends_url = |character: char| {
        open_brackets += i32::from(character == '(') - i32::from(character == ')');
        open_brackets < 0 || !character.is_ascii_graphic() || "\"'`<>[]{}\\|,$".contains(character)
    };
    let end = text[slashes..].find(ends_url).map_or(text.len(), |at| slashes + at);
    let url = text[start..end].trim_end_matches(['.', ':', ';', '?', '*']);
    if url.len() <= LONGEST_URL && start + url.len() > slashes + 2 {
        visit(Name { text: url, kind: Kind::Url });
    }
    end
}

fn read_compound<'a>(run: &'a str, classes: u8, visit: &mut impl FnMut(Name<'a>)) {
    // A diff puts `+` or `-` before a line.
    let bare = run.trim_start_matches(['+', '-']);
    let kind = if run.starts_with("--") && classes & (SLASH | DOT) == 0 && run.len() - bare.len() == 2 {
        return visit_sized(run, Kind::Flag, visit);
    } else if classes & DOT != 0 && is_file(bare) {
        Some(Kind::File)
    } else if classes & SLASH != 0 {
        if is_random(bare) {
            return;
        }
        is_place(bare).then_some(Kind::Place)
    } else if classes & DOT != 0 {
        is_version(bare).then_some(Kind::Version)
    } else if bare.len() == 36 && bare.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-') {
        Some(Kind::Hash)
    } else {
        is_slug(bare).then_some(Kind::Place)
    };
    match kind {
        Some(Kind::File) => {
            // The folders are often too long to show, and one of them may be a name in itself.
            read_words(&bare[..bare.rfind('/').unwrap_or(0)], visit);
            visit_sized(telling_part(bare), Kind::File, visit);
        }
        Some(kind) if bare.len() <= LONGEST => visit_sized(bare, kind, visit),
        _ => read_words(bare, visit),
    }
}

fn read_words<'a>(run: &'a str, visit: &mut impl FnMut(Name<'a>)) {
    let mut start = 0;
    for word in run.as_bytes().split(|&byte| CLASSES[usize::from(byte)] != WORD) {
        read_word(&run[start..start + word.len()], visit);
        start += word.len() + 1;
    }
}

fn read_word<'a>(word: &'a str, visit: &mut impl FnMut(Name<'a>)) {
    if !(SHORTEST..=LONGEST).contains(&word.len()) {
        return;
    }
    let bytes = word.as_bytes();
    let has_digit = bytes.iter().any(u8::is_ascii_digit);
    let has_parts = bytes.windows(2).any(|pair| match pair {
        [b'a'..=b'z', b'A'..=b'Z'] => true,
        [before, b'_'] => *before != b'_',
        _ => false,
    });
    let kind = if has_parts && (!bytes[0].is_ascii_digit() || is_numbered_name(word)) {
        if has_digit && is_random(word) {
            return;
        }
        Kind::Identifier
    } else if has_digit
        && word.len() >= 7
        && bytes.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    {
        if bytes.iter().all(u8::is_ascii_digit) {
            return;
        }
        Kind::Hash
    } else if is_error_code(word) {
        Kind::ErrorCode
    } else {
        return;
    };
    visit(Name { text: word, kind });
}

fn visit_sized<'a>(text: &'a str, kind: Kind, visit: &mut impl FnMut(Name<'a>)) {
    if (SHORTEST..=LONGEST).contains(&text.len()) {
        visit(Name { text, kind });
    }
}

fn is_file(run: &str) -> bool {
    run.rsplit_once('.').is_some_and(|(stem, extension)| {
        stem.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_') && FILE_EXTENSIONS.contains(extension)
    })
}

/// As much of the end of `path` as a name may hold, less the folders if their starting point is unknown.
fn telling_part(mut path: &str) -> &str {
    let is_adrift =
        path.starts_with("./") || path.starts_with("../") || (path.starts_with('/') && !is_rooted(path));
    while let Some((_, rest)) = path.split_once('/').filter(|_| is_adrift || path.len() > LONGEST) {
        path = rest;
    }
    path
}

/// Whether `path` starts at the root, rather than after a `*` or a variable.
fn is_rooted(path: &str) -> bool {
    const ROOTS: [&str; 13] = [
        "/Users/",
        "/app/",
        "/data/",
        "/etc/",
        "/home/",
        "/mnt/",
        "/opt/",
        "/private/",
        "/root/",
        "/srv/",
        "/tmp/",
        "/usr/",
        "/var/",
    ];
    ROOTS.iter().any(|root| path.starts_with(root))
}

fn is_place(run: &str) -> bool {
    let is_anchored = run.starts_with(['/', '@', '~', '.']) && run[1..].contains('/');
    let is_adrift = run.starts_with("./") || run.starts_with("../") || run.contains("//");
    (is_anchored || run.matches('/').count() > 2)
        && !is_adrift
        && !["/dev/null", "/usr/bin/env"].contains(&run)
}

/// Such as `fix-token-refresh`, but not `a-zA-Z` or `rwxr-xr-x`.
fn is_slug(run: &str) -> bool {
    let is_part =
        |part: &str| part.len() > 1 && part.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
    run.starts_with(|c: char| c.is_ascii_lowercase())
        && run.split('-').count() > 2
        && run.split('-').all(is_part)
        && !is_random(run)
}

/// Such as `0042_add_sessions`, but not `1_000` or `3rdParty`.
fn is_numbered_name(word: &str) -> bool {
    word.split_once('_').is_some_and(|(_, rest)| rest.starts_with(|c: char| c.is_ascii_alphabetic()))
}

fn is_version(run: &str) -> bool {
    if !matches!(run.as_bytes(), [b'0'..=b'9', ..] | [b'v', b'0'..=b'9', ..]) {
        return false;
    }
    let numbers = run.trim_start_matches('v').split(['-', '+']).next().unwrap_or(run);
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    numbers.split('.').all(is_number) && numbers.split('.').count() > 2
}

fn is_error_code(word: &str) -> bool {
    const ERRNO_STARTS: [&str; 12] = [
        "ENO", "EACC", "EADDR", "EAGAIN", "EBUSY", "ECONN", "EEXIST", "EINVAL", "EIS", "EPERM", "EPIPE",
        "ETIME",
    ];
    let digits = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let is_numbered = (1..=4).contains(&(word.len() - digits.len()))
        && (3..=5).contains(&digits.len())
        && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_numbered || (digits.is_empty() && ERRNO_STARTS.iter().any(|start| word.starts_with(start)))
}

/// Whether `text` changes between capitals, small letters and digits as often as base64 or a key does.
fn is_random(text: &str) -> bool {
    let changes = text.as_bytes().windows(2).filter(|pair| {
        matches!(
            pair,
            [b'a'..=b'z', b'A'..=b'Z' | b'0'..=b'9'] | [b'A'..=b'Z', b'0'..=b'9'] | [b'0'..=b'9', b'A'..=b'Z' | b'a'..=b'z']
        )
    });
    text.len() >= 16 && changes.count() * 4 > text.len()
}
