//! A target in the view's own words, such as `button "Delete" near "Kettle" in dialog`.

use std::str::FromStr;

use protocol::{Error, Ref, Result, error, text::clip};

use crate::Role;

const MAX_CHARS: usize = 2_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Description {
    pub role: Option<Role>,
    pub name: Option<String>,
    /// Text of the same row, card or group.
    pub near: Option<String>,
    pub within: Option<Container>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Container {
    pub role: Option<Role>,
    pub name: Option<String>,
}

/// Any way in which a caller names an element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Named {
    Ref(Ref),
    Css(String),
    Described(Description),
}

#[derive(PartialEq)]
enum Token {
    Word(String),
    Quoted(String),
    Ref(Ref),
}

impl FromStr for Named {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.chars().nth(MAX_CHARS).is_some() {
            return Err(error!(LimitExceeded, "a target has at most {MAX_CHARS} characters"));
        }
        if let Ok(target) = text.parse() {
            return Ok(Self::Ref(target));
        }
        if let Some(css) = text.strip_prefix("css=") {
            return Ok(Self::Css(css.into()));
        }
        let named = tokens(text).and_then(|tokens| match tokens.last() {
            // A control that was copied whole from the view.
            Some(Token::Ref(target)) => Some(Self::Ref(*target)),
            _ => description(&tokens).map(Self::Described),
        });
        named.or_else(|| bare_name(text).map(Self::Described)).ok_or_else(|| {
            let text = clip(text, 60);
            error!(
                InvalidArgument,
                "`{text}` is not a ref such as e7, nor a description such as button \"Save\" near \"Kettle\""
            )
        })
    }
}

/// Words whose quotes were left out. What looks like a selector, or like a ref gone wrong, is none.
fn bare_name(text: &str) -> Option<Description> {
    let after_role = text.split_once(' ').filter(|(first, _)| first.chars().all(|char| char.is_ascii_lowercase()));
    let (role, name) = match after_role {
        Some((first, name)) => (Some(role(first)?), name.trim_start()),
        None => (None, text),
    };
    let is_words = name.starts_with(|first: char| first.is_alphabetic() && !first.is_ascii_lowercase())
        && !name.contains(['"', '“', '[', '=', '>']);
    is_words.then(|| Description { role, name: Some(name.into()), ..Description::default() })
}

fn tokens(mut text: &str) -> Option<Vec<Token>> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let inside = &text[first.len_utf8()..];
        let (token, rest) = match first {
            '"' | '\'' => quoted(inside, first).map(|(name, rest)| (Token::Quoted(name), rest))?,
            '“' => quoted(inside, '”').map(|(name, rest)| (Token::Quoted(name), rest))?,
            '(' => inside.split_once(')').and_then(|(target, rest)| Some((Token::Ref(target.parse().ok()?), rest)))?,
            '[' => match quoted(inside, ']')? {
                (name, rest) if !tokens.is_empty() && name.starts_with('e') => (Token::Ref(name.parse().ok()?), rest),
                (name, rest) => {
                    tokens.push(Token::Word("link".into()));
                    (Token::Quoted(name), rest)
                }
            },
            _ => {
                let (word, rest) = text.split_at(text.find([' ', '\t', '\n', '"']).unwrap_or(text.len()));
                (Token::Word(word.to_ascii_lowercase()), rest)
            }
        };
        tokens.push(token);
        text = rest.trim_start();
    }
    Some(tokens)
}

/// The text up to `close`, in which a backslash takes the next character as it is, and what follows it.
fn quoted(text: &str, close: char) -> Option<(String, &str)> {
    let mut name = String::new();
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            '\\' => name.push(chars.next()?),
            char if char == close => return Some((name, chars.as_str())),
            char => name.push(char),
        }
    }
}

fn description(tokens: &[Token]) -> Option<Description> {
    let (Container { role, name }, mut rest) = role_and_name(tokens)?;
    let mut description = Description { role, name, ..Description::default() };
    while let [Token::Word(relation), after @ ..] = rest {
        let (other, after) = role_and_name(after)?;
        let is_item = matches!(other.role, Some(Role::Row | Role::Listitem));
        let is_repeated = match relation.as_str() {
            "in" if !is_item => description.within.replace(other).is_some(),
            "near" | "in" => description.near.replace(other.name?).is_some(),
            _ => return None,
        };
        if is_repeated {
            return None;
        }
        rest = after;
    }
    rest.is_empty().then_some(description)
}

fn role_and_name(tokens: &[Token]) -> Option<(Container, &[Token])> {
    let (role, rest) = match tokens {
        [Token::Word(word), rest @ ..] => (Some(role(word)?), rest),
        _ => (None, tokens),
    };
    let (name, rest) = match rest {
        [Token::Quoted(name), rest @ ..] => (Some(name.clone()).filter(|name| !name.trim().is_empty()), rest),
        _ => (None, rest),
    };
    (role.is_some() || name.is_some()).then_some((Container { role, name }, rest))
}

fn role(word: &str) -> Option<Role> {
    match word {
        "select" => Some(Role::Combobox),
        "field" | "input" | "textarea" => Some(Role::Textbox),
        "frame" => Some(Role::Iframe),
        "nav" => Some(Role::Navigation),
        _ => Role::parse(word),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn described(text: &str) -> Description {
        match text.parse() {
            Ok(Named::Described(description)) => description,
            other => panic!("{text}: {other:?}"),
        }
    }

    #[test]
    fn a_ref_is_taken_however_the_view_wrote_it() {
        for text in ["e7", "[e7]", "7", r#"button "Save" [e7]"#, "[Home](e7)"] {
            assert_eq!(text.parse(), Ok(Named::Ref(Ref(7))), "{text}");
        }
        assert_eq!("css=.row a".parse(), Ok(Named::Css(".row a".into())));
    }

    #[test]
    fn a_description_has_a_role_a_name_a_neighbour_and_a_container() {
        let expected = Description {
            role: Some(Role::Button),
            name: Some("Say \"hi\"".into()),
            near: Some("Kettle".into()),
            within: Some(Container { role: Some(Role::Dialog), name: None }),
        };
        assert_eq!(described(r#"Button "Say \"hi\"" in dialog near 'Kettle'"#), expected);
        assert_eq!(described("Save and close"), described(r#""Save and close""#));
        assert_eq!(described("button Save and close"), described(r#"button "Save and close""#));
        assert_eq!(described("[Next page]"), described(r#"link “Next page”"#));
        assert_eq!(described(r#"checkbox in row "Ben""#), described(r#"checkbox near "Ben""#));
    }

    #[test]
    fn anything_else_is_refused_with_an_example() {
        for text in [
            "",
            "e7x",
            "#save",
            "div.row",
            r#"button "Save"#,
            r#""a" "b""#,
            r#""a" near"#,
            r#""a" near "b" near "c""#,
            "\"\"",
        ] {
            assert!(text.parse::<Named>().unwrap_err().message.contains("such as e7"), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_name_survives_the_quoting_of_the_view(name in "[!-~é世][ -~é世]{0,30}[!-~]") {
            let name = crate::escape::clean(&name);
            prop_assert_eq!(described(&crate::print::head(Role::Button, &name, None)).name, Some(name));
        }
    }
}
