//! Reading what the user types into the panel.

use protocol::{Code, Error, Result};

use crate::i18n::tf;

/// The lines of `text` that hold something, trimmed.
pub fn lines(text: &str) -> Vec<String> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
}

/// One `label: value` on each line.
pub fn parse_fields(text: &str) -> Result<Vec<(String, String)>> {
    let pair = |line: String| match line.split_once([':', '：']) {
        Some((label, value)) => Ok((label.trim().into(), value.trim().into())),
        None => Err(Error::new(Code::InvalidArgument, tf("memory.no_colon", &[("line", &line)]))),
    };
    lines(text).into_iter().map(pair).collect()
}

/// A number of zero or more, with a point or a comma before its fraction.
///
/// `1,000` could be one or a thousand, so it is refused.
pub fn number<T: std::str::FromStr>(text: &str) -> Option<T> {
    let text = text.trim().replace('，', ",").replace('。', ".");
    let is_thousands = |(whole, rest): (&str, &str)| rest.len() == 3 && !matches!(whole, "" | "0");
    if text.split_once(',').is_some_and(is_thousands)
        || !text.bytes().all(|c| c.is_ascii_digit() || matches!(c, b'.' | b','))
    {
        return None;
    }
    text.replace(',', ".").parse().ok()
}

/// What the end of the text asks for, and the letters typed so far.
#[derive(Clone, Debug, PartialEq)]
pub enum Wanted {
    Command(String),
    Tab(String),
}

pub fn wanted(text: &str) -> Option<Wanted> {
    if let Some(name) = text.strip_prefix('/').filter(|name| !name.contains(char::is_whitespace)) {
        return Some(Wanted::Command(name.to_lowercase()));
    }
    let (before, name) = text.rsplit_once('@')?;
    // After a letter it is an email address. Chinese has no spaces, so only ASCII counts.
    let is_mention =
        !before.ends_with(|c: char| c.is_ascii_alphanumeric()) && !name.starts_with(' ') && !name.contains('\n');
    is_mention.then(|| Wanted::Tab(name.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fraction_follows_a_point_or_a_comma_and_nothing_is_guessed() {
        assert_eq!(["0.50", "0,50", ".5", "0,125", " 12 "].map(number), [0.5, 0.5, 0.5, 0.125, 12.0].map(Some));
        assert!(["1,000", "1,000.5", "-3", "1e3", "inf", "."].into_iter().all(|text| number::<f64>(text).is_none()));
        assert_eq!(number::<u32>("1.5"), None);
    }

    #[test]
    fn a_line_splits_at_its_first_colon() {
        let fields = parse_fields("Site: https://x.test\n\n姓名：李").unwrap();
        assert_eq!(fields, [("Site".into(), "https://x.test".into()), ("姓名".into(), "李".into())]);
        assert!(parse_fields("Ada").unwrap_err().message.contains("Ada"));
    }

    #[test]
    fn only_the_start_of_a_command_or_a_mention_is_completed() {
        assert_eq!(wanted("/Sch"), Some(Wanted::Command("sch".into())));
        assert_eq!(wanted("compare with @Shop"), Some(Wanted::Tab("shop".into())));
        assert_eq!(wanted("@green shop"), Some(Wanted::Tab("green shop".into())));
        assert_eq!(wanted("比较@"), Some(Wanted::Tab(String::new())));
        for text in ["/schedule daily", "a/b", "mail ada@x.test", "@ shop", "@shop\nand"] {
            assert_eq!(wanted(text), None, "{text}");
        }
    }
}
