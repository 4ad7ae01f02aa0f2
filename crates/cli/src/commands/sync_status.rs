//! What `status` and `doctor` say about syncing.

use pifold_daemon::SyncStatus;
use pifold_sync::Machine;

use super::sync::name_of;
use crate::terminal::{counted, local_time};

/// Each run in CI is a machine of its own.
const MACHINE_LIMIT: usize = 8;

/// The remote, and what is going on with it.
pub fn remote(status: &SyncStatus) -> String {
    let mut text =
        format!("{}, {}", status.standing.remote, if status.automatic { "by itself" } else { "on request" });
    if let Some(progress) = status.progress {
        text += &format!("; {}", name_of(progress.phase).to_lowercase());
        if let Some(percent) = (progress.done_bytes * 100).checked_div(progress.all_bytes) {
            text += &format!(", {percent}% done");
        }
    } else if let Some(cause) = &status.offline {
        text += &format!("; offline ({cause})");
    } else if status.standing.machines.is_empty() {
        text += "; no exchange yet";
    }
    text
}

/// Each machine's last exchange.
pub fn machines(status: &SyncStatus) -> Vec<String> {
    let described = |Machine { name, is_own, last_exchange }: &Machine| {
        format!(
            "{name}{}: last exchange {}",
            if *is_own { " (this one)" } else { "" },
            local_time(last_exchange)
        )
    };
    let all = &status.standing.machines;
    let mut lines = Vec::from_iter(all.iter().take(MACHINE_LIMIT).map(described));
    if all.len() > MACHINE_LIMIT {
        lines.push(format!("and {} before those", counted(all.len() - MACHINE_LIMIT, "machine")));
    }
    lines
}
