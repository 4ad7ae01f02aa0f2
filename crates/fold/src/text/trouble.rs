//! Picking the lines of a tool's output that say what went wrong.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

/// Pi's own last line on a command that failed.
pub const EXIT_NOTE: &str = "Command exited with code";

/// Programs report in English whatever their users speak.
static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let signs = [
        "error:",
        "error[",
        "error ts",
        ": error",
        "fatal:",
        "failed",
        "fail ",
        "panicked",
        "exception",
        "✗",
        "×",
        "not found",
        "no such file",
        "denied",
        "cannot ",
        "could not",
        "timed out",
        "unknown ",
        "invalid ",
        "unrecognized ",
        "warning:",
    ];
    AhoCorasick::builder().ascii_case_insensitive(true).build(signs).expect("the signs are few")
});

/// Whether `output` has a compiler's or a test runner's own words for a failure.
pub fn has_errors(output: &str) -> bool {
    static VERDICTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let verdicts = [
            ": error",
            "error[E",
            "\nerror: ",
            "FAILED",
            "FAIL ",
            "npm error",
            "npm ERR!",
            "FAIL:",
            "panicked at",
            "Traceback (most",
        ];
        AhoCorasick::new(verdicts).expect("the verdicts are few")
    });
    output.starts_with("error: ") || VERDICTS.is_match(output)
}

/// The lines of `output` that report a problem.
pub fn lines(output: &str) -> impl Iterator<Item = &str> {
    let mut seen_to = 0;
    SIGNS.find_iter(output).filter_map(move |sign| {
        if sign.start() < seen_to {
            return None;
        }
        let start = output[..sign.start()].rfind('\n').map_or(0, |at| at + 1);
        seen_to = output[sign.end()..].find('\n').map_or(output.len(), |at| sign.end() + at);
        Some(output[start..seen_to].trim())
    })
}

/// The last line of `output` that says anything.
pub fn last_line(output: &str) -> Option<&str> {
    let says_something = |line: &&str| line.contains(char::is_alphanumeric) && !line.contains(EXIT_NOTE);
    output.lines().rev().map(str::trim).find(says_something).filter(|line| *line != "(no output)")
}

/// The one line that best says why a call failed.
pub fn cause(output: &str) -> Option<&str> {
    let is_warning = |line: &&str| line.to_ascii_lowercase().contains("warning:");
    // A Python traceback names its error last, after lines of code that may well say "error" too.
    let is_traceback = output.contains("Traceback (most recent call last)");
    let raised = || {
        output.lines().rev().find(|line| line.split_once(": ").is_some_and(|(name, _)| is_exception(name)))
    };
    let raised = is_traceback.then(raised).flatten();
    raised.or_else(|| lines(output).find(|line| !is_warning(line))).or_else(|| last_line(output))
}

fn is_exception(name: &str) -> bool {
    !name.contains(' ') && (name.ends_with("Error") || name.ends_with("Exception"))
}
