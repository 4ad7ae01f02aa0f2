//! `pifold report`

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, ensure};
use pifold_replay::report_under;
use pifold_session::Session;
use pifold_settings::Config;
use serde_json::json;

use super::Outcome;
use crate::source::{Point, Source};
use crate::terminal;
use crate::tuning::Tuning;

const EXAMPLES: &str = "\
Examples:
  pifold report 019a -o report.html                   The session as it went
  pifold report 019a -o report.html --simulate        As it would have gone with pifold
  pifold report 019a -o small.html --window 32768     And with a small model";

/// Far more than a session's header takes.
const HEADER_BYTES: u64 = 64 << 10;

/// Draw a session's context, cuts and prunes as one self-contained web page
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file, or a stored session's id or name [default: this project's latest]
    session: Option<PathBuf>,
    /// The page to write, or - for standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Draw what `pifold simulate` gives; --window and --set imply this
    #[arg(long)]
    simulate: bool,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    point: Point,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let output = self.output.display();
        ensure!(
            !holds_session(&self.output),
            "{output} is a Pi session; give -o another name, such as report.html"
        );
        let tuned =
            if self.simulate || self.tuning.is_given() { Some(self.tuning.resolve(config)?) } else { None };
        let source = Source::open_or_latest(config, self.session.as_deref())?;
        let branch = source.branch(&self.point)?;
        let policy = tuned.map(|tuned| tuned.policy(&branch));
        let page = report_under(&source.session, &branch, policy.as_ref());
        let page = with_source(&page, &absolute(&source.path)?, &self.point);
        if self.output == Path::new("-") {
            terminal::verbatim().write_all(page.as_bytes())?;
        } else {
            fs::write(&self.output, &page).with_context(|| format!("cannot write {output}"))?;
            terminal::notice(format_args!("wrote {output} ({})", terminal::size(page.len() as u64)));
        }
        Ok(Outcome::Success)
    }
}

/// Tells the page where its session is, so that the commands which it suggests work from any folder.
fn with_source(page: &str, path: &Path, point: &Point) -> String {
    let source = json!({ "path": path.to_string_lossy(), "leaf": point.leaf, "at": point.at });
    // With no `<` in it, the text cannot close its element.
    let source = source.to_string().replace('<', "\\u003c");
    page.replacen(
        "</head>",
        &format!("<script type=\"application/json\" id=\"source\">{source}</script>\n</head>"),
        1,
    )
}

fn holds_session(path: &Path) -> bool {
    path.is_file() && File::open(path).is_ok_and(|file| Session::read(file.take(HEADER_BYTES)).is_ok())
}
