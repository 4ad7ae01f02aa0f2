//! Exchanges between stores in scratch folders, through a remote in memory or in a folder.

mod cloud;
mod disk;
mod erasing;
mod files;
mod machine;
mod remotes;
mod simulation;
