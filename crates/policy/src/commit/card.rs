//! Cards, built from what the page reported.

use protocol::{
    page::guard::{Control, ControlKind, Field, MASK, Within},
    prompts::{Card, Edit, Remark},
    receipt::Deed,
    text::{clip, squeeze},
};

use super::{
    Act, amounts,
    control::{chosen_action, label, statement, works_on_selection},
    words::{ASSENTING, RECIPIENTS, TITLES, TOKENS, Words},
};
use crate::ledger::digest;

/// With more filled fields than this, those that were left as they were are folded.
const MAX_UNFOLDED: usize = 6;
const MAX_PART_CHARS: usize = 70;
/// Under such a heading, only the address says what would be deleted.
const SECTIONS: &str = "danger zone,danger,advanced,advanced settings,settings,actions";
const MAX_ASIDE_CHARS: usize = 100;

pub fn card(control: &Control, act: Act) -> Card {
    let mut card = Card {
        deed: deed(control, act),
        consequence: act.consequence(),
        target: target(control),
        page_url: control.url.clone(),
        destination: destination(control),
        remarks: Vec::from_iter(control.patched.then_some(Remark::Patched)),
        ..Card::default()
    };
    let on_rows = works_on_selection(control);
    if on_rows {
        card.items.clone_from(&control.selection.rows);
    }
    let is_short = shown(control).filter(|field| !field.hidden).count() <= MAX_UNFOLDED;
    // What is deleted, or done to rows, owes nothing to the fields that happen to stand near.
    let sends_fields = act != Act::Delete && !on_rows;
    for field in shown(control) {
        let (label, value) = row(field);
        let is_telling = is_short || field.secret.is_some() || is_about(field, RECIPIENTS) || is_about(field, TITLES);
        // The sentence and its list say what was chosen and ticked.
        let is_said = on_rows && (value == card.deed.verb || (field.kind == "checkbox" && picks_all(field)));
        let is_aside = act == Act::Delete && control.role == "menuitem";
        if field.hidden || is_said || is_aside || !(field.edited || (sends_fields && is_telling)) {
            card.folded.push((label, value));
        } else if field.edited && !field.before.is_empty() && field.secret.is_none() && !on_rows {
            card.edits.push(Edit { label, before: field.before.clone(), after: value });
        } else {
            card.fields.push((label, value));
        }
    }
    let adds_nothing = [label(control), &card.deed.subject].contains(&control.context.as_str());
    if !control.context.is_empty() && !adds_nothing && (!on_rows || control.within == Within::Dialog) {
        // Beside values that were entered, the rest of an editor's screen is noise.
        let is_noise = matches!(act, Act::Save | Act::Send)
            && control.within != Within::Dialog
            && control.context.len() > MAX_ASIDE_CHARS
            && shown(control).any(|field| field.edited && field.is_long_text())
            && amounts::total(&control.context).is_none();
        let rows = if is_noise { &mut card.folded } else { &mut card.fields };
        rows.push(("On the page".into(), control.context.clone()));
    }
    card.fields.dedup();
    card
}

/// The sentence for input to a control.
pub fn deed(control: &Control, act: Act) -> Deed {
    // The glyph of an icon font means nothing outside its page.
    let is_icon = |c: char| ('\u{e000}'..='\u{f8ff}').contains(&c);
    let part = |text: &str| clip(&squeeze(&text.replace(is_icon, "")), MAX_PART_CHARS).to_string();
    let valued =
        |list| shown(control).filter(move |field| !field.hidden && field.secret.is_none() && is_about(field, list));
    let mut deed = Deed::of(part(without_shortcut(verb(control, act))));
    if matches!(act, Act::Send | Act::Pay) {
        let names = Vec::from_iter(valued(RECIPIENTS).map(|field| field.value.trim_end_matches([',', ' '])));
        let names = names.iter().enumerate().filter(|(at, name)| !name.is_empty() && !names[..*at].contains(name));
        deed.recipients = part(&Vec::from_iter(names.map(|(_, name)| *name)).join(", "));
    }
    if act == Act::Pay {
        let amount = amounts::total(&control.context).filter(|_| amounts::total(&deed.verb).is_none());
        deed.amount = amount.unwrap_or_default();
    }
    let message = || {
        shown(control).find(|field| field.edited && field.before.is_empty() && field.is_long_text() && !field.hidden)
    };
    let subject = if let Some(sql) = statement(control) {
        Some(&sql.value)
    } else if let Some(field) = lone_entry(control).filter(|_| act == Act::Save) {
        Some(&field.value)
    } else if works_on_selection(control) {
        deed.count = if control.selection.count > 1 { control.selection.count } else { 0 };
        control.selection.rows.first().filter(|_| deed.count == 0)
    } else if control.within == Within::Row || act == Act::Delete {
        Some(&control.subject)
    } else {
        let written = valued(TITLES).next().or_else(|| message().filter(|_| act == Act::Send));
        written.map(|field| &field.value).or(Some(&control.subject).filter(|_| act != Act::Pay))
    };
    let is_new = |subject: &&String| !deed.verb.to_lowercase().contains(&subject.to_lowercase());
    deed.subject = subject.filter(is_new).map(|subject| part(subject)).unwrap_or_default();
    if act == Act::Delete && subject == Some(&control.subject) && Words::of(&control.subject).are(SECTIONS) {
        deed.subject = part(url::Url::parse(&control.url).as_ref().map_or("", |url| url.path().trim_matches('/')));
    }
    // A heading such as "Delete this label?" is the sentence already.
    let is_heading = subject == Some(&control.subject) && control.within != Within::Row;
    let repeats = |text: &str| Act::commanded_by(&Words::of(text)) == Some(act);
    if is_heading && act == Act::Delete && repeats(&deed.subject) && repeats(&deed.verb) {
        deed.verb = std::mem::take(&mut deed.subject).trim_end_matches('?').into();
    }
    deed
}

/// The one field, with no form, in which Enter is pressed.
fn lone_entry(control: &Control) -> Option<&Field> {
    let mut near = shown(control).filter(|field| !field.hidden && !field.afar);
    let only = near.next().filter(|field| near.next().is_none() && field.secret.is_none());
    only.filter(|_| control.kind == ControlKind::Field && control.form.is_none())
}

/// `Delete Del` and `Save (Ctrl+S)` end in their keys.
fn without_shortcut(name: &str) -> &str {
    let Some((rest, last)) = name.rsplit_once(' ') else { return name };
    let key = last.trim_matches(['(', ')']);
    let is_chord = ["Ctrl+", "Alt+", "Shift+", "Cmd+", "⌘"].iter().any(|modifier| key.starts_with(modifier));
    if is_chord || matches!(key, "Del" | "F2") { rest } else { name }
}

fn verb(control: &Control, act: Act) -> &str {
    let typed_in = matches!(control.kind, ControlKind::Field | ControlKind::Editor);
    let name = match &control.form {
        Some(form) if typed_in => &form.button,
        None if typed_in => "",
        // "Trash" is easier to read than "Move “Opening hours” to the Trash", beside the row's own name.
        _ if control.within == Within::Row && control.text.chars().any(char::is_alphabetic) => &control.text,
        _ => label(control),
    };
    let is_pressed = control.kind != ControlKind::Other || Act::named_in(&Words::of(name)).is_some();
    let says_nothing = !name.chars().any(char::is_alphabetic) || Words::of(name).are(ASSENTING) || !is_pressed;
    match chosen_action(control) {
        Some(chosen) if Act::named_in(&Words::of(name)).is_none_or(|act| !act.is_grave()) => &chosen.value,
        _ if says_nothing && (act.is_grave() || name.is_empty()) => plain_verb(act),
        _ => name,
    }
}

/// For where the page has no word of its own.
pub(super) fn plain_verb(act: Act) -> &'static str {
    match act {
        Act::Save => "Submit",
        Act::Send => "Send",
        Act::Delete => "Delete",
        Act::Access => "Change access",
        Act::Bulk => "Change",
        Act::Risk => "Go ahead",
        Act::Pay => "Pay",
    }
}

fn target(control: &Control) -> String {
    let name = if control.name.is_empty() { String::new() } else { format!(" \"{}\"", clip(&control.name, 120)) };
    let typed_in = matches!(control.kind, ControlKind::Field | ControlKind::Editor);
    format!("{}{}{name}", if typed_in { "Enter in " } else { "" }, control.role)
}

fn destination(control: &Control) -> Option<String> {
    match (&control.form, &control.href) {
        (_, Some(href)) => Some(format!("{} {href}", control.method.as_deref().unwrap_or("GET").to_uppercase())),
        (Some(form), _) if form.declared && control.kind != ControlKind::Button => {
            Some(format!("{} {}", form.method, form.action))
        }
        _ => None,
    }
}

/// Adds the next commitment of a series to its card.
pub fn append(series: &mut Card, control: &Control, act: Act) {
    let next = card(control, act);
    series.consequence = series.consequence.max(next.consequence);
    series.then.push(next);
}

/// Equal for the same control of a site, whatever has been entered for it.
pub fn step(control: &Control, act: Act) -> String {
    format!("{} {} {:?} {act:?}", control.origin, target(control), destination(control))
}

pub fn dialog_card(page_url: &str, message: &str, text: Option<&str>, act: Act) -> Card {
    let rows = [("The page asks", Some(message)), ("Answer", text)];
    Card {
        deed: Deed { subject: clip(&squeeze(message), MAX_PART_CHARS).into(), ..Deed::of("OK") },
        consequence: act.consequence(),
        target: "OK in the page's dialog".into(),
        page_url: page_url.into(),
        fields: rows.into_iter().filter_map(|(label, value)| Some((label.into(), value?.into()))).collect(),
        ..Card::default()
    }
}

/// Equal for two looks at a control exactly when the same thing would be committed.
pub fn fingerprint(control: &Control) -> String {
    let values = Vec::from_iter(shown(control).map(|field| (&field.name, field.stamp, row(field).0)));
    let rows = works_on_selection(control).then_some((control.selection.count, control.selection.stamp));
    let around = without_clocks(&format!("{} {}", control.subject, control.context));
    digest(&format!("{} {} {:?} {values:?} {rows:?} {around}", control.url, target(control), destination(control)))
}

/// As [`fingerprint`], for a control in a record's row, and equal after its list has been drawn or loaded again.
pub fn row_fingerprint(control: &Control) -> Option<String> {
    let url = control.url.split(['?', '#']).next().unwrap_or_default().into();
    // A link sends none of the fields of the form that its list stands in.
    let fields = control.fields.iter().filter(|field| control.href.is_none() || field.edited).cloned().collect();
    (control.within == Within::Row).then(|| fingerprint(&Control { url, fields, ..control.clone() }))
}

pub(super) fn is_token(field: &Field) -> bool {
    field.kind == "hidden" && Words::of(&field.name).say(TOKENS)
}

fn picks_all(field: &Field) -> bool {
    Words::of(&field.label).say("select all,check all,toggle all,uncheck all,select")
}

fn is_about(field: &Field, list: &str) -> bool {
    !matches!(field.kind.as_str(), "checkbox" | "radio")
        && [&field.label, &field.name].into_iter().any(|name| Words::of(name).are(list))
}

fn shown(control: &Control) -> impl Iterator<Item = &Field> {
    control.fields.iter().filter(|field| (field.edited || !field.value.is_empty()) && !is_token(field))
}

fn row(field: &Field) -> (String, String) {
    let label = [&field.label, &field.name, &field.kind].into_iter().find(|text| !text.is_empty());
    let label = clip(label.map_or("", |label| label), 120);
    let label = if field.kind == "hidden" { format!("{label} (hidden)") } else { label.into() };
    (label, if field.secret.is_some() { MASK.into() } else { field.value.clone() })
}

/// A countdown such as `09:58` or `30 seconds` would otherwise change the page between every card and its click.
fn without_clocks(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let is_unit = |word: &str| matches!(word.trim_end_matches(['.', ',']), "s" | "sec" | "seconds" | "min" | "minutes");
    let is_clock = |index: usize| {
        let digits = words[index].trim_matches(|c: char| !c.is_ascii_digit());
        let small = digits.split(':').all(|part| part.len() <= 3 && part.parse::<u16>().is_ok());
        let unit = words[index].strip_prefix(digits).filter(|unit| !unit.is_empty()).or(words.get(index + 1).copied());
        small && (digits.contains(':') || (words[index].starts_with(digits) && unit.is_some_and(is_unit)))
    };
    Vec::from_iter((0..words.len()).filter(|&index| !is_clock(index)).map(|index| words[index])).join(" ")
}
