//! The control that input would set off, with its form and what stands around it.

use protocol::{
    Result, error,
    page::{
        Target,
        guard::{Control, ControlKind, Form, Input, InspectControl, InspectForm},
    },
    text::clip,
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs,
};
use web_sys::Element;

use super::{fields, find, selection, surroundings};

/// Input anywhere inside one of these is input to it.
const CONTROLS: &str = "a[href],button,input,select,textarea,summary,label,iframe,frame,embed,object,[role=button],\
    [role=link],[role^=menuitem]";
const SUBMIT: &str = "button:not([type=button i],[type=reset i]),input[type=submit i],input[type=image i]";
const CHOICES: &str = "select,option,summary,input[type=checkbox i],input[type=radio i],input[type=file i],\
    [role=checkbox],[role=radio],[role=switch],[role=option],[role=tab],[role=combobox],[role=listbox],[role=slider]";
const BUTTONS: &str =
    "button,input[type=button i],input[type=reset i],a[href],[role=button],[role=link],[role^=menuitem]";
const DISCLOSES: &str = "[aria-haspopup]:not([aria-haspopup=false]),[aria-expanded],[data-toggle],[data-bs-toggle],\
    [data-modal],[data-modal-target],[popovertarget]";
const SWITCHES: &str = "[aria-current],[aria-selected],[role=tablist] *";
const CALLS_SERVER: &str = "[data-url],[data-remote],[data-confirm],[data-turbo-confirm]";
const HINTS: [&str; 9] = ["type", "id", "name", "class", "title", "placeholder", "data-action", "data-testid", "alt"];

pub fn inspect(InspectControl { target, input }: InspectControl) -> Result<Control> {
    let element = match target {
        Target::Focused => dom::focused().or_else(|| dom::document().document_element()),
        Target::Ref(_) if input == Input::Pointer => Some(at_centre(refs::resolve(&target)?)),
        _ => Some(refs::resolve(&target)?),
    };
    let element = element.ok_or_else(|| error!(PageGone, "The page is empty. Look again."))?;
    let control = js::closest(&element, CONTROLS).filter(|_| !element.flag("isContentEditable")).unwrap_or(element);
    let control = control.element("control").unwrap_or(control);
    let mut facts = describe(&control);
    if js::is(&control, fields::FIELDS) {
        fields::touch(&control);
    }
    if matches!(facts.kind, ControlKind::Field | ControlKind::Editor) && input == Input::Key {
        facts.editor = surroundings::editor(&control);
    }
    if input != Input::Value {
        let form = control.element("form").or_else(|| js::closest(&control, "form"));
        facts.fields = fields::for_card(&control, form.as_ref());
        facts.selection = selection::of(&control, form.as_ref());
        surroundings::describe(&control, form.as_ref(), &mut facts);
        facts.form =
            form.map(|form| describe_form(&form, Some(&control).filter(|_| facts.kind == ControlKind::Submit)));
    }
    Ok(facts)
}

pub fn inspect_form(InspectForm { selector }: InspectForm) -> Result<Control> {
    let start = match &selector {
        Some(selector) => dom::query_all(selector)?.into_iter().next(),
        None => (dom::focused().filter(|focused| js::closest(focused, "form").is_some()))
            .or(dom::query_all("form")?.into_iter().find(dom::is_visible))
            .or(dom::document().document_element()),
    };
    let start =
        start.ok_or_else(|| error!(NotFound, "Nothing matches that selector. Leave it out for the first form."))?;
    let form = js::closest(&start, "form");
    let fields = fields::around(&start, form.as_ref());
    Ok(Control { fields, form: form.map(|form| describe_form(&form, None)), ..describe(&start) })
}

/// A click on a row or a panel goes to whatever control lies at its middle.
fn at_centre(element: Element) -> Element {
    if element.first_element_child().is_none() && dom::shadow_root(&element).is_none()
        || element.flag("isContentEditable")
    {
        return element;
    }
    let area = element.get_bounding_client_rect();
    let (x, y) = (area.x() + area.width() / 2.0, area.y() + area.height() / 2.0);
    let covers = |inner: &Element| {
        let area = inner.get_bounding_client_rect();
        area.left() <= x && x < area.right() && area.top() <= y && y < area.bottom()
    };
    let hit =
        dom::at_point(x, y).and_then(|hit| js::closest(&hit, CONTROLS)).filter(|hit| js::is_within(hit, &element));
    hit.or_else(|| find(&element, CONTROLS).take(500).filter(covers).last()).unwrap_or(element)
}

fn attribute(element: &Element, name: &str) -> Option<String> {
    // A form's field can take the place of any of its methods, by its name.
    element.invoke("getAttribute", &[name.into()]).as_string()
}

fn describe(element: &Element) -> Control {
    let href = Some(element.string("href")).filter(|href| {
        href.starts_with("http")
            && attribute(element, "href").is_some_and(|written| !written.is_empty() && !written.starts_with('#'))
    });
    let kind = kind_of(element, href.is_some());
    let mut hints = String::new();
    if kind != ControlKind::Other || js::style(element, "cursor") == "pointer" {
        let icons = find(element, "i,svg,img,span").take(3);
        for part in [element.clone()].into_iter().chain(icons) {
            HINTS.iter().filter_map(|name| attribute(&part, name)).for_each(|hint| hints.extend([&hint, " "]));
        }
    }
    let by_name = ["post", "put", "patch", "delete"]
        .into_iter()
        .find(|method| attribute(element, &["hx-", method].concat()).is_some());
    let is_page = js::is(element, "html,body");
    let name: String = if is_page { String::new() } else { clip(&dom::name(element), 200).into() };
    let is_pressed = matches!(kind, ControlKind::Submit | ControlKind::Button | ControlKind::Link);
    let text = if is_pressed { js::squeeze(&element.string("innerText")) } else { String::new() };
    Control {
        text: if text == name { String::new() } else { clip(&text, 200).into() },
        target: refs::existing(element),
        switches: js::is(element, SWITCHES),
        calls_server: js::is(element, CALLS_SERVER),
        names_item: js::is(element, "tr,td,[role=row],[role=gridcell],[role=treeitem]"),
        url: dom::document().url().unwrap_or_default(),
        origin: dom::window().string("origin"),
        kind,
        role: Some(dom::role(element).as_str()).filter(|role| *role != "generic").unwrap_or("element").into(),
        name,
        hints: clip(&hints, 400).into(),
        href,
        method: attribute(element, "data-method")
            .or(attribute(element, "data-turbo-method"))
            .or(by_name.map(Into::into)),
        discloses: js::is(element, DISCLOSES),
        patched: crate::dev::patch::is_patched(),
        secret: fields::secret(element),
        ..Control::default()
    }
}

fn kind_of(element: &Element, leads_somewhere: bool) -> ControlKind {
    let kinds = [
        ("iframe,frame,embed,object", ControlKind::Frame),
        ("textarea", ControlKind::Editor),
        (SUBMIT, if element.flag("form") { ControlKind::Submit } else { ControlKind::Button }),
        (
            "input:not([type=checkbox i],[type=radio i],[type=file i],[type=button i],[type=reset i])",
            ControlKind::Field,
        ),
        (CHOICES, ControlKind::Choice),
        (BUTTONS, ControlKind::Button),
    ];
    match kinds.into_iter().find(|(selector, _)| js::is(element, selector)) {
        _ if element.flag("isContentEditable") => ControlKind::Editor,
        _ if leads_somewhere => ControlKind::Link,
        // A button with no form is script's, and its role says what it is.
        Some((SUBMIT, ControlKind::Button)) if js::is(element, CHOICES) => ControlKind::Choice,
        Some((_, kind)) => kind,
        None => ControlKind::Other,
    }
}

fn describe_form(form: &Element, submitter: Option<&Element>) -> Form {
    let button = submitter.cloned().or_else(|| find(form, SUBMIT).next());
    let setting = |name: &str| {
        let own = button.as_ref().and_then(|button| attribute(button, &["form", name].concat()));
        own.or_else(|| attribute(form, name)).filter(|value| !value.is_empty() && value != "#")
    };
    let (method, action) = (setting("method"), setting("action"));
    let base = if action.is_some() { dom::document().string("baseURI") } else { dom::document().string("URL") };
    let address = js::construct("URL", &[action.clone().unwrap_or_default().into(), base.into()]);
    let address = if address.is_object() { address.string("href") } else { String::new() };
    let by_script = js::is(form, "[hx-post],[hx-put],[hx-patch],[hx-delete]") || !address.starts_with("http");
    Form {
        declared: !by_script && (method.is_some() || action.is_some()),
        method: method.unwrap_or("GET".into()).to_ascii_uppercase(),
        action: address,
        search: js::closest(form, "search,[role=search]").is_some(),
        button: button.map(|button| dom::name(&button)).unwrap_or_default(),
    }
}
