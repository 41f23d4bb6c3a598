//! What input to a control does. Throughout, `None` is harmless.

use protocol::page::guard::{Control, ControlKind, Editor, Field, Form, Within};

use super::{
    Act, Trigger, amounts, asked_in, request, sql,
    words::{
        ACCESS_FIELDS, ANSWERING, ASSENTING, CHATTING, DRAFTED, DRAFTING, FILING, LOOKING, MAKING, PLACES, RUNNING,
        SEARCHING, SHOWING, Words,
    },
};
use crate::Rule;

/// A longer name is a headline or a row that can be clicked, whose words say nothing of what a click does.
const MAX_COMMAND_WORDS: usize = 8;

/// On a `finance` site, a button counts unless it is plainly harmless, and all that counts is money.
pub fn act_of(control: &Control, trigger: Trigger, finance: bool) -> Option<Act> {
    use ControlKind::*;
    let statement =
        statement(control).filter(|_| trigger == Trigger::SendChord || matches!(control.kind, Submit | Button));
    let act = match (control.kind, trigger) {
        (Field | Editor, Trigger::Click | Trigger::Space | Trigger::Delete) | (Editor, Trigger::ShiftEnter) => None,
        _ if control.patched => Some(Act::Risk),
        _ if statement.is_some() && trigger != Trigger::Delete => {
            sql::grave_act(&statement?.value).or(finance.then_some(Act::Save))
        }
        (Editor, _) => enter_in_editor(control, trigger),
        (Field, _) => enter_in_field(control),
        // Mail and file lists delete the selected row on this key.
        (_, Trigger::Delete) => Some(Act::Delete),
        (_, Trigger::SendChord) => Some(Act::Save),
        (Choice, Trigger::Enter | Trigger::ShiftEnter) if control.form.is_some() => enter_in_field(control),
        (Choice, _) => choice(control),
        (Frame, _) => None,
        (Submit, _) => match &control.form {
            Some(form) => submission(control, form, label(control)),
            None => Some(Act::Save),
        },
        (Link, _) => link(control),
        (Button | Other, _) => button(control, finance),
    };
    act.map(|act| if finance { Act::Pay } else { act })
}

/// The form that the browser itself would submit.
pub fn submitted_form(control: &Control, trigger: Trigger) -> Option<&Form> {
    let enter = matches!(trigger, Trigger::Enter | Trigger::ShiftEnter | Trigger::SendChord);
    control.form.as_ref().filter(|_| enter || control.kind == ControlKind::Submit)
}

/// The fields that hold text which the page did not put there.
pub fn typed_fields(control: &Control) -> impl Iterator<Item = &Field> {
    let is_typed = |field: &&Field| !matches!(field.kind.as_str(), "checkbox" | "radio" | "select" | "hidden");
    control.fields.iter().filter(|field| field.edited && !field.value.is_empty()).filter(is_typed)
}

/// What a person calls the control.
pub(super) fn label(control: &Control) -> &str {
    if is_worded(&control.text) && !is_worded(&control.name) { &control.text } else { &control.name }
}

fn is_worded(text: &str) -> bool {
    text.chars().filter(|c| c.is_alphabetic()).count() > 1
}

/// `Edit “Pay rise”` names a record, whose words command nothing.
pub(super) fn without_quotes(name: &str) -> String {
    let outside: Vec<&str> = name.split(['"', '“', '”', '«', '»', '„']).step_by(2).collect();
    if outside.iter().any(|part| is_worded(part)) { outside.join(" ") } else { name.into() }
}

/// The option that was chosen in a list of actions, such as "Delete permanently" beside "Apply".
pub(super) fn chosen_action(control: &Control) -> Option<&Field> {
    let is_action = |field: &&Field| {
        let commands = Act::commanded_by(&Words::of(&field.value)).is_some_and(|act| act.is_grave());
        let is_menu = Words::of(&format!("{} {}", field.label, field.name)).say("action,actions,bulk,operation");
        is_menu || (commands && control.selection.ticked)
    };
    let lists = || control.fields.iter().filter(|field| field.kind == "select" && !field.hidden).filter(is_action);
    // A list with no empty option has an action chosen from the start.
    let is_preset = |field: &&Field| {
        let is_its_button = Words::of(label(control)).are("go,apply,ok,submit,run,execute");
        is_its_button && control.selection.ticked && Act::commanded_by(&Words::of(&field.value)).is_some()
    };
    lists().find(|field| field.edited).or_else(|| lists().find(is_preset)).filter(|_| Rule::Consequence.holds())
}

/// The SQL that the control would run, if that is plainly grave or plainly only reads.
pub(super) fn statement(control: &Control) -> Option<&Field> {
    let name = Words::of(label(control));
    let runs = control.kind == ControlKind::Editor || (name.open_with(RUNNING) && Act::named_in(&name).is_none());
    let texts = || control.fields.iter().filter(|field| field.is_long_text() && !field.value.is_empty());
    let grave = texts().find(|field| sql::grave_act(&field.value).is_some());
    let says_sql =
        |field: &Field| Words::of(&format!("{} {} {}", field.label, field.name, control.url)).say("sql,query");
    let reads = texts().all(|field| sql::only_reads(&field.value)) && chosen_action(control).is_none();
    grave.or(texts().find(|field| reads && says_sql(field))).filter(|_| runs && Rule::Consequence.holds())
}

/// Whether the control works on the list's selected rows, and not on a row or a form of its own.
pub(super) fn works_on_selection(control: &Control) -> bool {
    let selection = &control.selection;
    let saves_own = (has_entry(control) && control.role != "menuitem") || Words::of(label(control)).open_with("save");
    selection.count > 0 && control.within != Within::Row && (selection.ticked || !saves_own)
}

/// What `act` amounts to on the ticked rows, with the chosen option and with the fields that it saves.
fn in_context(control: &Control, act: Act) -> Act {
    let chosen = chosen_action(control).and_then(|field| Act::named_in(&Words::of(&field.value)));
    let edited = || control.fields.iter().filter(|field| field.edited && !field.hidden && !field.afar);
    let says = |field: &Field, list| Words::of(&format!("{} | {}", field.label, field.name)).say(list);
    let publishes = |field: &Field| field.kind == "select" && Words::of(&field.value).are("published,public,publish");
    let has_card = |field: &Field| field.secret == Some(protocol::safety::SecretKind::CardNumber);
    match chosen.filter(Act::is_grave).unwrap_or(act) {
        grave if grave.is_grave() => grave,
        save if !Rule::Consequence.holds() => save,
        _ if control.fields.iter().any(|field| has_card(field) && !field.value.is_empty()) => Act::Pay,
        _ if edited().any(marks_for_deletion) => Act::Delete,
        _ if works_on_selection(control) && control.selection.count > 1 => Act::Bulk,
        _ if is_for_all(&Words::of(&without_quotes(label(control)))) => Act::Bulk,
        _ if edited().any(|field| says(field, ACCESS_FIELDS)) => Act::Access,
        _ if edited().any(publishes) => Act::Send,
        _ if edited().any(|field| says(field, "comment,reply,recipient,recipients,cc,bcc")) => Act::Send,
        save => save,
    }
}

/// A ticked "Delete" beside a part of a record, which the form's Save carries out.
fn marks_for_deletion(field: &Field) -> bool {
    let deletes =
        |name: &String| Words::of(name).are("delete,remove,destroy") || name.to_lowercase().ends_with("delete");
    field.kind == "checkbox" && !field.value.is_empty() && [&field.label, &field.name].into_iter().any(deletes)
}

/// "Mark all as read" changes many records, with none of them selected.
fn is_for_all(name: &Words) -> bool {
    name.say("all")
        && name.open_with("mark,close,move,archive,approve,reject,resolve,restore,update,disable,enable")
        && !name.say("tabs,windows,panels")
}

fn has_entry(control: &Control) -> bool {
    typed_fields(control).any(|field| {
        !field.afar && !matches!(field.kind.as_str(), "search" | "range") && !Words::of(&field.label).say(SEARCHING)
    })
}

fn by_method(control: &Control) -> Option<Act> {
    match control.method.as_deref()?.to_ascii_lowercase().as_str() {
        "get" => None,
        "delete" => Some(Act::Delete),
        _ => Some(Act::Save),
    }
}

fn is_search(control: &Control) -> bool {
    control.role == "searchbox" || Words::of(&format!("{} {}", control.name, control.hints)).say(SEARCHING)
}

fn is_chat(control: &Control) -> bool {
    Words::of(&format!("{} | {}", control.name, control.hints)).say(CHATTING)
}

fn enter_in_editor(control: &Control, trigger: Trigger) -> Option<Act> {
    match control.editor {
        Editor::Chat => Some(Act::Send),
        Editor::Code if trigger == Trigger::SendChord => Some(Act::Save),
        _ if trigger == Trigger::SendChord => Some(Act::Send),
        Editor::Code | Editor::Document => None,
        Editor::Box if is_search(control) || control.role == "combobox" => None,
        Editor::Box => Some(if is_chat(control) { Act::Send } else { Act::Save }),
    }
}

fn enter_in_field(control: &Control) -> Option<Act> {
    match &control.form {
        // Enter takes the suggestion, and the form stays.
        _ if control.role == "combobox" && control.discloses => None,
        Some(form) => submission(control, form, &form.button),
        None if is_search(control) || control.role == "combobox" => None,
        None if control.editor == Editor::Chat || is_chat(control) => Some(Act::Send),
        None => Some(in_context(control, Act::Save)),
    }
}

/// An option of a menu acts on the ticked rows at once. Any other choice only sets a field.
fn choice(control: &Control) -> Option<Act> {
    let acts = control.role == "option" && control.selection.ticked && control.calls_server;
    acts.then(|| in_context(control, Act::named_in(&Words::of(&control.name)).unwrap_or(Act::Save)))
}

/// The grave act that a name commands. "Remove filter" and "View post" command none.
fn grave_command(name: &Words) -> Option<Act> {
    if name.open_with(LOOKING) && Act::commanded_by(name).is_none() && !name.say("and") {
        return None;
    }
    let act = Act::named_in(name).filter(Act::is_grave)?;
    let is_noun = act == Act::Send && name.say("post") && !name.open_with("post") && !name.say("and,publish,send");
    (!is_noun && (act == Act::Pay || !name.say(DRAFTED))).then_some(act)
}

/// What "Yes" or "OK" agrees to.
fn assent(control: &Control, name: &Words) -> Option<Act> {
    if !name.say(ASSENTING) {
        return None;
    }
    let question = Words::of(&control.context);
    // Away from a dialog or a question, the text nearby is any text, and "Continue" agrees to none of it.
    let is_asked = control.within == Within::Dialog || control.context.contains(['?', '？']);
    match asked_in(&question)? {
        Act::Pay if is_asked || amounts::total(&control.context).is_some() => Some(Act::Pay),
        _ if question.say("cookie,cookies") => None,
        act => Some(if is_asked { act } else { Act::Save }),
    }
}

fn submission(control: &Control, form: &Form, button: &str) -> Option<Act> {
    let name = Words::of(&without_quotes(button));
    let by_script = form.method == "GET" && !form.declared;
    let holds_secret = control.fields.iter().any(|field| field.secret.is_some() && !field.value.is_empty());
    let only_asks = name.open_with(SEARCHING) || name.say(DRAFTED) || name.are("preview,back,previous");
    if let Some(act) = grave_command(&name).or(by_method(control)) {
        return Some(in_context(control, act));
    }
    if form.method == "DIALOG" {
        return self::button(control, false);
    }
    let is_edited = control.fields.iter().any(|field| field.edited && !field.hidden);
    let leaves = (name.are("cancel") && !control.selection.ticked) || (name.open_with("edit") && !is_edited);
    let only_shows = (leaves || name.open_with(SHOWING)) && control.kind == ControlKind::Submit && !name.say("and");
    if only_shows && Act::named_in(&name).is_none() && chosen_action(control).is_none() && !holds_secret {
        return None;
    }
    if only_asks && !holds_secret && (form.method == "GET" || Act::named_in(&name).is_none()) {
        return None;
    }
    if form.method == "GET" && !holds_secret {
        let chosen = chosen_action(control).and_then(|field| Act::named_in(&Words::of(&field.value)));
        let has_token = control.fields.iter().any(super::card::is_token);
        let acts_on_rows = control.selection.ticked && (has_token || chosen_action(control).is_some());
        let opens_editor = chosen_action(control).is_some_and(|field| Words::of(&field.value).open_with(LOOKING));
        let acts = chosen.is_some() || (acts_on_rows && !opens_editor && Rule::Consequence.holds());
        let lone_query = matches!(&control.fields[..], [field] if field.kind == "search" || field.name == "q");
        let searches = form.search || lone_query || (is_search(control) && Act::named_in(&name).is_none());
        if !acts && (!by_script || searches) {
            return None;
        }
    }
    let sends = (name.say(ANSWERING) && !name.open_with("save,update,edit")).then_some(Act::Send);
    let by_address = request::named_by_address(&form.action).filter(|_| Rule::Consequence.holds());
    Some(in_context(
        control,
        assent(control, &name).filter(Act::is_grave).or(sends).or(by_address).unwrap_or(Act::Save),
    ))
}

fn link(control: &Control) -> Option<Act> {
    let href = control.href.as_deref().unwrap_or_default();
    let shown = if is_worded(&control.text) { &control.text } else { &control.name };
    let (name, words) = (Words::of(&without_quotes(shown)), without_quotes(shown).split_whitespace().count());
    let named = Act::commanded_by(&name).or(Act::named_in(&name).filter(|_| words <= 2));
    if let Some(act) = by_method(control) {
        return Some(named.filter(Act::is_grave).unwrap_or(act));
    }
    if let Some(act) = request::act_of_address(href) {
        return Some(named.filter(Act::is_grave).unwrap_or(act));
    }
    if let Some(act) = Act::commanded_by(&name).filter(|_| request::has_token(href) && !name.say(DRAFTED)) {
        return Some(act);
    }
    // "Delete" is a command, but "How to delete an account" is a headline, and "Trash" alone is a folder.
    let is_place = is_title(control, shown) || (named == Some(Act::Pay) && name.say(PLACES));
    let is_command = shown.chars().count() <= 40 && words <= 4 && !name.say(DRAFTED) && !is_place;
    let is_folder = name.open_with("trash") && control.within != Within::Row;
    let by_name = named.filter(|act| matches!(act, Act::Delete | Act::Pay) && is_command && !is_folder);
    let by_address = request::named_by_address(href).filter(|act| *act == Act::Delete && words <= 2 && !is_folder);
    let by_script = control.calls_server.then(|| button(control, false)).flatten();
    by_name.or(by_address).or(by_script)
}

/// "Remove unused styles" may be the name of a record, whose plain link only opens it.
fn is_title(control: &Control, shown: &str) -> bool {
    let href = control.href.as_deref().unwrap_or_default();
    let in_row = control.within == Within::Row;
    let by_number = href.trim_end_matches('/').rsplit('/').next().is_some_and(|last| last.parse::<u64>().is_ok());
    let is_named = match shown.split_whitespace().count() {
        0 | 1 => false,
        2 => in_row && by_number,
        _ => in_row || by_number,
    };
    is_named
        && !control.calls_server
        && request::named_by_address(href).is_none()
        && !Words::of(shown).say("this,my,selected")
}

fn button(control: &Control, finance: bool) -> Option<Act> {
    let both = format!("{} | {}", without_quotes(&control.name), without_quotes(&control.text));
    let (name, hints) = (Words::of(&without_quotes(label(control))), Words::of(&control.hints));
    let is_long = label(control).split_whitespace().count() > MAX_COMMAND_WORDS;
    if control.kind == ControlKind::Other && by_method(control).is_none() && (is_long || control.names_item) {
        return None;
    }
    if control.within == Within::Row && is_file_name(label(control)) && by_method(control).is_none() {
        return None;
    }
    let grave = match is_worded(label(control)) {
        true => grave_command(&name).or_else(|| grave_command(&Words::of(&without_quotes(&control.text)))),
        false if both.contains('🗑') => Some(Act::Delete),
        false => Act::named_in(&hints).filter(|_| !hints.say(DRAFTED) && !hints.say("close,dismiss,clear")),
    };
    let only_shows = control.discloses || control.switches || (hints.say("tab") && control.context.is_empty());
    if let Some(act) = grave.filter(|act| matches!(act, Act::Delete | Act::Pay) || !only_shows).or(by_method(control)) {
        return Some(in_context(control, act));
    }
    if only_shows || name.say(DRAFTED) || name.open_with(SEARCHING) {
        return None;
    }
    let is_dialog = control.within == Within::Dialog;
    let on_rows = works_on_selection(control) && control.selection.near && !is_dialog && Rule::Consequence.holds();
    let looks = name.open_with(LOOKING) && !name.say("and");
    let act = match assent(control, &name) {
        Some(act) => act,
        None if on_rows && name.open_with(FILING) && (control.selection.ticked || !looks) => Act::Save,
        None if control.calls_server && control.within == Within::Row && name.open_with(FILING) => Act::Save,
        None if is_for_all(&name) => Act::Save,
        None if name.say(ANSWERING) && !looks => {
            let is_ready = has_entry(control) || (is_dialog && control.fields.iter().any(|field| field.edited));
            (is_ready || finance).then_some(Act::Send)?
        }
        None if Act::named_in(&name).is_some() && !looks && !name.open_with(DRAFTING) => Act::Save,
        None if name.are("close issue,close pull request,close ticket") || name.say("close with") => Act::Save,
        None if name.say(LOOKING) || name.say(SEARCHING) => return None,
        None if name.say(ASSENTING) && Words::of(&control.context).say("cookie,cookies") => return None,
        None => unknown_button(control, &name, &hints, on_rows, finance)?,
    };
    Some(in_context(control, act))
}

/// `delete-old.py` in a list of files only opens.
fn is_file_name(name: &str) -> bool {
    let is_extension = |end: &str| (1..=5).contains(&end.len()) && end.chars().all(|c| c.is_ascii_lowercase());
    !name.contains(' ') && name.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
}

/// A button whose name does not say that it changes anything.
fn unknown_button(control: &Control, name: &Words, hints: &Words, on_rows: bool, finance: bool) -> Option<Act> {
    if control.kind == ControlKind::Other {
        return None;
    }
    if let Some(act) = Act::named_in(hints).filter(|act| matches!(act, Act::Delete | Act::Pay)) {
        return Some(act);
    }
    let is_sign = |c: char| c.is_ascii_digit() || "+-−‹›«»".contains(c);
    let is_pick = !control.name.is_empty() && control.name.chars().all(is_sign);
    // A form that has a submit button is sent by that one, and a toolbar or a menu works on the draft.
    let has_submit = control.form.as_ref().is_some_and(|form| !form.button.is_empty());
    let is_helper = is_pick || has_submit || control.within == Within::Toolbar || control.role.starts_with("menuitem");
    let drafts = name.open_with(DRAFTING) && !name.are("add");
    // Beside text that has been entered, it is most often what sends that text.
    let makes = name.say(MAKING) && label(control).split_whitespace().count() <= 4 && control.role != "menuitem";
    let sends_entry = has_entry(control) && (makes || !(is_helper || drafts));
    // One ticked row is often only the one that is being read.
    let several = control.selection.ticked && control.selection.count > 1;
    let acts_on_rows = on_rows && several && !is_pick && !drafts && !name.say("next,first,last");
    (finance || hints.say("submit,send") || sends_entry || acts_on_rows).then_some(Act::Save)
}
