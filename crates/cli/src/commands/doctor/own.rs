//! pifold's side: the settings, the daemon, the store, and search by meaning.

use std::os::unix::fs::PermissionsExt;

use pifold_daemon::protocol::Request;
use pifold_daemon::status::{self, Status};
use pifold_daemon::{Client, Config, Settings, semantic};
use pifold_store::{Archive, Finding};

use super::{Check, State};
use crate::terminal::{counted, size};

pub fn checks(config: &Config) -> Vec<Check> {
    let settings = Settings::read(&config.settings_path());
    let mut checks =
        vec![Check::of("settings", State::Warning, unless(&settings.notices, "valid".to_owned()))];

    let status =
        Client::connect(config).and_then(|client| client.ask(&Request::Status(status::Request::Store)));
    let daemon =
        status.as_ref().map(|Status { version, pid, .. }| format!("pifold {version}, process {pid}"));
    checks.push(Check::of("daemon", State::Problem, daemon.map_err(ToString::to_string)));
    checks.extend(status.ok().map(|status| Check::of("store", State::Problem, store(status, &settings))));

    if settings.semantic {
        let semantic::Diagnosis { program, model, device } = semantic::diagnose(config, &settings);
        let parts = [("embedder", program), ("model", model), ("device", device)];
        checks.extend(parts.map(|(name, outcome)| Check::of(name, State::Warning, outcome)));
    }
    checks
}

fn store(
    Status { store, sessions, log_bytes, mut problems, .. }: Status,
    settings: &Settings,
) -> Result<String, String> {
    problems.retain(|problem| !settings.notices.contains(problem));
    match Archive::open(&store).and_then(|archive| archive.verify(&|_| ())) {
        Ok(findings) if problems.is_empty() && findings.iter().any(Finding::is_fault) => {
            problems.push(
                "the log is damaged; `pifold verify` says where, and `pifold repair` mends it".to_owned(),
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

fn unless(flaws: &[String], well: String) -> Result<String, String> {
    if flaws.is_empty() { Ok(well) } else { Err(flaws.join("; ")) }
}
