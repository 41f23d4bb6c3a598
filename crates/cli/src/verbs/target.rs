//! A target from a command line's words. A shell has taken the quotes off `button "Save"`, so they are put back.

use ax::Role;
use protocol::Ref;

pub fn of(words: &[String]) -> String {
    // A selector may hold spaces.
    if words.first().is_some_and(|first| first.starts_with("css=")) {
        return words.join(" ");
    }
    // A role and a name in one pair of quotes.
    if let [only] = words
        && !is_written_out(only)
        && let Some((role, name)) = only.split_once(' ')
        && is_role(role)
        && name.starts_with(char::is_uppercase)
    {
        return of(&[role.into(), name.into()]);
    }
    let mut parts: Vec<String> = Vec::new();
    let mut rest = words;
    while let [word, after @ ..] = rest {
        let opens_a_phrase = parts.last().is_none_or(|last| is_joint(last));
        let is_a_role = opens_a_phrase && words.len() > 1 && is_role(word);
        if is_a_role || is_written_out(word) || (!opens_a_phrase && !after.is_empty() && is_joint(word)) {
            parts.push(word.clone());
            rest = after;
        } else {
            // The words up to the next joint are one name.
            let length = 1 + after.iter().position(|word| is_joint(word)).unwrap_or(after.len());
            let length = if length + 1 == rest.len() { rest.len() } else { length };
            parts.push(format!("\"{}\"", rest[..length].join(" ").replace('\\', "\\\\").replace('"', "\\\"")));
            rest = &rest[length..];
        }
    }
    parts.join(" ")
}

/// A word that joins two phrases of a description.
pub fn is_joint(word: &str) -> bool {
    word == "near" || word == "in"
}

/// A word that says nothing by itself.
pub fn is_grammar(word: &str) -> bool {
    is_joint(word) || is_role(word)
}

/// A ref, or a description that kept its quotes.
fn is_written_out(word: &str) -> bool {
    let first = word.split(' ').next().unwrap_or_default();
    let opens_as_one = word.starts_with(['"', '[']) || is_role(first) || is_ref(first);
    is_ref(word)
        || word.starts_with("css=")
        || (opens_as_one && (word.contains('"') || word.contains("](") || word.contains(" in ")))
}

/// A bare number is a name here, such as that of a link to a page of results.
fn is_ref(word: &str) -> bool {
    word.contains('e') && word.parse::<Ref>().is_ok()
}

/// With a capital, as in `Search`, the word is a name.
fn is_role(word: &str) -> bool {
    Role::parse(word).is_some_and(|role| role.as_str() == word)
}
