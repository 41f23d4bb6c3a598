//! What the safety rules need to know of a page. The page reports facts, and `policy` judges them.

use serde::{Deserialize, Serialize};

use super::Target;
use crate::{Ref, page_call, prompts::Handover, safety::SecretKind};

/// Stands in for the value of a secret field.
pub const MASK: &str = "••••";

/// The tag of every element that Tabwright adds to a page. Snapshots, effects and hit tests skip it.
pub const OWN_TAG: &str = "tabwright-ui";

/// Describes the control that input aimed at `target` would set off.
#[derive(Debug, Serialize, Deserialize)]
pub struct InspectControl {
    pub target: Target,
    pub input: Input,
}
page_call!(InspectControl => Control, "guard.control", Read);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// It goes to whatever lies at the middle of the target.
    Pointer,
    Key,
    /// Text, files or a key that only writes or moves. That commits nothing, so the control's surroundings are left out.
    Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ControlKind {
    /// Submits its form.
    Submit,
    /// A button or menu item that script drives.
    Button,
    Link,
    /// A single-line field.
    Field,
    /// A text area or a rich editor.
    Editor,
    /// A checkbox, a radio button, a select, an option, a tab or a disclosure.
    Choice,
    /// A frame, whose inside the asked document cannot see.
    Frame,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Control {
    /// The URL of the control's own document.
    pub url: String,
    /// That document's origin, which `about:blank` and `srcdoc` frames inherit. `null` when sandboxed.
    pub origin: String,
    pub kind: ControlKind,
    pub role: String,
    pub name: String,
    /// The text that it shows, where that is not its name.
    pub text: String,
    pub target: Option<Ref>,
    /// Its `type`, `id`, `name`, `class` and the like, which often say what a bare icon does.
    pub hints: String,
    /// Where a link leads.
    pub href: Option<String>,
    /// The method that a framework attribute, such as `data-method` or `hx-post`, gives it.
    pub method: Option<String>,
    /// It opens a menu or a panel, by `aria-haspopup` or `aria-expanded`.
    pub discloses: bool,
    /// It is one of a set that switches what the page shows, as a tab is.
    pub switches: bool,
    /// An attribute gives its script an address to call.
    pub calls_server: bool,
    /// It is a row of a list, or the text of one, whose words are a record's and command nothing.
    pub names_item: bool,
    pub editor: Editor,
    /// The caller has patched the document, so the control may not be what it seems.
    pub patched: bool,
    pub secret: Option<SecretKind>,
    pub form: Option<Form>,
    /// The fields of its form or, without one, those around it.
    pub fields: Vec<Field>,
    /// The text of the row, dialog or section that holds it.
    pub context: String,
    pub within: Within,
    /// What it belongs to: the name of its row, or the nearest heading.
    pub subject: String,
    pub selection: Selection,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Within {
    #[default]
    Page,
    /// The row of one record.
    Row,
    Dialog,
    Toolbar,
}

/// What a field that takes text is made for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Editor {
    /// A line or two, which Enter may or may not send.
    #[default]
    Box,
    Chat,
    Document,
    Code,
}

/// The rows of the document's lists that are ticked or, failing that, selected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    pub count: u32,
    /// The names of the first of them.
    pub rows: Vec<String>,
    /// They have checkboxes. A row without one may be selected only because it is being read.
    pub ticked: bool,
    /// The control stands with their list.
    pub near: bool,
    /// Changes when any of them does.
    pub stamp: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Form {
    /// Upper case.
    pub method: String,
    pub action: String,
    /// The markup names a method or an action. A form with neither is usually sent by script.
    pub declared: bool,
    pub search: bool,
    /// The name of the button that Enter would press.
    pub button: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    pub label: String,
    pub name: String,
    /// An input's `type`, `editor` for a rich one, or the tag of any other element.
    pub kind: String,
    /// [`MASK`] for a secret field that is not empty.
    pub value: String,
    /// Changes when the whole value does, be it masked or cut short.
    pub stamp: u32,
    pub secret: Option<SecretKind>,
    /// It no longer holds what the page put there.
    pub edited: bool,
    /// What the page put there, if it was edited.
    pub before: String,
    /// A person does not see it.
    pub hidden: bool,
    /// It was typed into, but lies away from the control.
    pub afar: bool,
    /// Why the browser would refuse to submit it.
    pub problem: String,
    pub target: Option<Ref>,
}

impl Field {
    pub fn is_long_text(&self) -> bool {
        matches!(self.kind.as_str(), "textarea" | "editor")
    }
}

/// The name of a control with which one of the page's messages offers to take a change back.
#[derive(Debug, Serialize, Deserialize)]
pub struct FindUndo {}
page_call!(FindUndo => Option<String>, "guard.undo", Read);

/// Describes a form: the one that `selector` matches or lies in, else the focused one, else the first.
#[derive(Debug, Serialize, Deserialize)]
pub struct InspectForm {
    pub selector: Option<String>,
}
page_call!(InspectForm => Control, "guard.form", Read);

/// Whether the document links to exactly this URL, outside anything that can be edited.
#[derive(Debug, Serialize, Deserialize)]
pub struct HasLink {
    pub url: String,
}
page_call!(HasLink => bool, "guard.link", Read);

/// What the page asks of a person, if anything.
#[derive(Debug, Serialize, Deserialize)]
pub struct FindChallenge {}
page_call!(FindChallenge => Option<Handover>, "guard.challenge", Read);

/// The values in the document's secret fields, so that they can be scrubbed from wherever else the page shows them.
#[derive(Debug, Serialize, Deserialize)]
pub struct SecretValues {}
page_call!(SecretValues => Vec<String>, "guard.secrets", Read);

/// Sets the state of the mark that says that Tabwright is acting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SetMark {
    /// Input is on its way, and passes through the mark.
    Acting,
    /// Between actions, when its Stop button takes clicks.
    Waiting,
    Gone,
}
page_call!(SetMark => (), "guard.mark", Read);

/// The kind of secret that a field holds, judged by its `type`, its `autocomplete`, and `hints`: its name, id,
/// placeholder and label. The hints catch a password that a "show" button has turned into plain text.
pub fn secret_kind(input_type: &str, autocomplete: &str, hints: &str) -> Option<SecretKind> {
    use SecretKind::*;
    const DECLARED: [(&str, SecretKind); 4] =
        [("cc-number", CardNumber), ("cc-csc", CardCode), ("one-time-code", OneTimeCode), ("-password", Password)];
    const HINTED: [(&str, SecretKind); 5] = [
        ("cardnumber cardno ccnumber ccnum creditcard kartennummer 卡号", CardNumber),
        ("cvv cvv2 cvc cvc2 csc cardcode securitycode", CardCode),
        ("otp totp 2fa mfa onetimecode onetimepassword verificationcode authenticationcode", OneTimeCode),
        ("apikey apitoken accesstoken secretkey clientsecret privatekey", ApiKey),
        ("password passwd pwd pw pass passphrase passcode passwort motdepasse contraseña senha пароль 密码", Password),
    ];
    if !matches!(input_type, "" | "text" | "password" | "tel" | "number") {
        return None;
    }
    let autocomplete = autocomplete.to_ascii_lowercase();
    if let Some((_, kind)) = DECLARED.iter().find(|(token, _)| autocomplete.contains(token)) {
        return Some(*kind);
    }
    let words = words(hints);
    let hinted = HINTED.iter().find(|(names, _)| names.split(' ').any(|name| spells(&words, name)));
    hinted.map(|(_, kind)| *kind).or((input_type == "password").then_some(Password))
}

/// Whether a selector may test an attribute named `value`. An escape or a comment could spell that name too.
pub fn tests_values(css: &str) -> bool {
    css.split('[').skip(1).any(|test| {
        let name = test.split(['=', ']']).next().unwrap_or_default();
        name.to_ascii_lowercase().contains("value") || name.contains(['\\', '/'])
    })
}

/// Whether some neighbouring words, put together, are exactly `name`.
fn spells(words: &[String], name: &str) -> bool {
    (0..words.len()).any(|start| {
        let mut rest = name;
        for word in &words[start..] {
            match rest.strip_prefix(word.as_str()) {
                Some("") => return true,
                Some(more) => rest = more,
                None => break,
            }
        }
        false
    })
}

/// The words of a label or an identifier, with ASCII in lower case: `newPassword_2` gives `new`, `password`, `2`.
pub fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    // Unicode's tables would cost every page several kilobytes, so anything beyond ASCII counts as a letter.
    let in_word = |c: char| c.is_ascii_alphanumeric() || !c.is_ascii();
    for c in text.chars() {
        if in_word(c) {
            match words.last_mut() {
                Some(word) if in_word(previous) && !(previous.is_ascii_lowercase() && c.is_ascii_uppercase()) => {
                    word.push(c.to_ascii_lowercase());
                }
                _ => words.push(c.to_ascii_lowercase().into()),
            }
        }
        previous = c;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::{SecretKind::*, *};

    #[test]
    fn knows_secret_fields_by_type_autocomplete_or_name() {
        assert_eq!(secret_kind("password", "", "x"), Some(Password));
        assert_eq!(secret_kind("text", "current-password", ""), Some(Password));
        assert_eq!(secret_kind("text", "", "user[newPassword]"), Some(Password));
        assert_eq!(secret_kind("tel", "billing cc-number", ""), Some(CardNumber));
        assert_eq!(secret_kind("text", "", "Card number"), Some(CardNumber));
        assert_eq!(secret_kind("password", "", "CVV"), Some(CardCode));
        assert_eq!(secret_kind("text", "", "api_key"), Some(ApiKey));
    }

    #[test]
    fn sees_a_test_of_values_however_it_is_spelled() {
        assert!(["[VALUE^=a]", r"main:has([v\61lue^=a])", "[va/**/lue]"].into_iter().all(tests_values));
        assert!(!["input[name=value]", ".value", "a[href^='/']"].into_iter().any(tests_values));
    }

    #[test]
    fn leaves_ordinary_fields_alone() {
        for hints in ["Passenger name", "passport", "Compass", "Name on card", "hotpot"] {
            assert_eq!(secret_kind("text", "", hints), None, "{hints}");
        }
        assert_eq!(secret_kind("checkbox", "", "Show password"), None);
    }
}
