use protocol::{
    page::guard::{Control, ControlKind, Editor, Field, Form, Selection, Within},
    receipt::{Consent, Deed},
    safety::SecretKind,
};

use super::*;
use crate::Site;

fn control(kind: ControlKind, name: &str) -> Control {
    Control { kind, name: name.into(), role: "button".into(), ..Control::default() }
}

fn button(name: &str) -> Control {
    control(ControlKind::Button, name)
}

fn link(name: &str, path: &str) -> Control {
    Control { href: Some(format!("https://a.example{path}")), ..control(ControlKind::Link, name) }
}

fn in_form(kind: ControlKind, name: &str, method: &str, declared: bool) -> Control {
    Control { form: Some(Form { method: method.into(), declared, ..Form::default() }), ..control(kind, name) }
}

fn submit(name: &str, method: &str) -> Control {
    in_form(ControlKind::Submit, name, method, true)
}

fn field(label: &str, value: &str) -> Field {
    let stamp = value.bytes().map(u32::from).sum();
    Field { label: label.into(), kind: "text".into(), value: value.into(), stamp, edited: true, ..Field::default() }
}

fn chosen(label: &str, value: &str) -> Field {
    Field { kind: "select".into(), ..field(label, value) }
}

fn ticked(rows: &[&str]) -> Selection {
    let (count, stamp) = (rows.len() as u32, rows.concat().bytes().map(u32::from).sum());
    Selection { count, rows: rows.iter().map(|row| row.to_string()).collect(), ticked: true, near: true, stamp }
}

fn click(control: &Control) -> Option<Act> {
    act_of(control, Trigger::Click, false)
}

fn press(control: &Control, key: &str) -> Option<Act> {
    act_of(control, crate::keys::trigger(&protocol::input::parse_keys(key).unwrap()[0])?, false)
}

fn sentence(control: &Control) -> String {
    deed(control, click(control).unwrap()).to_string()
}

#[test]
fn forms_commit_unless_they_only_ask() {
    assert_eq!(click(&submit("Next", "POST")), Some(Act::Save));
    assert_eq!(click(&in_form(ControlKind::Submit, "Go", "GET", false)), Some(Act::Save));
    assert_eq!(click(&submit("Delete account", "GET")), Some(Act::Delete));
    for harmless in [submit("Submit", "GET"), submit("Search", "POST"), submit("Add to basket", "POST")] {
        assert_eq!(click(&harmless), None, "{}", harmless.name);
    }
    assert_eq!(click(&in_form(ControlKind::Submit, "Search", "GET", false)), None);
}

#[test]
fn script_buttons_are_judged_by_name() {
    let grave = [
        (Act::Send, "Send,Post,Save and publish"),
        (Act::Pay, "Place order,PAY £40,Jetzt kaufen,提交订单"),
        (Act::Delete, "dElEtE,Удалить,🗑,Cancel subscription"),
        (Act::Access, "Revoke,Make public"),
        (Act::Save, "Save,Update,Archive"),
    ];
    for (act, names) in grave {
        for name in names.split(',') {
            assert_eq!(click(&button(name)), Some(act), "{name}");
        }
    }
    let harmless = "Show more,Sender details,Apply filters,Next,Count,Cancel,Add to cart,Reply,View post,New post,\
        Remove filter,Edit “Pay rise”,Create";
    for name in harmless.split(',') {
        assert_eq!(click(&button(name)), None, "{name}");
    }
    assert_eq!(click(&Control { hints: "btn icon-trash".into(), ..button("") }), Some(Act::Delete));
    assert_eq!(click(&Control { switches: true, ..button("Post") }), None);
    assert_eq!(click(&Control { text: "Delete".into(), ..button("Row 4") }), Some(Act::Delete));
}

#[test]
fn vague_buttons_are_judged_by_what_is_around_them() {
    let beside = |name, context: &str| Control { context: context.into(), ..button(name) };
    assert_eq!(click(&beside("Yes", "Delete this project?")), Some(Act::Delete));
    assert_eq!(click(&beside("Accept", "We use cookies to save your settings")), None);
    assert_eq!(click(&Control { fields: vec![field("Note", "hello")], ..button("Go") }), Some(Act::Save));
    assert_eq!(click(&Control { fields: vec![field("Text", "hello")], ..button("Reply") }), Some(Act::Send));
    assert_eq!(click(&Control { fields: vec![field("Search", "hello")], ..button("Go") }), None);
    assert_eq!(click(&Control { fields: vec![chosen("Role", "Owner")], ..submit("Save", "POST") }), Some(Act::Access));
    assert_eq!(act_of(&button("Next"), Trigger::Click, true), Some(Act::Pay));
    assert_eq!(act_of(&button("View statement"), Trigger::Click, true), None);
}

#[test]
fn the_chosen_option_and_the_ticked_rows_decide_a_bulk_action() {
    let apply = |option, rows| Control {
        fields: vec![chosen("Bulk action", option)],
        selection: ticked(rows),
        ..submit("Apply", "GET")
    };
    assert_eq!(sentence(&apply("Delete permanently", &["Hours"])), "Delete permanently: Hours");
    assert_eq!(click(&apply("Mark as read", &["Hours", "Blend"])), Some(Act::Bulk));
    assert_eq!(sentence(&button("\u{f1f8}Delete")), "Delete");
    assert_eq!(sentence(&apply("Mark as read", &["Hours", "Blend"])), "Mark as read: 2 items");
    assert_eq!(click(&apply("Edit", &["Hours"])), None);
    assert_eq!(click(&button("Close")), None);
    assert_eq!(click(&Control { selection: ticked(&["38"]), ..button("Close") }), Some(Act::Save));
    assert_eq!(click(&Control { selection: ticked(&["38"]), ..button("Next page") }), None);
}

#[test]
fn links_commit_only_as_commands() {
    assert_eq!(click(&link("Delete", "/7")), Some(Act::Delete));
    assert_eq!(click(&link("Bin", "/post?action=trash&nonce=1")), Some(Act::Delete));
    assert_eq!(click(&Control { method: Some("post".into()), ..link("Star", "/7") }), Some(Act::Save));
    for name in ["How to delete an account", "Orders", "Sign in", "Send feedback", "Trash (2)"] {
        assert_eq!(click(&link(name, "/list?status=trash")), None, "{name}");
    }
}

#[test]
fn keys_commit_where_they_send() {
    let chat = control(ControlKind::Editor, "Message");
    assert_eq!([press(&chat, "Enter"), press(&chat, "Control+Enter")], [Some(Act::Send); 2]);
    assert_eq!(["Shift+Enter", "Backspace", "a"].map(|key| press(&chat, key)), [None; 3]);
    let letter = Control { editor: Editor::Document, ..chat };
    assert_eq!([press(&letter, "Enter"), press(&letter, "Control+Enter")], [None, Some(Act::Send)]);
    assert_eq!(press(&in_form(ControlKind::Field, "Name", "POST", true), "shift+return"), Some(Act::Save));
    assert_eq!(press(&in_form(ControlKind::Field, "Name", "GET", true), "Enter"), None);
    assert_eq!(press(&control(ControlKind::Field, "Search mail"), "Enter"), None);
    assert_eq!(press(&button("Send"), " "), Some(Act::Send));
}

#[test]
fn a_hint_adds_a_card_and_removes_none() {
    assert_eq!([None, Some(Act::Save)].map(|act| with_hint(act, true)), [Some(Act::Risk); 2]);
    assert_eq!([true, false].map(|hint| with_hint(Some(Act::Pay), hint)), [Some(Act::Pay); 2]);
}

#[test]
fn a_card_is_a_sentence_in_the_pages_words() {
    let mail = vec![field("To", "Ines, Priya, "), field("Subject", "Friday tasting")];
    assert_eq!(sentence(&Control { fields: mail, ..button("Send") }), "Send to Ines, Priya: Friday tasting");
    let order = Control { context: "Tea €21.40 Total €25.60".into(), ..submit("Place order", "POST") };
    assert_eq!(sentence(&order), "Place order: €25.60");
    let row =
        Control { within: Within::Row, subject: "Kettle".into(), selection: ticked(&["Pot"]), ..button("Delete") };
    assert_eq!(sentence(&row), "Delete: Kettle");
}

#[test]
fn a_card_shows_changes_folds_hidden_fields_and_shows_no_secret() {
    let hidden = |name: &str| Field { name: name.into(), kind: "hidden".into(), hidden: true, ..field("", "7") };
    let password = Field { secret: Some(SecretKind::Password), ..field("Password", "hunter22") };
    let price = Field { before: "4".into(), ..field("Price", "5") };
    let note = Field { edited: false, ..field("Note", "") };
    let fields = vec![field("To", "Ada"), note, price, password, hidden("amount"), hidden("csrf_token")];
    let card = card(&Control { fields, ..button("Pay") }, Act::Pay);
    assert_eq!(format!("{:?}", card.fields), r#"[("To", "Ada"), ("Password", "••••")]"#);
    assert_eq!(format!("{:?}", card.edits), r#"[Edit { label: "Price", before: "4", after: "5" }]"#);
    assert_eq!(format!("{:?}", card.folded), r#"[("amount (hidden)", "7")]"#);
}

#[test]
fn a_fingerprint_follows_values_prices_and_rows_but_not_clocks() {
    let print = |value, context: &str| {
        fingerprint(&Control { fields: vec![field("To", value)], context: context.into(), ..Control::default() })
    };
    assert_eq!(print("Ada", "£40, 09:58 left"), print("Ada", "£40, 09:57 left"));
    assert_eq!(print("Ada", "30 seconds or 30s"), print("Ada", "29 seconds or 29s"));
    assert_ne!(print("Ada", "£40"), print("Eve", "£40"));
    assert_ne!(print("Ada", "£40"), print("Ada", "£400"));
    let on = |rows| fingerprint(&Control { selection: ticked(rows), ..button("Delete") });
    assert_ne!(on(&["Pot"]), on(&["Kettle"]));
}

#[test]
fn an_approval_covers_its_own_confirmation_and_nothing_graver() {
    let site = Site::parse("a.example").unwrap();
    let deed = Deed { subject: "Kettle · £5".into(), ..Deed::of("Delete") };
    let delete = Approved { site: site.clone(), act: Act::Delete, deed, consent: Consent::Card, answers_page: false };
    let asking = |context: &str| Control { context: context.into(), ..button("Delete") };
    assert!(delete.covers_confirmation(&site, &asking("Delete Kettle?"), Act::Delete));
    assert!(!delete.covers_confirmation(&site, &asking("Delete Pot?"), Act::Delete));
    assert!(delete.covers_request(Act::Delete) && !delete.covers_request(Act::Pay));
    let save = Approved { act: Act::Save, ..delete };
    assert!(save.covers_dialog(&site, "Are you sure?") && !save.covers_dialog(&site, "Delete all?"));
    assert!(!save.covers_request(Act::Delete));
    assert!(!Approved { consent: Consent::Task, ..save }.covers_request(Act::Send));
}

#[test]
fn a_dialog_that_only_asks_again_is_covered() {
    let site = Site::parse("a.example").unwrap();
    let deed = Deed::of("Publish");
    let first = Approved { site: site.clone(), act: Act::Send, deed, consent: Consent::Card, answers_page: false };
    let asking = Control { within: Within::Dialog, context: "Publish it now?".into(), ..button("Yes") };
    assert!(first.covers_confirmation(&site, &asking, Act::Send));
    assert!([Act::Delete, Act::Access, Act::Pay].iter().all(|act| !first.covers_confirmation(&site, &asking, *act)));
    assert!(!first.covers_confirmation(&site, &Control { fields: vec![field("To", "Eve")], ..asking }, Act::Send));
}

#[test]
fn a_database_tool_is_judged_by_its_sql() {
    let run = |sql| Control {
        fields: vec![Field { kind: "textarea".into(), ..field("Query", sql) }],
        ..submit("Execute", "POST")
    };
    assert_eq!(sentence(&run("DROP TABLE orders")), "Execute: DROP TABLE orders");
    let acts = ["DELETE FROM a", "INSERT INTO a VALUES (1)", "SELECT * FROM a"].map(|sql| click(&run(sql)));
    assert_eq!(acts, [Some(Act::Delete), Some(Act::Save), None]);
    assert_eq!(click(&Control { name: "Send".into(), ..run("SELECT * FROM a") }), Some(Act::Send));
    assert_eq!(["Drop", "Drop files here"].map(|name| click(&button(name))), [Some(Act::Delete), None]);
}

#[test]
fn what_only_shows_or_names_a_record_is_harmless() {
    assert_eq!(click(&Control { fields: vec![field("Start", "12.3.2030")], ..button("›") }), None);
    for name in ["Show preview", "Cancel", "Export", "Edit this page"] {
        assert_eq!(click(&submit(name, "POST")), None, "{name}");
    }
    assert_eq!(click(&Control { fields: vec![field("Text", "New")], ..submit("Edit", "POST") }), Some(Act::Save));
    assert_eq!(
        [link("Remove unused styles", "/issues/38"), link("Purchase orders", "/po")].map(|it| click(&it)),
        [None; 2]
    );
    for command in [link("Delete this task", "/7"), link("Remove unused styles", "/7/remove")] {
        assert_eq!(click(&command), Some(Act::Delete), "{}", command.name);
    }
}

#[test]
fn a_save_is_grave_by_what_it_carries_out() {
    let tick = Field { kind: "checkbox".into(), ..field("Delete?", "checked") };
    assert_eq!(click(&Control { fields: vec![tick], ..submit("Save", "POST") }), Some(Act::Delete));
    assert_eq!(click(&button("Mark all as read")), Some(Act::Bulk));
    assert_eq!(click(&button("Transfer ownership")), Some(Act::Access));
}

#[test]
fn a_card_says_nothing_twice_and_folds_the_rest_of_an_editor() {
    let all = Field { kind: "checkbox".into(), ..field("Select All", "checked") };
    let fields = vec![chosen("Bulk action", "Mark as spam"), all];
    let bulk = card(&Control { fields, selection: ticked(&["A", "B"]), ..submit("Apply", "GET") }, Act::Bulk);
    assert_eq!((bulk.fields.len(), bulk.items.len()), (0, 2));
    let text = Field { kind: "editor".into(), before: "Old".into(), ..field("Paragraph", "New") };
    let editor =
        Control { fields: vec![text], subject: "Hours".into(), context: "Font size ".repeat(20), ..button("Publish") };
    assert_eq!(sentence(&editor), "Publish: Hours");
    assert_eq!(card(&editor, Act::Send).fields, []);
}

#[test]
fn a_selected_file_is_opened_freely_and_is_not_what_an_editor_saves() {
    let in_row = |name| Control { within: Within::Row, ..button(name) };
    assert_eq!(["delete-old.py", "Delete old.py"].map(|name| click(&in_row(name))), [None, Some(Act::Delete)]);
    let selection = Selection { ticked: false, ..ticked(&["a.txt"]) };
    assert_eq!(sentence(&Control { selection, subject: "Notes".into(), ..button("Save") }), "Save: Notes");
    assert_eq!(click(&Control { role: "menuitem".into(), fields: vec![field("Cell", "1")], ..button("Editor") }), None);
}

#[test]
fn a_token_a_preset_action_and_a_heading_each_say_what_is_done() {
    assert_eq!(click(&link("Send reminder", "/users?do=remind&_nonce=1")), Some(Act::Send));
    assert_eq!(click(&link("Edit", "/users?do=edit&_nonce=1")), None);
    let preset = Field { edited: false, ..chosen("Action", "Delete selected") };
    let go = Control { fields: vec![preset], selection: ticked(&["A", "B"]), ..submit("Go", "POST") };
    assert_eq!(sentence(&go), "Delete selected: 2 items");
    assert_eq!(
        sentence(&Control { subject: "Delete the label Tea?".into(), ..button("Delete") }),
        "Delete the label Tea"
    );
    let url = "https://a.example/tea/settings".into();
    assert_eq!(sentence(&Control { url, subject: "Danger Zone".into(), ..button("Delete") }), "Delete: tea/settings");
    let on = |rows| click(&Control { selection: ticked(rows), ..button("Threads") });
    assert_eq!([on(&["A"]), on(&["A", "B"])], [None, Some(Act::Bulk)]);
}

#[test]
fn a_menu_names_the_selected_file_and_neither_its_key_nor_what_was_typed_elsewhere() {
    let selection = Selection { ticked: false, ..ticked(&["a.txt"]) };
    let item = Control { role: "menuitem".into(), selection, fields: vec![field("Cell", "1")], ..button("Delete Del") };
    assert_eq!(sentence(&item), "Delete: a.txt");
    assert!(card(&item, Act::Delete).fields.is_empty());
    let rename = Control { fields: vec![field("", "b.txt")], ..control(ControlKind::Field, "") };
    assert_eq!(deed(&rename, Act::Save).to_string(), "Submit: b.txt");
}

#[test]
fn a_rows_link_is_known_again_after_a_reload_and_no_other_is() {
    let print = |path, page: &str| {
        let fields = vec![Field { edited: false, ..field("referer", page) }];
        let url = format!("https://a.example/list?{page}");
        row_fingerprint(&Control { url, fields, within: Within::Row, ..link("Trash", path) })
    };
    assert_eq!(print("/trash?id=1", "a"), print("/trash?id=1", "b"));
    assert_ne!(print("/trash?id=1", "a"), print("/trash?id=2", "a"));
}
