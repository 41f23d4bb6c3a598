//! Sums of money in a page's text.

use super::words::{TOTALS, Words};

const SYMBOLS: &str = "$€£¥₹₩₽₺₪元円";
const CODES: [&str; 12] = ["USD", "EUR", "GBP", "CHF", "JPY", "CNY", "CAD", "AUD", "INR", "SEK", "PLN", "kr"];
/// How many words before a sum may say that it is the total.
const LABEL_WORDS: usize = 4;

/// The last sum that is called a total or, failing that, the only sum. Never a guess among several.
pub fn total(text: &str) -> Option<String> {
    let words: Vec<&str> = text.split_whitespace().map(|word| word.trim_end_matches(['.', ',', ';', '?'])).collect();
    let is_currency = |word: &str| CODES.contains(&word) || (word.chars().count() == 1 && SYMBOLS.contains(word));
    let is_number = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit()) && word.chars().all(|c| c.is_ascii_digit() || ".,'".contains(c))
    };
    let (mut sums, mut at) = (Vec::new(), 0);
    while let Some(&word) = words.get(at) {
        let next = words.get(at + 1).copied().unwrap_or_default();
        let bare = word.trim_matches(|c| SYMBOLS.contains(c));
        let length = match () {
            () if bare != word && is_number(bare) => 1,
            () if (is_currency(word) && is_number(next)) || (is_number(word) && is_currency(next)) => 2,
            () => 0,
        };
        if length > 0 {
            sums.push((at, words[at..at + length].join(" ")));
        }
        at += length.max(1);
    }
    let mut label_start = 0;
    let mut total = None;
    for (at, sum) in &sums {
        if Words::of(&words[at.saturating_sub(LABEL_WORDS).max(label_start)..*at].join(" ")).say(TOTALS) {
            total = Some(sum);
        }
        label_start = *at;
    }
    let only = sums.first().map(|(_, first)| first).filter(|first| sums.iter().all(|(_, sum)| sum == *first));
    total.or(only).cloned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_total_and_never_guesses() {
        assert_eq!(total("Tea 2 €21.40 Basket total €21.40 Shipping €4.20 Order total €25.60").unwrap(), "€25.60");
        assert_eq!(total("Summe 1.200,50 € Gutschein 5 €").unwrap(), "1.200,50 €");
        assert_eq!(total("Pay USD 40.").unwrap(), "USD 40");
        assert_eq!(total("Kettle £5 Pot £9"), None);
        assert_eq!(total("3 items"), None);
    }
}
