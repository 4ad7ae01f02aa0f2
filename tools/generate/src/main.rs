//! Writes generated sessions into a folder.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Parser;
use pifold_generate::{Recipe, fork};

/// Writes generated Pi sessions into a folder, as 0.jsonl, 1.jsonl and so on.
#[derive(Parser)]
struct Arguments {
    /// The folder, which is created if need be
    folder: PathBuf,
    /// The same seed gives the same files
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many sessions. Every twentieth is a fork of the one before it
    #[arg(long, default_value_t = 1)]
    files: u64,
    /// Entries in each, of 2 to 3 KB
    #[arg(long, default_value_t = 200)]
    entries: usize,
    /// Give each session one branch only
    #[arg(long)]
    linear: bool,
    /// Never use a name in a second task
    #[arg(long)]
    only_new_names: bool,
    /// Have each reply record its tokens and their cost
    #[arg(long)]
    priced: bool,
    /// The folder that the sessions' projects are in
    #[arg(long, value_name = "FOLDER")]
    projects: Option<String>,
}

fn main() -> io::Result<()> {
    let arguments = Arguments::parse();
    fs::create_dir_all(&arguments.folder)?;
    let path = |number: u64| arguments.folder.join(format!("{number}.jsonl"));
    for number in 0..arguments.files {
        let mut recipe = Recipe::new(arguments.seed * 1_000_000 + number).entries(arguments.entries);
        if arguments.linear {
            recipe = recipe.linear();
        }
        if arguments.only_new_names {
            recipe = recipe.only_new_names();
        }
        if arguments.priced {
            recipe = recipe.priced();
        }
        if let Some(projects) = &arguments.projects {
            recipe = recipe.within(projects);
        }
        let mut file = BufWriter::new(File::create(path(number))?);
        if number % 20 == 19 {
            file.write_all(fork(&fs::read_to_string(path(number - 1))?).as_bytes())?;
        } else {
            recipe.write(&mut file)?;
        }
        file.flush()?;
    }
    Ok(())
}
