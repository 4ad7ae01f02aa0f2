//! Masking of credentials, by their shape or by the name that they are assigned to.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::names::{Name, scan};

const MASK: &str = "[secret]";

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the pattern is valid")
}

/// Tokens that their issuers mark, and private keys.
static SHAPED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:sk-|[sr]k_live_|[sr]k_test_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|AIza|hf_|npm_|pypi-|gsk_|xai-)",
        r"[\w-]{20,}",
        r"|\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
        r"|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+",
        r"|-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|\z)",
    ))
});

/// What comes just before a secret.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?i:passw(?:or)?d|passphrase|secret|token|(?:api|access|private|secret)[_-]?key)\\?["']?[ \t]*[:=][ \t]*\\?["']?"#,
        r#"|_KEY=["']?"#,
        r#"|--(?:password|token|api-key) ["']?"#,
        r"|\b(?:Bearer|Authorization: Basic) ",
        r"|://[\w.%+-]*:",
    ))
});

/// `text` with each credential replaced by `[secret]`.
pub fn mask(text: &str) -> Cow<'_, str> {
    let spans = spans(text);
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for span in spans {
        if span.start >= copied {
            masked.push_str(&text[copied..span.start]);
            masked.push_str(MASK);
        }
        copied = copied.max(span.end);
    }
    Cow::Owned(masked + &text[copied..])
}

/// Calls `visit` with each name in `text` that is a credential, or holds a part of one.
pub(crate) fn names_in<'a>(text: &'a str, mut visit: impl FnMut(Name<'a>)) {
    let spans = spans(text);
    if spans.is_empty() {
        return;
    }
    let mut spans = spans.into_iter().peekable();
    scan(text, |name| {
        let start = name.text.as_ptr().addr() - text.as_ptr().addr();
        while spans.next_if(|span| span.end <= start).is_some() {}
        if spans.peek().is_some_and(|span| span.start < start + name.text.len()) {
            visit(name);
        }
    });
}

/// Whether `text`, such as a command line, names a file that usually holds credentials.
pub fn names_credential_file(text: &str) -> bool {
    text.split(|c: char| c.is_whitespace() || "\"'`;|&<>()=".contains(c)).any(is_credential_file)
}

/// Whether `path` is a file that usually holds credentials.
pub fn is_credential_file(path: &str) -> bool {
    const NAMES: [&str; 8] = [
        ".netrc",
        ".npmrc",
        ".pypirc",
        ".pgpass",
        ".git-credentials",
        "auth.json",
        "kubeconfig",
        ".htpasswd",
    ];
    const STARTS: [&str; 6] = [".env", "credentials", "secrets.", "id_rsa", "id_ed25519", "id_ecdsa"];
    const ENDS: [&str; 6] = [".env", ".pem", ".key", ".p12", ".pfx", ".keystore"];
    const FOLDERS: [&str; 4] = [".ssh/", ".aws/", ".gnupg/", ".kube/"];
    let name = path.rsplit('/').next().unwrap_or(path);
    NAMES.contains(&name)
        || STARTS.iter().any(|start| name.starts_with(start))
        || ENDS.iter().any(|end| name.ends_with(end))
        || FOLDERS.iter().any(|folder| path.contains(folder))
}

fn spans(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let shaped =
        SHAPED.find_iter(bytes).filter(|found| is_opaque(found.as_bytes())).map(|found| found.range());
    let labelled = LABEL.find_iter(bytes).filter_map(|label| value_after(bytes, label.range()));
    let mut spans: Vec<_> = shaped.chain(labelled).collect();
    spans.sort_by_key(|span| span.start);
    spans
}

/// Tells `sk-9f2…` from an identifier such as `npm_config_user_agent_string`.
fn is_opaque(token: &[u8]) -> bool {
    token.iter().any(u8::is_ascii_digit) || token.iter().filter(|byte| byte.is_ascii_uppercase()).count() > 4
}

/// The value after a label, unless it is code, such as a type, a variable or a call.
fn value_after(bytes: &[u8], label: Range<usize>) -> Option<Range<usize>> {
    const LONGEST_VALUE: usize = 4096;
    let (name, rest) = (&bytes[label.clone()], &bytes[label.end..]);
    let in_url = name.starts_with(b"://");
    let is_quoted = matches!(name.last(), Some(b'"' | b'\''));
    let is_part = |byte: &&u8| {
        byte.is_ascii_graphic()
            && !b"\"'`\\".contains(byte)
            && (is_quoted || !b",;()[]{}<>&".contains(byte))
            && !(in_url && b"@/".contains(byte))
    };
    let value = &rest[..rest.iter().take(LONGEST_VALUE).take_while(is_part).count()];
    let next = rest.get(value.len());
    let is_reference = value.starts_with(b"$") || value.starts_with(b"<") || next == Some(&b'(');
    let is_secret = if in_url {
        !value.is_empty() && next == Some(&b'@')
    } else {
        // `PASSWORD=word`, as a shell or an `.env` file has it, is a literal even without quotes.
        let is_literal = is_quoted || (name.ends_with(b"=") && !name.contains(&b' '));
        let is_password = name[0].eq_ignore_ascii_case(&b'p');
        let has_digit = value.iter().any(u8::is_ascii_digit);
        let is_number = value.iter().all(u8::is_ascii_digit);
        (is_literal && value.len() >= if is_password { 4 } else { 16 })
            || (has_digit && !is_number && value.len() >= 7)
    };
    (is_secret && !is_reference).then(|| label.end..label.end + value.len())
}
