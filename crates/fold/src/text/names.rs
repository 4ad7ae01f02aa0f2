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
    let run = &text[start..end];
    if classes == WORD {
        read_word(run, visit);
    } else if run.starts_with("//") && text[..start].ends_with(':') {
        return read_url(text, start, visit);
    } else if run.len() <= LONGEST_RUN {
        read_compound(run.trim_end_matches(['.', '-', '/', '+']), classes, visit);
    }
    end
}

fn read_url<'a>(text: &'a str, slashes: usize, visit: &mut impl FnMut(Name<'a>)) -> usize {
    let start = text[..slashes - 1].trim_end_matches(|c: char| c.is_ascii_lowercase()).len();
    let ends_url = |c: char| !c.is_ascii_graphic() || "\"'`<>()[]{}\\|,$".contains(c);
    let end = text[slashes..].find(ends_url).map_or(text.len(), |at| slashes + at);
    let url = text[start..end].trim_end_matches(['.', ':', ';']);
    if url.len() <= LONGEST_URL {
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
        let is_rooted = bare.starts_with(['/', '@', '~', '.']) && bare[1..].contains('/');
        (is_rooted || bare.matches('/').count() > 2).then_some(Kind::Place)
    } else if classes & DOT != 0 {
        is_version(bare).then_some(Kind::Version)
    } else if bare.len() == 36 && bare.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-') {
        Some(Kind::Hash)
    } else {
        let is_slug = bare.matches('-').count() > 1 && bare.starts_with(|c: char| c.is_ascii_lowercase());
        (is_slug && !is_random(bare)).then_some(Kind::Place)
    };
    match kind {
        Some(Kind::File) => visit_sized(last_folders(bare), Kind::File, visit),
        Some(kind) => visit_sized(bare, kind, visit),
        None => {
            let mut start = 0;
            for word in bare.as_bytes().split(|&byte| CLASSES[usize::from(byte)] != WORD) {
                read_word(&bare[start..start + word.len()], visit);
                start += word.len() + 1;
            }
        }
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
    let kind = if has_parts && !bytes[0].is_ascii_digit() {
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

/// As much of the end of `path` as a name may hold.
fn last_folders(mut path: &str) -> &str {
    while let Some((_, rest)) = path.split_once('/').filter(|_| path.len() > LONGEST) {
        path = rest;
    }
    path
}

fn is_version(run: &str) -> bool {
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
