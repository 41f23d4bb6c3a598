//! Whether a control holds what was put into it.

use protocol::{
    page::act::{FieldKind, FieldState},
    text::clip,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Expect {
    Exactly(String),
    /// Text that was typed, which a page may set in its own format.
    Typed(String),
    /// Text that was typed into a field whose suggestions do not have it, and are left on show.
    Offered(String),
    /// Text that was typed at a caret or after a rich editor's content.
    Within {
        text: String,
        before: String,
    },
    /// Text that took the place of a passage in a rich editor.
    Replaced {
        text: String,
        passage: String,
        before: String,
    },
    Shows(Vec<Choice>),
    /// It has been read back already, with this remark for the result.
    Checked(String),
    Number(f64),
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Held,
    Reformatted,
    Differs,
}

/// An option, which its widget should tick, or show in or beside itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    name: String,
    /// Other options whose names hold this one, as Guinea-Bissau holds Guinea.
    rivals: Vec<String>,
    /// What stood beside the widget before. A label or a neighbour that had the name then proves nothing.
    beside: String,
}

impl Choice {
    pub fn new(name: &str, rivals: Vec<String>, before: &FieldState) -> Self {
        Self { name: name.into(), rivals, beside: before.beside.clone() }
    }

    pub fn is_shown_by(&self, field: &FieldState) -> bool {
        let own = if dense(&field.value).is_empty() { &field.beside } else { &field.value };
        self.count_in(own) > 0
            || field.ticked.iter().any(|ticked| self.count_in(ticked) > 0)
            || self.count_in(&field.beside) > self.count_in(&self.beside)
    }

    fn count_in(&self, text: &str) -> usize {
        let name = folded(&self.name);
        let rivals = self.rivals.iter().map(|rival| folded(rival)).filter(|rival| rival.len() > name.len());
        rivals.fold(folded(text), |shown, rival| shown.replacen(&rival, "", 1)).matches(&name).count()
    }
}

impl Expect {
    pub fn judge(&self, field: &FieldState) -> Verdict {
        let held = &field.value;
        let fits = match self {
            Self::Exactly(value) => held == value,
            Self::Typed(text) if field.kind == FieldKind::Rich => lines(held) == lines(text),
            Self::Typed(text) if held != text && is_reformatting(text, held) => return Verdict::Reformatted,
            Self::Typed(text) | Self::Offered(text) => held == text,
            Self::Within { text, before } => {
                has_lines(held, text)
                    && (lines(held) != lines(before) || dense(held) == dense(text) || dense(text).is_empty())
            }
            Self::Replaced { text, passage, before } => {
                has_lines(held, text) && is_replacement(&dense(before), &dense(passage), &dense(text), &dense(held))
            }
            Self::Shows(choices) => choices.iter().all(|choice| choice.is_shown_by(field)),
            Self::Checked(_) => true,
            Self::Number(wanted) => held.parse::<f64>().is_ok_and(|held| (held - wanted).abs() < 1e-9),
        };
        if fits { Verdict::Held } else { Verdict::Differs }
    }
}

/// Whether the field has handed `text` on: to a chip for each of its parts, or to the boxes of a code.
pub fn is_handed_on(text: &str, before: &FieldState, now: &FieldState) -> bool {
    let count = |part: &str, field: &FieldState| folded(&field.beside).matches(&folded(part)).count();
    let mut parts = text.split([',', ';']).filter(|part| !part.trim().is_empty()).peekable();
    let in_boxes = now.value.chars().count() == 1 && now.beside == text;
    in_boxes
        || (now.value.is_empty() && parts.peek().is_some() && parts.all(|part| count(part, now) > count(part, before)))
}

/// Whether `held` has the words of `text` with its line breaks, those at either end too.
fn has_lines(held: &str, text: &str) -> bool {
    let joined = |text: &str| lines(text).iter().map(|words| words.join(" ")).collect::<Vec<_>>().join("\n");
    let edge = |end: Option<char>| if end == Some('\n') { "\n" } else { "" };
    let trimmed = text.trim_matches(' ');
    let wanted = [edge(trimmed.chars().next()), &joined(text), edge(trimmed.chars().next_back())].concat();
    dense(text).is_empty() || format!("\n{}\n", joined(held)).contains(&wanted)
}

fn is_replacement(before: &str, passage: &str, text: &str, held: &str) -> bool {
    before.match_indices(passage).any(|(at, _)| held == [&before[..at], text, &before[at + passage.len()..]].concat())
}

fn folded(text: &str) -> String {
    dense(text).to_lowercase()
}

/// What the field holds, as it may be told.
pub fn describe_value(field: &FieldState, secret: bool) -> String {
    match field.value.as_str() {
        "" if !field.beside.is_empty() && field.kind != FieldKind::Line => {
            format!("{:?}", clip(&ax::secret::mask_cards(&field.beside), 80))
        }
        "" => "nothing".into(),
        _ if secret || field.secret => "something else".into(),
        value => format!("{:?}", clip(&ax::secret::mask_cards(value), 200)),
    }
}

/// Editors differ in how many line breaks a paragraph reads as, and keep spaces as non-breaking ones.
pub fn lines(text: &str) -> Vec<Vec<&str>> {
    let words = text.lines().map(|line| line.split(is_blank).filter(|word| !word.is_empty()).collect::<Vec<_>>());
    words.filter(|words| !words.is_empty()).collect()
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

pub fn dense(text: &str) -> String {
    text.chars().filter(|c| !is_blank(*c)).collect()
}

/// Whether `held` is `typed` with only its case, its spacing or added punctuation changed, as by an input mask. A lost
/// sign or a new decimal point makes another number, and does not count.
fn is_reformatting(typed: &str, held: &str) -> bool {
    let (typed, held) = (dense(typed).to_lowercase(), dense(held).to_lowercase());
    let mut wanted = typed.chars().peekable();
    let added: Vec<char> = held.chars().filter(|c| wanted.next_if_eq(c).is_none()).collect();
    let decimals = held.rsplit_once(['.', ',']).map(|(_, tail)| tail.chars().filter(char::is_ascii_digit).count());
    let new_decimal_point = !typed.contains(['.', ',']) && decimals.is_some_and(|digits| (1..3).contains(&digits));
    let new_sign = held.starts_with('-') && !typed.starts_with('-');
    !typed.is_empty()
        && wanted.peek().is_none()
        && !added.iter().any(|c| c.is_alphanumeric())
        && !new_decimal_point
        && !new_sign
}

#[cfg(test)]
mod tests {
    use super::{Verdict::*, *};

    fn typed(text: &str, kind: FieldKind, held: &str) -> Verdict {
        Expect::Typed(text.into()).judge(&FieldState { kind, value: held.into(), ..FieldState::default() })
    }

    #[test]
    fn a_mask_may_add_punctuation_but_not_change_the_meaning() {
        for (text, held, verdict) in [
            ("5550100", "5550100", Held),
            ("5550100", "(555) 01-00", Reformatted),
            ("n19gu", "N1 9GU", Reformatted),
            ("1500", "$1,500", Reformatted),
            ("1500", "15.00", Differs),
            ("1.5", "15", Differs),
            ("-5", "5", Differs),
            ("5", "-5", Differs),
            ("abcdef", "abc", Differs),
            ("abc", "abcabc", Differs),
            ("", "--", Differs),
        ] {
            assert_eq!(typed(text, FieldKind::Line, held), verdict, "{text} as {held}");
        }
    }

    #[test]
    fn an_editor_must_keep_lines_apart() {
        assert_eq!(typed("one\ntwo  2", FieldKind::Rich, "one\n\ntwo\u{a0} 2\n"), Held);
        assert_eq!(typed("one\ntwo", FieldKind::Rich, "one two"), Differs);
        assert_eq!(typed("", FieldKind::Rich, "\n"), Held);
    }

    #[test]
    fn text_that_was_there_before_is_no_proof_of_typing() {
        let field = FieldState { value: "a cat".into(), ..FieldState::default() };
        assert_eq!(Expect::Within { text: "cat".into(), before: "a cat".into() }.judge(&field), Differs);
        assert_eq!(Expect::Within { text: "cat".into(), before: "a ".into() }.judge(&field), Held);
    }

    #[test]
    fn a_longer_option_is_no_proof_of_the_one_chosen() {
        let expect = Expect::Shows(vec![Choice::new(
            "Guinea",
            vec!["Guinea".into(), "Guinea-Bissau".into()],
            &FieldState::default(),
        )]);
        for (held, verdict) in [("Guinea-Bissau", Differs), ("Country: Guinea", Held), ("Guinea-Bissau, Guinea", Held)]
        {
            assert_eq!(expect.judge(&FieldState { value: held.into(), ..FieldState::default() }), verdict, "{held}");
        }
    }

    #[test]
    fn a_lost_line_break_is_a_failure() {
        let judge = |held: &str| {
            let field = FieldState { value: held.into(), ..FieldState::default() };
            Expect::Within { text: "\nSafety".into(), before: "First.".into() }.judge(&field)
        };
        assert_eq!(
            (judge("First.\n\nSafety\n"), judge("First.Safety"), judge("First. Safety")),
            (Held, Differs, Differs)
        );
    }

    #[test]
    fn a_replacement_leaves_the_rest_as_it_was() {
        let expect = Expect::Replaced { text: "16".into(), passage: "12".into(), before: "Steep 12 hours".into() };
        for (held, verdict) in [("Steep 16\u{a0}hours", Held), ("Steep 1216 hours", Differs), ("16", Differs)] {
            assert_eq!(expect.judge(&FieldState { value: held.into(), ..FieldState::default() }), verdict, "{held}");
        }
    }

    #[test]
    fn what_stood_beside_a_field_before_is_no_proof() {
        let field = |value: &str, beside: &str| FieldState {
            value: value.into(),
            beside: beside.into(),
            ..FieldState::default()
        };
        let before = field("Choose", "Choose, such as France");
        let choice = Choice::new("France", Vec::new(), &before);
        assert!(!choice.is_shown_by(&before) && choice.is_shown_by(&field("Choose", "Choose, such as France. France")));
        assert!(is_handed_on("red, blue", &field("", "Tags"), &field("", "Tags Red Blue")));
        assert!(!is_handed_on("red, blue", &field("", "Tags Blue"), &field("", "Tags Red Blue")));
    }

    #[test]
    fn a_secret_is_never_quoted() {
        let field = FieldState { value: "hunter".into(), ..FieldState::default() };
        assert_eq!(describe_value(&field, true), "something else");
    }
}
