//! The commands, one a file.

mod browse;
mod completions;
mod connect;
mod context;
mod cut;
mod demo;
mod diff;
mod doctor;
mod export;
mod export_all;
mod forget;
mod index;
mod repair;
mod replay;
mod report;
mod resume;
mod scrub;
mod search;
mod serve;
mod sessions;
mod setup;
mod show;
mod simulate;
mod stats;
mod status;
mod stop;
mod sync;
mod sync_status;
mod verify;
mod why;

use anyhow::Result;
use pifold_settings::Config;

/// How a command that did its work came out.
pub enum Outcome {
    Success,
    /// Damage, a difference, or no hit.
    Finding,
}

#[derive(clap::Subcommand)]
pub enum Command {
    Demo(demo::Args),
    Setup(setup::Args),
    Browse(browse::Args),
    Search(search::Args),
    Show(show::Args),
    Sessions(sessions::Args),
    Resume(resume::Args),
    Why(why::Args),
    Stats(stats::Args),
    Index(index::Args),
    Sync(sync::Args),
    Export(export::Args),
    Cut(cut::Args),
    Context(context::Args),
    Diff(diff::Args),
    Replay(replay::Args),
    Simulate(simulate::Args),
    Report(report::Args),
    Verify(verify::Args),
    Repair(repair::Args),
    Forget(forget::Args),
    Scrub(scrub::Args),
    Status(status::Args),
    Doctor(doctor::Args),
    Serve(serve::Args),
    Stop(stop::Args),
    Completions(completions::Args),
    #[command(hide = true)]
    Connect(connect::Args),
}

impl Command {
    pub fn run(self, config: Config) -> Result<Outcome> {
        match self {
            Self::Demo(args) => args.run(&config),
            Self::Setup(args) => args.run(&config),
            Self::Browse(args) => args.run(&config),
            Self::Search(args) => args.run(&config),
            Self::Show(args) => args.run(&config),
            Self::Sessions(args) => args.run(&config),
            Self::Resume(args) => args.run(&config),
            Self::Why(args) => args.run(&config),
            Self::Stats(args) => args.run(&config),
            Self::Index(args) => args.run(&config),
            Self::Sync(args) => args.run(&config),
            Self::Export(args) => args.run(&config),
            Self::Cut(args) => args.run(&config),
            Self::Context(args) => args.run(&config),
            Self::Diff(args) => args.run(&config),
            Self::Replay(args) => args.run(&config),
            Self::Simulate(args) => args.run(&config),
            Self::Report(args) => args.run(&config),
            Self::Verify(args) => args.run(&config),
            Self::Repair(args) => args.run(&config),
            Self::Forget(args) => args.run(&config),
            Self::Scrub(args) => args.run(&config),
            Self::Status(args) => args.run(&config),
            Self::Doctor(args) => args.run(&config),
            Self::Serve(args) => args.run(&config),
            Self::Stop(args) => args.run(&config),
            Self::Completions(args) => args.run(),
            Self::Connect(args) => args.run(&config),
        }
    }
}
