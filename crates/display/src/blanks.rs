//! The blanks of a saved prompt, written `{{label}}`.

/// Text and the label of the blank after it, if there is one.
fn pieces(mut text: &str) -> Vec<(&str, Option<&str>)> {
    let mut pieces = Vec::new();
    while let Some((before, (label, after))) =
        text.split_once("{{").and_then(|(before, rest)| Some((before, rest.split_once("}}")?)))
    {
        pieces.push((before, Some(label.trim())));
        text = after;
    }
    pieces.push((text, None));
    pieces
}

/// Each once, in the order in which they come.
pub fn labels(text: &str) -> Vec<String> {
    let mut labels = Vec::<String>::new();
    for label in pieces(text).into_iter().filter_map(|(_, label)| label) {
        if !labels.iter().any(|known| known == label) {
            labels.push(label.into());
        }
    }
    labels
}

/// A value is never searched for further blanks.
pub fn fill(text: &str, value: impl Fn(&str) -> String) -> String {
    pieces(text)
        .into_iter()
        .map(|(before, label)| format!("{before}{}", label.map(&value).unwrap_or_default()))
        .collect()
}

/// A name that can follow `/`.
pub fn command_name(wanted: &str) -> String {
    let words = wanted.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    protocol::text::prefix(&words.collect::<Vec<_>>().join("-"), 30).trim_end_matches('-').to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blank_is_asked_for_once_and_filled_everywhere() {
        let text = "Is {{item}} under {{ price }}? Buy {{item}}. {{open";
        assert_eq!(labels(text), ["item", "price"]);
        let value = |label: &str| if label == "item" { "{{price}}" } else { "£9" }.into();
        assert_eq!(fill(text, value), "Is {{price}} under £9? Buy {{price}}. {{open");
    }

    #[test]
    fn a_name_is_one_word() {
        assert_eq!(["/Weekly Report!", "比价", "?"].map(command_name), ["weekly-report", "比价", ""]);
    }
}
