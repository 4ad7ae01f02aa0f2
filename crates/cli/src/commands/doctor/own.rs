//! pifold's side: the settings, the daemon, the store, and search by meaning.

use std::os::unix::fs::PermissionsExt;

use pifold_daemon::{Client, Status, SyncStatus, usual_log};
use pifold_index::{Diagnosis, diagnose};
use pifold_settings::{Config, Settings, SettingsInForce};
use pifold_store::{Archive, Finding};

use super::check::{Check, Health};
use crate::commands::sync_status;
use crate::terminal::{counted, size};

pub fn checks(config: &Config) -> Vec<Check> {
    let settings = SettingsInForce::of(config).current();
    let mut checks =
        vec![Check::of("settings", Health::Warning, unless(&settings.notices, "valid".to_owned()))];

    let mut log = usual_log(&config.store);
    match Client::connect(config) {
        Err(error) => checks.push(Check::of("daemon", Health::Problem, Err(error.to_string()))),
        Ok(client) => {
            let status = client.status();
            let version =
                status.as_ref().map(|status| format!("pifold {}, ", status.version)).unwrap_or_default();
            checks.push(Check::of(
                "daemon",
                Health::Problem,
                Ok(format!("{version}process {}", client.identity.pid)),
            ));
            let sync = status.as_ref().ok().and_then(|status| status.sync.as_ref()).map(sync);
            let store = match status {
                Ok(status) => store(status, &settings),
                Err(error) => Err(format!("it does not open, though cuts go on without it: {error}")),
            };
            checks.push(Check::of("store", Health::Problem, store));
            checks.extend(sync);
            log = client.identity.log.unwrap_or(log);
        }
    }
    if log.exists() {
        checks.push(Check::of(
            "log",
            Health::Warning,
            Ok(format!("the daemon's errors are in {}", log.display())),
        ));
    }

    if settings.semantic {
        let Diagnosis { program, model, device } = diagnose(config, &settings);
        let parts = [("embedder", program), ("model", model), ("device", device)];
        checks.extend(parts.map(|(name, outcome)| Check::of(name, Health::Warning, outcome)));
    }
    checks
}

fn store(
    Status { store, sessions, log_bytes, mut problems, sync, .. }: Status,
    settings: &Settings,
) -> Result<String, String> {
    problems.retain(|problem| !settings.notices.contains(problem));
    problems.retain(|problem| sync.as_ref().is_none_or(|sync| sync.problem.as_ref() != Some(problem)));
    match Archive::open(&store).and_then(|archive| archive.verify(&|_| ())) {
        Ok(findings) if problems.is_empty() && findings.iter().any(Finding::is_fault) => {
            problems.push(
                "the log is damaged; `pifold verify` says where, and `pifold repair` fixes it".to_owned(),
            );
        }
        Ok(_) => {}
        Err(error) => problems.push(error.to_string()),
    }
    if store.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o077 != 0) {
        problems.push(format!("other users can open its folder; run `chmod 700 {}`", store.display()));
    }
    unless(
        &problems,
        format!("{}, {}, in {}", counted(sessions, "session"), size(log_bytes), store.display()),
    )
}

fn sync(status: &SyncStatus) -> Check {
    let parts = [vec![sync_status::remote(status)], sync_status::machines(status)].concat().join("; ");
    let outcome = match (&status.problem, status.standing.skipped.first()) {
        (Some(problem), _) => Err(format!("{problem}; {parts}")),
        (None, Some(skipped)) => Err(format!("{parts}; skipped {}: {}", skipped.name, skipped.reason)),
        (None, None) => Ok(parts),
    };
    Check::of("sync", Health::Warning, outcome)
}

fn unless(flaws: &[String], well: String) -> Result<String, String> {
    if flaws.is_empty() { Ok(well) } else { Err(flaws.join("; ")) }
}
