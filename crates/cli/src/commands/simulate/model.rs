//! `--model` and `--prices`: another model in place of those that answered.

use std::str::FromStr;

use pifold_fold::{Model, Prices};
use pifold_session::Tokens;

/// No provider prices its cache further than this from plain input, either way.
const WIDEST_RATIO: f64 = 1000.0;

/// Dollars for a million tokens, as providers list them.
#[derive(Clone, Copy)]
pub struct PriceList {
    input: f64,
    cache_read: f64,
    cache_write: f64,
}

impl PriceList {
    pub fn dollars_per_token(self) -> f64 {
        self.input / 1e6
    }

    /// The model `name`, which is `PROVIDER/ID` or just the id, at these prices.
    pub fn model(self, name: &str) -> Model {
        let (provider, id) = name.split_once('/').unwrap_or(("", name));
        let permille = |price: f64| (price / self.input * 1000.0).round() as u64;
        let mut model = Model::named(provider, id);
        model.prices = vec![Prices::new(Tokens(0), permille(self.cache_read), permille(self.cache_write))];
        model
    }
}

impl FromStr for PriceList {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write three prices in dollars for a million tokens, such as 4,0.2,5";
        let prices: Result<Vec<f64>, _> = text.split(',').map(|price| price.trim().parse()).collect();
        let Ok(&[input, cache_read, cache_write]) = prices.as_deref() else { return Err(FORM) };
        if !input.is_finite() || input <= 0.0 {
            return Err("the first price, of plain input, must be above 0");
        }
        if !(input / WIDEST_RATIO..=input).contains(&cache_read) {
            return Err(
                "the second price, of a read from the cache, must be from a thousandth of the first to all of it",
            );
        }
        if !(0.0..=input * WIDEST_RATIO).contains(&cache_write) {
            return Err(
                "the third price, of a write to the cache, must be from 0 to a thousand times the first",
            );
        }
        // A provider that names no price for a write bills it as plain input.
        Ok(Self { input, cache_read, cache_write: cache_write.max(input) })
    }
}
