//! What the secret fields of pages have held.

use serde::{Deserialize, Serialize};

use crate::Site;

/// A shorter value is masked in its field alone: elsewhere, it would hide ordinary words.
const MIN_CHARS: usize = 6;
const MAX_PER_SITE: usize = 100;
const MAX_SITES: usize = 100;

/// By site, newest last. A page chooses what its fields hold, so a value counts for that site's text alone, and one
/// site's values never push out another's.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Seen(Vec<(Site, Vec<String>)>);

impl Seen {
    pub fn note(&mut self, site: &Site, mut values: Vec<String>) {
        values.retain(|value| value.chars().count() >= MIN_CHARS && !self.on(site).any(|known| known == value));
        if values.is_empty() {
            return;
        }
        let earlier = self.0.iter().position(|(known, _)| known == site).map(|index| self.0.remove(index).1);
        let mut all = [earlier.unwrap_or_default(), values].concat();
        all.drain(..all.len().saturating_sub(MAX_PER_SITE));
        self.0.push((site.clone(), all));
        self.0.drain(..self.0.len().saturating_sub(MAX_SITES));
    }

    pub fn on<'a>(&'a self, site: &Site) -> impl Iterator<Item = &'a str> + use<'a> {
        let values = self.0.iter().find(|(known, _)| known == site).map(|(_, values)| values);
        values.into_iter().flatten().map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_with_many_fields_pushes_out_only_its_own() {
        let (bank, noisy) = (Site::parse("bank.example").unwrap(), Site::parse("noisy.example").unwrap());
        let mut seen = Seen::default();
        seen.note(&bank, vec!["hunter22".into(), "abc".into()]);
        seen.note(&noisy, (0..300).map(|number| format!("filler{number}")).collect());
        assert_eq!(Vec::from_iter(seen.on(&bank)), ["hunter22"]);
        assert_eq!(seen.on(&noisy).count(), MAX_PER_SITE);
    }
}
