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
    /// Text that was typed at a caret or after a rich editor's content.
    Within {
        text: String,
        before: String,
    },
    /// The name of an option, which the widget should show in or beside itself.
    Shows {
        name: String,
        /// Other options whose names hold this one, as Guinea-Bissau holds Guinea.
        rivals: Vec<String>,
    },
    Number(f64),
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Held,
    Reformatted,
    Differs,
}

impl Expect {
    pub fn judge(&self, field: &FieldState) -> Verdict {
        let held = &field.value;
        let fits = match self {
            Self::Exactly(value) => held == value,
            Self::Typed(text) if field.kind == FieldKind::Rich => lines(held) == lines(text),
            Self::Typed(text) if held != text && is_reformatting(text, held) => return Verdict::Reformatted,
            Self::Typed(text) => held == text,
            Self::Within { text, before } => {
                let (held, text, before) = (dense(held), dense(text), dense(before));
                held.contains(&text) && (held != before || held == text || text.is_empty())
            }
            Self::Shows { name, rivals } => {
                let fold = |text: &str| dense(text).to_lowercase();
                let (name, shown) = (fold(name), fold(if dense(held).is_empty() { &field.beside } else { held }));
                let rivals = rivals.iter().map(|rival| fold(rival)).filter(|rival| rival.len() > name.len());
                rivals.fold(shown, |shown, rival| shown.replacen(&rival, "", 1)).contains(&name)
            }
            Self::Number(wanted) => held.parse::<f64>().is_ok_and(|held| (held - wanted).abs() < 1e-9),
        };
        if fits { Verdict::Held } else { Verdict::Differs }
    }
}

/// What the field holds, as it may be told.
pub fn describe_value(field: &FieldState, secret: bool) -> String {
    match field.value.as_str() {
        "" if !field.beside.is_empty() => format!("{:?}", clip(&ax::secret::mask_cards(&field.beside), 80)),
        "" => "nothing".into(),
        _ if secret || field.secret => "something else".into(),
        value => format!("{:?}", clip(&ax::secret::mask_cards(value), 200)),
    }
}

/// Editors differ in how many line breaks a paragraph reads as, and keep spaces as non-breaking ones.
fn lines(text: &str) -> Vec<Vec<&str>> {
    let words = text.lines().map(|line| line.split(is_blank).filter(|word| !word.is_empty()).collect::<Vec<_>>());
    words.filter(|words| !words.is_empty()).collect()
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

fn dense(text: &str) -> String {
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
        let expect = Expect::Shows { name: "Guinea".into(), rivals: vec!["Guinea".into(), "Guinea-Bissau".into()] };
        for (held, verdict) in [("Guinea-Bissau", Differs), ("Country: Guinea", Held), ("Guinea-Bissau, Guinea", Held)]
        {
            assert_eq!(expect.judge(&FieldState { value: held.into(), ..FieldState::default() }), verdict, "{held}");
        }
    }

    #[test]
    fn a_secret_is_never_quoted() {
        let field = FieldState { value: "hunter".into(), ..FieldState::default() };
        assert_eq!(describe_value(&field, true), "something else");
    }
}
