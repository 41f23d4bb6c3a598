//! What is known of a model by its name alone.

use protocol::models::Price;

use crate::Model;

/// A row of `known_models.tsv`.
pub struct Known {
    pub context: u32,
    pub vision: bool,
    pub price: Price,
    pub surcharge: Option<Surcharge>,
}

/// What multiplies the prices of a request with more than `above` input tokens.
pub struct Surcharge {
    pub above: u64,
    pub input: f64,
    pub output: f64,
}

/// The model's own row or, for a release that is newer than the table, that of the one before it.
pub fn find(model: &Model) -> Option<Known> {
    let provider = if model.provider.id == "azure" { "openai" } else { model.provider.id };
    let rows = include_str!("known_models.tsv")
        .lines()
        .filter_map(|line| line.strip_prefix(provider)?.strip_prefix('/')?.split_once('\t'));
    let wanted = Release::of(model.name());
    let earlier = rows.clone().map(|(name, row)| (Release::of(name), row)).filter(|(known, _)| known.precedes(&wanted));
    let own = rows.clone().find(|(name, _)| *name == model.name()).map(|(_, row)| row);
    parse(own.or_else(|| earlier.max_by(|a, b| a.0.version.cmp(&b.0.version)).map(|(_, row)| row))?)
}

fn parse(row: &str) -> Option<Known> {
    let cells: Vec<_> = row.split('\t').collect();
    let number = |at: usize| cells.get(at)?.parse::<f64>().ok();
    let surcharge = || Some(Surcharge { above: number(5)? as u64, input: number(6)?, output: number(7)? });
    Some(Known {
        context: number(0)? as u32,
        vision: cells.get(1)?.parse().ok()?,
        price: Price { input: number(2)?, cached_input: number(3)?, output: number(4)? },
        surcharge: surcharge(),
    })
}

/// `claude-opus-4-6` is the family `claude opus` in version 4, 6.
struct Release<'a> {
    family: Vec<&'a str>,
    version: Vec<u8>,
}

impl<'a> Release<'a> {
    fn of(name: &'a str) -> Self {
        let parts = name.split(['-', '.']);
        Self {
            family: parts.clone().filter(|part| part.parse::<u8>().is_err()).collect(),
            version: parts.filter_map(|part| part.parse().ok()).collect(),
        }
    }

    fn precedes(&self, later: &Release) -> bool {
        self.family == later.family && self.version.first() == later.version.first() && self.version < later.version
    }
}

/// The first two numbers of a name: `(4, 6)` for `claude-opus-4-6`. A date is no part of them.
pub fn version(name: &str) -> (u8, u8) {
    let version = Release::of(name).version;
    (version.first().copied().unwrap_or(0), version.get(1).copied().unwrap_or(0))
}

/// The number of parameters in a name such as `qwen3:1.7b`, `gemma-4-E4B` or `SmolLM2-135M`.
pub fn parameters(name: &str) -> Option<u64> {
    name.to_ascii_lowercase().split(|c: char| !c.is_ascii_alphanumeric() && c != '.').find_map(|word| {
        let word = word.strip_suffix(".gguf").unwrap_or(word).trim_start_matches('e');
        let number = |unit| word.strip_suffix(unit)?.parse::<f64>().ok().filter(|n| n.is_finite() && *n > 0.0);
        // A small number of millions is a context size.
        let millions = number('m').filter(|n| *n >= 50.0);
        number('b').map(|n| n * 1e9).or(millions.map(|n| n * 1e6)).map(|n| n as u64)
    })
}
