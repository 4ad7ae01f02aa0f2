//! Tests of the replay library, on sessions that are written as the extension has Pi write them.

mod context;
mod damage;
mod diff;
mod losses;
mod recorder;
mod replay;
mod report;
mod scrubbed;
mod simulate;
