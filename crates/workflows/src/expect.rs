//! The effect of a step: what to expect of it, and whether that came about.

use std::collections::{HashMap, HashSet};

use protocol::{
    page::steps::Look,
    text::squeeze,
    workflows::{Expect, Values},
};
use url::Url;

use crate::{
    locator::is_age,
    template::{fill, generalise},
};

/// As long as `Yesterday *`.
const MAX_DATE_BYTES: usize = 11;
/// A page cuts its texts at this many characters.
const CUT_CHARS: usize = 159;

/// What to expect of a step that turned `before` into `after`. `leads_on` says that it only opened the way to the
/// next step, whose target proves as much: then what else it showed is not expected, as that differs by record.
pub fn learn(before: &Look, after: &Look, typed: &Values, leads_on: bool) -> Expect {
    let pattern = |text: &String| pattern(text, typed);
    let is_size = |pattern: &str| pattern.strip_prefix("* ").is_some_and(|unit| unit.len() <= 3 && unit.ends_with('B'));
    let is_telling =
        |pattern: &String| pattern.chars().any(char::is_alphabetic) && !is_age(pattern) && !is_size(pattern);
    let appeared = added(before, after);
    let first =
        |keep: &dyn Fn(&String) -> bool| appeared.iter().filter(|text| keep(text)).map(|t| pattern(t)).find(is_telling);
    // What differs only in a number, is said once more, or was a control's name, was not brought about by the step.
    let known: HashSet<String> = before.texts.iter().chain(&before.controls).map(pattern).collect();
    let is_new = |text: &String| !known.contains(&pattern(text)) && !after.incidental.contains(text);
    let is_echo = |text: &String| pattern(text).contains("{{") && !before.controls.contains(text);
    // A sentence about what was typed is surer than the bare value, which a refusal may repeat as well.
    let is_sentence = |text: &String| {
        let pattern = pattern(text);
        is_echo(text) && is_new(text) && !(pattern.starts_with("{{") && pattern.ends_with("}}"))
    };
    let sure = first(&|text| after.live.contains(text)).or_else(|| first(&is_sentence));
    let likely = || {
        first(&|text| is_new(text) && after.announced.contains(text))
            .or_else(|| first(&|text| is_new(text) && after.headings.contains(text)))
            .or_else(|| first(&is_new))
            .or_else(|| first(&is_echo))
    };
    let text = if leads_on { sure } else { sure.or_else(likely) };
    let text = text.map(|text| if typed.is_empty() { text } else { without_name(text) });
    let url = (place(&before.url) != place(&after.url)).then(|| url_pattern(&after.url, typed)).flatten();
    if leads_on || text.is_some() || url.is_some() {
        return Expect { text, url, gone: None };
    }
    let left: HashSet<String> = after.texts.iter().map(pattern).collect();
    let lasting = added(after, before).into_iter().filter(|text| !before.live.contains(text));
    let lasting = lasting.filter(|text| !after.controls.contains(text));
    let lasting: Vec<_> = lasting.filter(|text| is_echo(text) || !before.incidental.contains(text)).collect();
    // A date or a size may give way to something else under the pointer.
    let is_wordy =
        |pattern: &String| !pattern.contains('*') || pattern.contains("{{") || pattern.len() > MAX_DATE_BYTES;
    let gone = || lasting.iter().map(|text| pattern(text)).filter(is_telling).filter(is_wordy);
    let gone = gone().find(|gone| !left.contains(gone)).or_else(|| gone().find(|gone| !gone.contains('*')));
    Expect { gone, ..Expect::default() }
}

/// A message that ends in a quoted name, as in `Deleted 'Kettle'`, will name another record when the values differ.
fn without_name(pattern: String) -> String {
    let before_name = |(open, close): (&str, char)| {
        let (before, name) = pattern.trim_end_matches('.').strip_suffix(close)?.rsplit_once(open)?;
        (!name.contains("{{")).then(|| format!("{before}{open}*"))
    };
    [(" '", '\''), (" \"", '"'), (" “", '”')].into_iter().find_map(before_name).unwrap_or(pattern)
}

/// Whether anything but a number has changed.
pub fn differ(before: &Look, after: &Look) -> bool {
    let words =
        |look: &Look| look.texts.iter().chain(&look.controls).map(|text| without_numbers(text)).collect::<Vec<_>>();
    before.url != after.url || words(before) != words(after)
}

/// What was seen of `expect`, or else what is missing.
pub fn check(expect: &Expect, values: &Values, before: &Look, after: &Look) -> Result<String, String> {
    let mut seen = String::new();
    if let Some(url) = &expect.url {
        seen = place(&after.url);
        if !matches(url, values, &seen) {
            return Err(format!("the page is {seen}, not {}", fill(url, values)));
        }
    }
    let appeared = added(before, after);
    if let Some(text) = &expect.text {
        let found = appeared.iter().find(|found| matches(text, values, found));
        seen = found.map(|found| (*found).clone()).ok_or_else(|| {
            let instead = appeared.iter().find(|text| after.announced.contains(text)).or(appeared.first());
            let instead = instead.map(|text| format!(" (the page says \"{text}\")")).unwrap_or_default();
            format!("\"{}\" did not appear{instead}", fill(text, values))
        })?;
    }
    match &expect.gone {
        Some(gone) if !added(after, before).iter().any(|text| matches(gone, values, text)) => {
            Err(format!("\"{}\" did not go away", fill(gone, values)))
        }
        _ => Ok(seen),
    }
}

/// The texts of `after` that `before` lacks, or has fewer times.
fn added<'a>(before: &Look, after: &'a Look) -> Vec<&'a String> {
    let mut earlier: HashMap<&String, isize> = HashMap::new();
    before.texts.iter().for_each(|text| *earlier.entry(text).or_default() += 1);
    let is_new = |text: &&String| {
        earlier.get_mut(*text).is_none_or(|left| {
            *left -= 1;
            *left < 0
        })
    };
    after.texts.iter().filter(is_new).collect()
}

/// What `text` will be in a run with other values.
pub fn pattern(text: &str, typed: &Values) -> String {
    without_numbers(&generalise(&squeeze(text), typed))
}

pub fn matches(pattern: &str, values: &Values, text: &str) -> bool {
    // Split first, so that a star in a value is a star.
    let values = values.iter().map(|(name, value)| (name.clone(), squeeze(value))).collect();
    let parts: Vec<_> = pattern.split('*').map(|part| fill(part, &values).to_lowercase()).collect();
    let text = squeeze(text).to_lowercase();
    let was_cut = text.chars().count() >= CUT_CHARS && parts[0].starts_with(&text);
    // An empty value takes the space beside it out of the page's text.
    was_cut || catalog::adapters::fits(&parts, &text) || matches!(&parts[..], [only] if squeeze(only) == text)
}

/// A word with a digit in it is a count, a date or a reference, and will differ next time.
fn without_numbers(text: &str) -> String {
    let is_number = |word: &str| !word.contains("{{") && word.contains(|c: char| c.is_ascii_digit());
    text.split(' ').map(|word| if is_number(word) { "*" } else { word }).collect::<Vec<_>>().join(" ")
}

/// The address without its query and fragment.
pub fn place(url: &str) -> String {
    url.split(['?', '#']).next().unwrap_or_default().into()
}

fn url_pattern(url: &str, typed: &Values) -> Option<String> {
    let url = Url::parse(url).ok()?;
    Some(url.origin().ascii_serialization() + &path_pattern(url.path(), typed))
}

/// `path` with a star for each part that has a number or repeats a typed value.
pub fn path_pattern(path: &str, typed: &Values) -> String {
    let repeats = |text: &str| generalise(text, typed) != text;
    let varies = |part: &str| {
        part.contains(|c: char| c.is_ascii_digit() || c == '%')
            || repeats(part)
            || repeats(&part.replace(['-', '_', '+'], " "))
    };
    path.split('/').map(|part| if varies(part) { "*" } else { part }).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn look(path: &str, texts: &[&str]) -> Look {
        let texts = texts.iter().map(|&text| text.into()).collect();
        Look { url: format!("https://a.test:81{path}"), texts, ..Look::default() }
    }

    fn name(value: &str) -> Values {
        [("name".into(), value.into())].into()
    }

    #[test]
    fn a_size_is_no_effect_and_a_quoted_name_may_differ() {
        let typed = Values::from([("code".into(), "LK-7".into())]);
        let showing =
            |texts: &[&str]| Look { texts: texts.iter().map(|it| it.to_string()).collect(), ..Look::default() };
        let learnt = |texts: &[&str], typed: &Values| learn(&Look::default(), &showing(texts), typed, false).text;
        assert_eq!(learnt(&["279 B", "Found"], &typed).as_deref(), Some("Found"));
        assert_eq!(learnt(&["Deleted 'Kettle'"], &typed).as_deref(), Some("Deleted '*"));
        assert_eq!(learnt(&["Deleted 'Kettle'"], &Values::new()).as_deref(), Some("Deleted 'Kettle'"));
    }

    #[test]
    fn a_confirmation_is_expected_for_any_value() {
        let form = look("/new", &["Shop"]);
        let expect = learn(&form, &look("/orders/17?x", &["Shop", "Back", "Order 17 for Ann"]), &name("Ann"), false);
        assert_eq!(expect.url.as_deref(), Some("https://a.test:81/orders/*"));
        assert_eq!(expect.text.as_deref(), Some("Order * for {{name}}"));
        let replay = |value, path, text| check(&expect, &name(value), &form, &look(path, &["Sale", text]));
        assert_eq!(replay("Bo", "/orders/18", "Order 18 for Bo"), Ok("Order 18 for Bo".into()));
        assert!(replay("*", "/orders/18", "Order 18 for Bo").is_err());
        assert!(replay("Bo", "/orders/18", "Bo is taken").unwrap_err().contains("did not appear"));
        assert!(replay("Bo", "/login", "Order 18 for Bo").unwrap_err().contains("/login"));
    }

    #[test]
    fn a_text_that_was_there_already_proves_nothing() {
        let expect = Expect { text: Some("Saved".into()), ..Expect::default() };
        let once = look("/", &["Saved"]);
        assert!(check(&expect, &name(""), &once, &once).is_err());
        assert!(check(&expect, &name(""), &once, &look("/", &["Saved", "Saved"])).is_ok());
    }

    #[test]
    fn only_what_the_step_caused_is_expected() {
        let before = Look { live: vec!["Saved".into()], ..look("/", &["Issues 38", "Ann", "Saved"]) };
        let after = |texts| Look { incidental: vec!["Edit".into()], ..look("/", texts) };
        let learnt = |texts, leads_on| learn(&before, &after(texts), &Values::new(), leads_on);
        assert_eq!(learnt(&["Issues 39", "Ann", "Ann", "Edit"], false), Expect::default());
        assert_eq!(learnt(&["Issues 39", "Ann", "Edit", "Closed"], false).text.as_deref(), Some("Closed"));
        assert_eq!(learnt(&["Issues 38", "Kettle"], true), Expect::default());
    }

    #[test]
    fn an_age_or_a_name_that_changes_its_role_is_no_effect() {
        let focused = |control: &str, texts| Look { controls: vec![control.into()], ..look("/", texts) };
        let (before, after) = (focused("Ann", &["Bo"]), focused("Bo", &["Ann", "just now"]));
        assert_eq!(learn(&before, &after, &name("Ann"), false), Expect::default());
    }

    #[test]
    fn a_removal_expects_the_text_to_go() {
        let (both, one) = (look("/", &["Ann", "Bo"]), look("/", &["Bo"]));
        let expect = learn(&both, &one, &Values::new(), false);
        assert_eq!(expect, Expect { gone: Some("Ann".into()), ..Expect::default() });
        assert!(check(&expect, &name(""), &both, &one).is_ok());
        assert!(check(&expect, &name(""), &both, &look("/", &["Ann"])).is_err());
    }
}
