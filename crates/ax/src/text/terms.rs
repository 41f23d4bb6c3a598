//! The words of a search, and how well one word stands for another.

use protocol::text::is_unspaced;

use crate::Role;

const ARTICLES: [&str; 3] = ["a", "an", "the"];
const STOP_WORDS: &[&str] = &[
    "and", "are", "at", "by", "did", "do", "does", "element", "find", "for", "from", "how", "in", "is", "labelled",
    "labeled", "named", "near", "of", "on", "or", "page", "says", "that", "to", "was", "were", "what", "when", "where",
    "which", "who", "why", "with",
];

/// Words that pages use for the same thing.
const SYNONYMS: &[&[&str]] = &[
    &["login", "signin"],
    &["logout", "signout"],
    &["signup", "register", "join"],
    &["cart", "basket", "bag"],
    &["delete", "remove", "trash", "bin", "discard"],
    &["close", "dismiss", "cancel"],
    &["accept", "agree", "allow", "ok"],
    &["reject", "decline", "deny", "refuse"],
    &["submit", "send", "confirm"],
    &["buy", "purchase", "order", "checkout"],
    &["next", "continue", "forward"],
    &["previous", "prev", "back"],
    &["setting", "preference", "option"],
    &["edit", "change", "modify"],
    &["add", "new", "create"],
    &["email", "mail"],
    &["phone", "telephone", "tel", "mobile"],
    &["zip", "postcode", "postal"],
    &["surname", "lastname"],
    &["quantity", "qty"],
    &["nav", "navigation", "menu"],
    &["footer", "contentinfo"],
    &["header", "banner"],
    &["sidebar", "complementary"],
    &["popup", "modal", "dialog", "alertdialog"],
];

/// Two words that pages also write as one.
const COMPOUNDS: &[(&str, &str)] = &[
    ("log", "in"),
    ("log", "out"),
    ("sign", "in"),
    ("sign", "out"),
    ("sign", "up"),
    ("check", "out"),
    ("check", "box"),
    ("e", "mail"),
    ("drop", "down"),
];

pub fn terms(text: &str) -> Vec<String> {
    let mut terms: Vec<String> = Vec::new();
    for word in text.to_lowercase().split(|char: char| !char.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let chars: Vec<char> = if word.is_ascii() { Vec::new() } else { word.chars().collect() };
        if chars.len() > 2 && chars.iter().copied().any(is_unspaced) {
            terms.extend(chars.windows(2).map(String::from_iter));
        } else if let Some(last) = terms.last_mut().filter(|last| COMPOUNDS.contains(&(last.as_str(), word))) {
            last.push_str(word);
        } else {
            let singular =
                word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with('s') && !is_stop_word(word));
            terms.push(singular.unwrap_or(word).into());
        }
    }
    terms
}

fn is_stop_word(term: &str) -> bool {
    ARTICLES.contains(&term) || STOP_WORDS.contains(&term)
}

/// The words that say what is wanted. In "the To field", a stop word is the only name there is.
pub fn without_stop_words(words: &[String]) -> Vec<String> {
    let is_role = |word: &String| !roles(word).is_empty();
    let unnamed = words.iter().all(|word| is_stop_word(word) || is_role(word));
    let is_name =
        |at: usize| unnamed && !ARTICLES.contains(&words[at].as_str()) && words.get(at + 1).is_some_and(is_role);
    let kept: Vec<_> = (0..words.len()).filter(|&at| !is_stop_word(&words[at]) || is_name(at)).collect();
    if kept.is_empty() { words.into() } else { kept.into_iter().map(|at| words[at].clone()).collect() }
}

pub fn synonyms(term: &str) -> &'static [&'static str] {
    SYNONYMS.iter().find(|group| group.contains(&term)).copied().unwrap_or_default()
}

/// From 0 to 1. Numbers match only themselves.
pub fn likeness(wanted: &str, synonyms: &[&str], found: &str) -> f32 {
    let (short, long) = if wanted.len() < found.len() { (wanted, found) } else { (found, wanted) };
    if wanted == found {
        1.0
    } else if synonyms.contains(&found) {
        0.8
    } else if wanted.starts_with(|char: char| char.is_ascii_digit()) {
        0.0
    } else if (short.len() >= 4 && long.starts_with(short)) || (short.starts_with(is_unspaced) && long.contains(short))
    {
        0.7
    } else if short.len() >= 5 && is_one_slip(short.as_bytes(), long.as_bytes()) {
        0.6
    } else {
        0.0
    }
}

/// Whether one letter is missing, wrong, or swapped with the next.
fn is_one_slip(short: &[u8], long: &[u8]) -> bool {
    let start = short.iter().zip(long).take_while(|(a, b)| a == b).count();
    let end = short[start..].iter().rev().zip(long[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    match (&short[start..short.len() - end], &long[start..long.len() - end]) {
        ([] | [_], [_]) => true,
        ([a, b], [c, d]) => (a, b) == (d, c),
        _ => false,
    }
}

/// The roles that a word such as "field" asks for.
pub fn roles(term: &str) -> &'static [Role] {
    use Role::*;
    match term {
        "button" | "btn" | "icon" => &[Button, Clickable, Menuitem],
        "link" => &[Link],
        "field" | "input" | "box" | "bar" | "textbox" | "textarea" | "editor" => {
            &[Textbox, Searchbox, Combobox, Spinbutton]
        }
        "dropdown" | "select" | "combobox" | "picker" => &[Combobox, Listbox],
        "checkbox" | "toggle" | "switch" => &[Checkbox, Switch, Menuitemcheckbox],
        "radio" => &[Radio, Menuitemradio],
        "tab" => &[Tab],
        "slider" => &[Slider],
        _ => &[],
    }
}

/// The place that a word such as "second" asks for, from the end if negative.
pub fn ordinal(term: &str) -> Option<isize> {
    const WORDS: [[&str; 2]; 5] =
        [["first", "1st"], ["second", "2nd"], ["third", "3rd"], ["fourth", "4th"], ["fifth", "5th"]];
    if term == "last" {
        Some(-1)
    } else {
        WORDS.iter().position(|words| words.contains(&term)).map(|place| place as isize)
    }
}
