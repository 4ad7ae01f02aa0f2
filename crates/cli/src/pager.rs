//! Long output, a screen at a time.

use std::io::{self, BufWriter, IsTerminal, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;

use anstream::AutoStream;
use anyhow::Result;

use crate::{surroundings, terminal};

/// Runs the command line `$1`. If the shell finds no program in it to run, this says `$2` and prints the text itself.
const OR_PRINT: &str = r#"
trap : INT QUIT
sh -c "$1"
status=$?
case $status in 126|127) printf '%s\n' "$2" >&2; exec cat ;; esac
exit $status"#;

/// Has `print` write to a pager if standard output is a terminal. The pager then takes this process's place, so
/// that Ctrl-C is its own to handle.
pub fn paged(is_wanted: bool, print: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let pager = if is_wanted && io::stdout().is_terminal() { pager() } else { None };
    let Some(mut pager) = pager else { return Ok(print(&mut terminal::out())?) };
    // It has no name, and goes when the pager ends.
    let mut text = tempfile::tempfile()?;
    let mut out = BufWriter::new(AutoStream::new(text.try_clone()?, AutoStream::choice(&io::stdout())));
    print(&mut out)?;
    out.flush()?;
    text.rewind()?;
    let cause = pager.stdin(text.try_clone()?).exec();
    if cause.kind() != io::ErrorKind::NotFound {
        terminal::notice(format_args!("cannot run the pager: {cause}"));
    }
    io::copy(&mut text, &mut io::stdout())?;
    Ok(())
}

/// As in git: `PAGER` is a command line, and if it is empty there is none.
fn pager() -> Option<Command> {
    let mut command = match std::env::var_os("PAGER") {
        Some(line) if line.is_empty() => return None,
        Some(line) => {
            let mut shell = Command::new("sh");
            shell.args(["-c", OR_PRINT, "sh"]).arg(line);
            shell.arg("pifold: cannot run the pager that PAGER names, so this is printed without one");
            shell
        }
        None => Command::new("less"),
    };
    // Leave at once if it all fits, show colours, and leave the text on the screen.
    command.env("LESS", surroundings::variable("LESS").unwrap_or("FRX".into()));
    Some(command)
}
