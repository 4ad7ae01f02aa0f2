//! Other settings, for one command.

use anyhow::{Result, anyhow};
use clap::value_parser;
use pifold_daemon::{Config, Settings};
use pifold_fold::Params;
use pifold_session::Tokens;
use serde_json::Value;

use crate::source;

pub const TOKEN_LIMIT: u64 = 1_000_000_000;

/// The model's window, and changes to the person's settings.
#[derive(clap::Args)]
pub struct Tuning {
    /// The model's context window [default: the one that pifold recorded, or else 131072]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1000..=TOKEN_LIMIT))]
    window: Option<u64>,
    /// Use this in place of what pifold.json says; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, Value)>,
}

/// The settings, with the changes made.
pub struct Tuned {
    settings: Settings,
    window: Option<Tokens>,
}

impl Tuning {
    pub fn is_given(&self) -> bool {
        self.window.is_some() || !self.set.is_empty()
    }

    pub fn resolve(&self, config: &Config) -> Result<Tuned> {
        let mut settings = source::settings(config);
        for (key, value) in &self.set {
            settings.set(key, value).map_err(|flaw| anyhow!("--set: {flaw}"))?;
        }
        Ok(Tuned { settings, window: self.window.map(Tokens) })
    }
}

impl Tuned {
    /// The parameters for a session. What no setting says, such as the model's prices, is as `recorded`.
    pub fn params(&self, recorded: Option<&Params>) -> Params {
        let usual = Params::default();
        let recorded = recorded.unwrap_or(&usual);
        let (window, reserve) = match self.window {
            Some(window) if window != recorded.window => (window, Params::PI_RESERVE),
            _ => (recorded.window, recorded.window - recorded.room),
        };
        Params {
            cache_read_permille: recorded.cache_read_permille,
            cache_write_permille: recorded.cache_write_permille,
            ..self.settings.params(window, reserve)
        }
    }
}

/// A value is JSON, or else a word, or words with commas between them.
fn assignment(text: &str) -> Result<(String, Value), String> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, such as cutAtTokens=80000")?;
    let words = || match value.contains(',') && value.contains(char::is_alphabetic) {
        true => value.split(',').map(str::trim).collect(),
        false => Value::from(value),
    };
    Ok((key.trim().to_owned(), serde_json::from_str(value).unwrap_or_else(|_| words())))
}
