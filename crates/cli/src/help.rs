//! `pifold --help`, with the commands grouped by task, which clap does not do.

use std::fmt::Write;

use crate::terminal::HEADING;

/// A command that is not here is listed last.
const TASKS: [(&str, &[&str]); 6] = [
    ("Get started", &["demo", "setup", "doctor"]),
    ("Work with your history", &["browse", "search", "sessions", "show", "resume", "why", "stats"]),
    ("See what the model saw", &["cut", "context", "diff", "replay", "simulate", "report"]),
    ("Look after the store", &["index", "status", "export", "sync", "verify", "repair"]),
    ("Erase", &["forget", "scrub"]),
    ("More", &[]),
];

pub fn with_commands_by_task(program: clap::Command) -> clap::Command {
    let place_of = |name: &str| {
        let within = |(task, (_, names)): (usize, &(_, &[&str]))| {
            Some((task, names.iter().position(|it| *it == name)?))
        };
        TASKS.iter().enumerate().find_map(within).unwrap_or((TASKS.len() - 1, 0))
    };
    let mut commands = Vec::from_iter(program.get_subcommands().filter(|command| !command.is_hide_set()));
    commands.sort_by_key(|command| place_of(command.get_name()));
    let heading = HEADING.underline();
    let mut list = String::new();
    for group in commands.chunk_by(|one, next| place_of(one.get_name()).0 == place_of(next.get_name()).0) {
        let _ = writeln!(list, "{heading}{}:{heading:#}", TASKS[place_of(group[0].get_name()).0].0);
        for command in group {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(list, "  {HEADING}{:12}{HEADING:#} {about}", command.get_name());
        }
        list.push('\n');
    }
    program.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    ))
}
