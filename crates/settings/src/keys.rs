//! Each setting's name, and what it accepts.

use std::time::Duration;

use pifold_session::Tokens;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::advisors;
use crate::globs::{as_written, compile};
use crate::settings::{AgentScope, Device, Settings, Share};

/// Far above any model's window, and far below where arithmetic on sizes could overflow.
const COUNT_LIMIT: u64 = 1_000_000_000;

type Setter = fn(&mut Settings, &Value) -> Result<(), String>;

const KEYS: &[(&str, Setter)] = &[
    ("overrideDefaultCompaction", |all, value| put(&mut all.override_default_compaction, flag(value))),
    ("skipForProviders", |all, value| put(&mut all.skip_for_providers, names(value))),
    ("skipCustomTypes", |all, value| put(&mut all.skip_custom_types, names(value))),
    ("summaryTokens", |all, value| put(&mut all.summary_tokens, count(value, 200).map(Tokens))),
    ("keepTokens", |all, value| put(&mut all.keep_tokens, count(value, 0).map(Tokens))),
    ("trackCommands", |all, value| put(&mut all.track_commands, names(value))),
    ("cutAt", |all, value| put(&mut all.cut_at, share(value, 10))),
    ("cutAtTokens", |all, value| put(&mut all.cut_at_tokens, count(value, 2000).map(Tokens))),
    ("prune", |all, value| put(&mut all.prune, flag(value))),
    ("pruneAt", |all, value| put(&mut all.prune_at, share(value, 0))),
    ("pruneMinChars", |all, value| put(&mut all.prune_min_chars, count(value, 0).map(|n| n as usize))),
    ("protectTokens", |all, value| put(&mut all.protect_tokens, count(value, 0).map(Tokens))),
    ("pruneAfterTurns", |all, value| put(&mut all.prune_after_turns, count(value, 0).map(|n| n as usize))),
    ("excludeTools", |all, value| put(&mut all.exclude_tools, names(value))),
    ("paybackTurns", |all, value| put(&mut all.payback_turns, count(value, 1))),
    ("recapModel", |all, value| put(&mut all.recap_model, advisors::recap_model(value))),
    ("scorer", |all, value| put(&mut all.scorer, advisors::scorer(value))),
    ("roots", |all, value| put(&mut all.roots, names(value))),
    ("exclude", |all, value| put(&mut all.exclude, globs(value))),
    ("keepDeleted", |all, value| put(&mut all.keep_deleted, flag(value))),
    ("eraseAfterSecs", |all, value| put(&mut all.erase_after, count(value, 0).map(Duration::from_secs))),
    ("agentScope", |all, value| {
        put(&mut all.agent_scope, read::<AgentScope>(value, r#""session", "project" or "all""#))
    }),
    ("semantic", |all, value| put(&mut all.semantic, flag(value))),
    ("embeddingModel", |all, value| {
        put(&mut all.embedding_model, read::<String>(value, "a model's name on Hugging Face, or a folder"))
    }),
    ("device", |all, value| put(&mut all.device, read::<Device>(value, r#""auto", "gpu" or "cpu""#))),
    ("sync", |all, value| put(&mut all.sync, word(value, "a folder, or s3://BUCKET/PREFIX"))),
    ("syncKeyFile", |all, value| put(&mut all.sync_key_file, word(value, "the path of a file"))),
    ("machineName", |all, value| put(&mut all.machine_name, word(value, "a name"))),
];

impl Settings {
    /// Sets the setting that the file calls `key`. `null` leaves it as it is.
    pub fn set(&mut self, key: &str, value: &Value) -> Result<(), String> {
        let Some((_, set)) = KEYS.iter().find(|(name, _)| *name == key) else {
            return Err(format!("{key:?} is not a setting{}", suggestion(key)));
        };
        if value.is_null() {
            return Ok(());
        }
        set(self, value).map_err(|expected| format!("{key} should be {expected}"))
    }
}

fn suggestion(key: &str) -> String {
    let likeness = |name: &str| strsim::jaro_winkler(&key.to_lowercase(), &name.to_lowercase());
    let nearest = KEYS.iter().map(|(name, _)| *name).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let near_enough = nearest.filter(|name| likeness(name) > 0.8);
    near_enough.map(|name| format!("; did you mean {name:?}?")).unwrap_or_default()
}

fn put<T>(field: &mut impl From<T>, value: Result<T, String>) -> Result<(), String> {
    *field = value?.into();
    Ok(())
}

fn read<T: DeserializeOwned>(value: &Value, expected: &str) -> Result<T, String> {
    T::deserialize(value).map_err(|_| format!("{expected}, not {value}"))
}

/// `"900"` and `"true"` can mean only one thing.
fn unquoted(value: &Value) -> Value {
    value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone())
}

fn flag(value: &Value) -> Result<bool, String> {
    read(&unquoted(value), "true or false")
}

fn word(value: &Value, expected: &str) -> Result<String, String> {
    match read::<String>(value, expected)?.trim() {
        "" => Err(format!("{expected}, not {value}")),
        word => Ok(word.to_owned()),
    }
}

/// A lone string is a list of one.
fn names(value: &Value) -> Result<Vec<String>, String> {
    match value {
        Value::String(name) => Ok(vec![name.clone()]),
        _ => read(value, "a list of strings"),
    }
}

fn globs(value: &Value) -> Result<Vec<String>, String> {
    let globs = names(value)?;
    for glob in &globs {
        globset::Glob::new(glob).map_err(|flaw| format!("a list of globs ({flaw})"))?;
        // Each is well-formed, and would match nothing.
        if glob.starts_with('$') || glob.starts_with("../") {
            return Err(format!("a list of globs that start with /, ~ or a name, not {glob:?}"));
        }
    }
    let spellings = Vec::from_iter(globs.iter().flat_map(|glob| as_written(glob, None)));
    compile(&spellings).map_err(|flaw| format!("fewer or simpler globs ({})", flaw.kind()))?;
    Ok(globs)
}

fn count(value: &Value, least: u64) -> Result<u64, String> {
    let typed = value.as_str().and_then(|text| text.parse().ok()).map(|Tokens(count)| count as f64);
    let whole = typed.or(value.as_f64()).filter(|number| number.fract() == 0.0 && *number >= 0.0);
    let within = whole.map(|number| number as u64).filter(|count| (least..=COUNT_LIMIT).contains(count));
    within.ok_or_else(|| format!("a whole number from {least} to {COUNT_LIMIT}, not {value}"))
}

fn share(value: &Value, least_percent: u64) -> Result<Share, String> {
    let least = least_percent as f64 / 100.0;
    let within = unquoted(value).as_f64().filter(|share| (least..=1.0).contains(share));
    let percent = within.map(|share| Share((share * 100.0).round() as u64));
    percent.ok_or_else(|| format!("a share of the room from {least} to 1, such as 0.6, not {value}"))
}
