//! What kind of control an element is, and what it holds.

use protocol::{
    Result,
    page::{
        Target,
        act::{FieldKind, FieldState, ReadFields},
    },
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs,
};
use web_sys::{Element, Node};

use super::{code, face, options, rich};

const EDITABLE: &str =
    "input:not([type=hidden]),textarea,select,[contenteditable]:not([contenteditable=false]),.native-edit-context";

/// Widgets that draw their own suggestions turn the browser's off.
const SUGGESTING: &str = "[type=search],[role=searchbox],[role=combobox],[aria-autocomplete],input[autocomplete=off]";

/// A box whose text is its value. The search input of a select has neither a name nor a hint, since it only filters.
const SEARCHES: &str = "[type=search]:is([name],[placeholder],[role=search] *,search *)";

/// Masks, codes and scanners, which build their value from keys.
const WANTS_KEYS: &str = "[onkeydown],[onkeypress],[maxlength='1'],[autocomplete=one-time-code],[data-mask],\
                          [data-inputmask],[data-maska],[placeholder*=__],[role=spinbutton]:not(input)";

pub fn read_fields(call: ReadFields) -> Result<Vec<Option<FieldState>>> {
    let read = |&target| match call.fresh {
        true => refs::resolve(&Target::Ref(target)).map(|element| Some(state(&element))),
        false => Ok(refs::element(target).ok().map(|element| state(&element))),
    };
    call.targets.iter().map(read).collect()
}

/// The element that holds the value: a label stands for its control, and a wrapper for the one field in it.
pub fn control(element: &Element) -> Element {
    if let Some(control) = element.element("control").filter(|_| element.local_name() == "label") {
        return control;
    }
    if let Some(input) = code::input_of(element).or_else(|| face::substitute(element)) {
        return input;
    }
    // The part of a select that shows its choice.
    if js::is(element, "[role=combobox] [role=textbox]:read-only:not(input,textarea)")
        && let Some(select) = js::closest(element, "[role=combobox]")
    {
        return control(&select);
    }
    let is_wrapper =
        !element.flag("isContentEditable") && !js::is(element, super::CONTROLS) && element.local_name() != "body";
    if is_wrapper || js::is(element, "[role=combobox],[role=textbox],[role=searchbox]") {
        let scope = dom::shadow_root(element).map_or_else(|| Node::from(element.clone()), Node::from);
        let mut fields = js::items(&scope.invoke("querySelectorAll", &[EDITABLE.into()]));
        // A field within a select's list only filters it.
        let filters =
            |field: &Element| js::closest(field, options::LISTS).is_some_and(|list| js::is_within(&list, element));
        fields.retain(|field| dom::is_visible(field) && !filters(field) && !js::is(field, "[aria-hidden=true]"));
        if let [only] = &fields[..] {
            return only.clone();
        }
    }
    element.clone()
}

/// Not `form.elements`, which a control of that name would shadow.
pub fn controls_of(form: &Element) -> Vec<Element> {
    let mut controls = dom::query_all("button,input").unwrap_or_default();
    controls.retain(|control| control.element("form").as_ref() == Some(form));
    controls
}

pub fn default_button(form: &Element) -> Option<Element> {
    controls_of(form).into_iter().find(|control| matches!(control.string("type").as_str(), "submit" | "image"))
}

/// The button by which a person would send the form: its default one or, if that is hidden, the only one on show.
pub fn submitter(form: &Element) -> Option<Element> {
    let mut buttons = controls_of(form);
    buttons.retain(|control| matches!(control.string("type").as_str(), "submit" | "image"));
    let shown: Vec<&Element> = buttons.iter().filter(|button| dom::is_visible(button)).collect();
    if let [only] = shown[..] { Some(only.clone()) } else { buttons.first().cloned() }
}

pub fn takes_text(element: &Element) -> bool {
    matches!(kind(element), FieldKind::Line | FieldKind::Suggest | FieldKind::Area | FieldKind::Rich | FieldKind::Code)
}

pub fn kind(element: &Element) -> FieldKind {
    let role = element.get_attribute("role").unwrap_or_default();
    let offers_list = role == "combobox"
        || js::is(element, "[aria-haspopup=listbox],[aria-autocomplete=list],[aria-autocomplete=both]");
    match (element.local_name().as_str(), element.string("type").as_str()) {
        _ if code::is_input(element) => FieldKind::Code,
        ("select", _) => FieldKind::Select,
        ("textarea", _) => FieldKind::Area,
        ("input", "checkbox") => FieldKind::Checkbox,
        ("input", "radio") => FieldKind::Radio,
        ("input", "file") => FieldKind::File,
        ("input", "date" | "time" | "month" | "week" | "datetime-local" | "color" | "range") => FieldKind::Native,
        ("input", "button" | "submit" | "reset" | "image" | "hidden") => FieldKind::Other,
        ("input", _) if offers_list && js::is(element, "[readonly],[aria-readonly=true]") => FieldKind::Chooser,
        ("input", _) if offers_list && !js::is(element, SEARCHES) => FieldKind::Suggest,
        ("input", _) if js::is(element, "[role=combobox] *") => FieldKind::Suggest,
        ("input", _) => FieldKind::Line,
        _ if element.flag("isContentEditable") => FieldKind::Rich,
        _ => match role.as_str() {
            "checkbox" | "switch" | "menuitemcheckbox" => FieldKind::Checkbox,
            "radio" | "menuitemradio" | "option" | "tab" => FieldKind::Radio,
            "slider" | "spinbutton" => FieldKind::Stepper,
            "listbox" | "radiogroup" => FieldKind::Chooser,
            _ if offers_list => FieldKind::Chooser,
            _ if element.has_attribute("aria-pressed") => FieldKind::Checkbox,
            _ => FieldKind::Other,
        },
    }
}

fn state(shown: &Element) -> FieldState {
    let element = control(shown);
    let kind = kind(&element);
    let chooses = matches!(kind, FieldKind::Chooser | FieldKind::Suggest);
    FieldState {
        label: dom::label(shown),
        kind,
        value: value(&element, kind),
        secret: dom::is_secret(&element),
        may_suggest: takes_text(&element) && js::is(&element, SUGGESTING),
        read_only: element.flag("readOnly"),
        wants_keys: js::is(&element, WANTS_KEYS),
        plain: kind == FieldKind::Rich && rich::is_plain(&element),
        formats: if kind == FieldKind::Rich { rich::formats(&element) } else { Vec::new() },
        expanded: chooses
            && js::closest(&element, "[role=combobox],[aria-haspopup]")
                .is_some_and(|it| js::is(&it, "[aria-expanded=true]")),
        ticked: if chooses { options::ticked(shown) } else { Vec::new() },
        beside: match kind {
            FieldKind::Line if element.number("maxLength") == 1.0 => code_boxes(&element),
            // A field of tags or recipients hands its text on.
            FieldKind::Line if element.string("value").is_empty() => beside(&element),
            _ if chooses => beside(&element),
            _ => String::new(),
        },
        problem: if element.flag("willValidate") { element.string("validationMessage") } else { String::new() },
    }
}

fn value(element: &Element, kind: FieldKind) -> String {
    match kind {
        FieldKind::Checkbox | FieldKind::Radio
            if js::is(element, ":indeterminate:not([type=radio]),[aria-checked=mixed]") =>
        {
            "mixed".into()
        }
        FieldKind::Checkbox | FieldKind::Radio => is_on(element).to_string(),
        FieldKind::Select => chosen(element),
        FieldKind::Rich => rich::text(element),
        FieldKind::Code => code::drawn(element),
        FieldKind::Stepper => element.get_attribute("aria-valuenow").unwrap_or_default(),
        FieldKind::Chooser if js::is(element, "[role=listbox],[role=radiogroup]") => {
            let options = js::items(&element.invoke("querySelectorAll", &[options::OPTIONS.into()]));
            options.iter().filter(|option| is_on(option)).map(dom::name).collect::<Vec<_>>().join(", ")
        }
        _ if js::is(element, "input,textarea") => element.string("value"),
        _ => js::squeeze(&element.string("innerText")),
    }
}

pub fn is_on(element: &Element) -> bool {
    js::is(element, "input:checked,[aria-checked=true]:not(input),[aria-pressed=true],[aria-selected=true]")
}

pub fn chosen(select: &Element) -> String {
    let labels: Vec<String> = select.elements("selectedOptions").iter().map(|option| option.string("label")).collect();
    labels.join(", ")
}

/// A code that has a box for each character, from this box on.
fn code_boxes(first: &Element) -> String {
    let boxes = |part: Element| js::items(&part.invoke("querySelectorAll", &["input[maxlength='1']".into()]));
    let all = js::ancestry(first).take(4).map(boxes).find(|all| all.len() > 1).unwrap_or_default();
    all.iter().skip_while(|part| *part != first).map(|part| part.string("value")).collect()
}

/// The text of the nearest wrapper that has more than the element, unless that wrapper also shows the list of options.
fn beside(element: &Element) -> String {
    let shows_list = |part: &Element| {
        js::items(&part.invoke("querySelectorAll", &[options::OPTIONS.into()])).iter().any(dom::is_visible)
    };
    let text = |part: &Element| js::squeeze(&part.string("innerText"));
    let own = text(element);
    let mut wrappers = js::ancestry(element).take(4).take_while(|part| !js::is(part, "body,form") && !shows_list(part));
    let Some(wrapper) = wrappers.find(|part| text(part) != own) else { return String::new() };
    // A chip may show a name, and keep the address for its tip.
    let tips = js::items(&wrapper.invoke("querySelectorAll", &["li[title]".into()]));
    let tips = tips.iter().filter(|chip| dom::is_visible(chip)).map(|chip| chip.string("title"));
    let all: Vec<String> = std::iter::once(text(&wrapper)).chain(tips.filter(|tip| tip.contains('@'))).collect();
    protocol::text::prefix(&all.join(" "), 2_000).into()
}
