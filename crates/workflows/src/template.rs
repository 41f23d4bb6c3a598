//! `{{parameter}}` in a workflow's texts.

use protocol::{
    text::squeeze,
    workflows::{Action, Locator, Step, Values},
};

/// A shorter typed value turns up in pages by chance.
const MIN_ECHO_CHARS: usize = 3;

/// How the gate is asked to fill in a stored secret.
pub const SECRET: &str = "{{secret:";

/// Stands for any text in a target's `heading`, `within`, `near` and `after`.
pub const ANY_TEXT: &str = "{{*}}";

/// `text` with each `{{name}}` that `value_of` knows replaced. A value is never searched for more of them.
pub fn replace(text: &str, mut value_of: impl FnMut(&str) -> Option<String>) -> String {
    let (mut done, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("{{") {
        done += before;
        let known = after.split_once("}}").and_then(|(name, after)| Some((value_of(name.trim())?, after)));
        let (value, after) = known.unwrap_or(("{{".into(), after));
        done += &value;
        rest = after;
    }
    done + rest
}

pub fn fill(text: &str, values: &Values) -> String {
    replace(text, |name| values.get(name).cloned())
}

/// As [`fill`], but a value cannot add to the URL's structure.
pub fn fill_url(url: &str, values: &Values) -> String {
    let encode = |value: &String| url::form_urlencoded::byte_serialize(value.as_bytes()).collect::<String>();
    replace(url, |name| Some(encode(values.get(name)?).replace('+', "%20")))
}

pub fn fill_locator(locator: &Locator, values: &Values) -> Locator {
    let mut locator = locator.clone();
    for text in locator_texts(&mut locator) {
        // A name is compared as the page gives it, no-break spaces and all.
        *text = ax::name::flatten(&fill(text, values));
    }
    locator
}

pub fn locator_texts(locator: &mut Locator) -> Vec<&mut String> {
    let Locator { role: _, host: _, name, within, heading, near, beside, after, shows, row, hover } = locator;
    let around = [within, heading, after, shows, row].into_iter().flatten().chain(near).chain(beside);
    std::iter::once(name).chain(around).chain(hover.iter_mut().flat_map(|hover| locator_texts(hover))).collect()
}

/// The step's target, and where it drags that.
pub fn step_locators(step: &mut Step) -> impl Iterator<Item = &mut Locator> {
    let to = if let Action::Drag { to } = &mut step.action { Some(&mut **to) } else { None };
    step.target.iter_mut().chain(to)
}

/// Every text of the step that may hold a parameter.
pub fn step_texts(step: &mut Step) -> impl Iterator<Item = &mut String> {
    let own = match &mut step.action {
        Action::Navigate { url: text } | Action::Fill { value: text } => vec![text],
        Action::Dialog { message, .. } => message.iter_mut().collect(),
        Action::Drag { to } => locator_texts(to),
        _ => Vec::new(),
    };
    let expected = [&mut step.expect.url, &mut step.expect.text, &mut step.expect.gone].into_iter().flatten();
    own.into_iter().chain(step.target.iter_mut().flat_map(locator_texts)).chain(expected)
}

/// How a text refers to the parameter.
pub fn mention(name: &str) -> String {
    format!("{{{{{name}}}}}")
}

/// `text` with `{{name}}` wherever it repeats a typed value as whole words, in any case.
pub fn generalise(text: &str, typed: &Values) -> String {
    let mut typed: Vec<_> = typed.iter().map(|(name, value)| (name, squeeze(value))).collect();
    typed.retain(|(_, value)| value.chars().count() >= MIN_ECHO_CHARS);
    typed.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    let (mut done, mut rest, mut in_word) = (String::new(), text, false);
    while let Some(next) = rest.chars().next() {
        if let Some(end) = rest.strip_prefix("{{").and_then(|inner| inner.find("}}")) {
            let (mention, after) = rest.split_at(end + 4);
            done += mention;
            rest = after;
            continue;
        }
        let echo = typed.iter().find(|(_, value)| {
            rest.split_at_checked(value.len()).is_some_and(|(head, tail)| {
                head.eq_ignore_ascii_case(value) && !tail.starts_with(|c: char| c.is_ascii_alphanumeric())
            })
        });
        let (piece, length) = match echo.filter(|_| !in_word) {
            Some((name, value)) => (mention(name), value.len()),
            None => (next.into(), next.len_utf8()),
        };
        in_word = piece.ends_with(|c: char| c.is_ascii_alphanumeric());
        done += &piece;
        rest = &rest[length..];
    }
    done
}

/// The name for a parameter, from a field's label or a column's heading: `First name *` gives `first_name`.
pub fn parameter_name(label: &str) -> String {
    let label = label.to_lowercase();
    label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values() -> Values {
        [("name", "Ann"), ("full", "Ann  Lee"), ("n", "1"), ("odd", "{{name}}&a=/")]
            .map(|(k, v)| (k.into(), v.into()))
            .into()
    }

    #[test]
    fn a_value_stays_text() {
        assert_eq!(fill("{{ name }} {{odd}} {{secret:pw}} {{", &values()), "Ann {{name}}&a=/ {{secret:pw}} {{");
        assert_eq!(fill_url("https://a.test/?q={{odd}}", &values()), "https://a.test/?q=%7B%7Bname%7D%7D%26a%3D%2F");
    }

    #[test]
    fn echoes_are_whole_words_and_the_longest_wins() {
        assert_eq!(generalise("ANN, Ann Lee, Anna, Joann é 1", &values()), "{{name}}, {{full}}, Anna, Joann é 1");
        assert_eq!(generalise("{{ann}} Ann", &values()), "{{ann}} {{name}}");
    }
}
