//! The text of a batch, as lines of words.
//!
//! A quote counts only at the start of a word, so `don't` and `css=[name="q"]` need no escapes. Within single quotes
//! all is literal. Within double quotes `\n`, `\t`, `\"` and `\\` are read as a view writes them. Both may span lines.

use std::{iter::Peekable, str::Chars};

pub fn split(text: &str) -> Result<Vec<Vec<String>>, String> {
    let (mut lines, mut line, mut rest) = (Vec::new(), Vec::new(), text.chars().peekable());
    while let Some(first) = rest.next() {
        match first {
            '\n' => lines.push(std::mem::take(&mut line)),
            '#' if line.is_empty() => while rest.next_if(|next| *next != '\n').is_some() {},
            '"' | '\'' => line.push(quoted(first, &mut rest)?),
            _ if first.is_ascii_whitespace() => {}
            _ => {
                let others = std::iter::from_fn(|| rest.next_if(|next| !next.is_ascii_whitespace()));
                line.push(std::iter::once(first).chain(others).collect());
            }
        }
    }
    lines.push(line);
    lines.retain(|line| !line.is_empty());
    Ok(lines)
}

fn quoted(quote: char, rest: &mut Peekable<Chars>) -> Result<String, String> {
    let mut word = String::new();
    loop {
        match rest.next().ok_or_else(|| format!("A {quote} is not closed."))? {
            end if end == quote && rest.peek().is_none_or(char::is_ascii_whitespace) => return Ok(word),
            end if end == quote => {
                return Err(format!("A closing {quote} must end its word. Escape one inside a text."));
            }
            '\\' if quote == '"' => word.push(match rest.next_if(|next| "nt\"\\".contains(*next)) {
                Some('n') => '\n',
                Some('t') => '\t',
                Some(itself) => itself,
                None => '\\',
            }),
            other => word.push(other),
        }
    }
}
