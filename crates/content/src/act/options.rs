//! Finding an option by its text, in the list of a widget.

use std::cell::{Cell, RefCell};

use protocol::{
    Result,
    page::act::{FindOption, FoundOption, Options, TextMatch},
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs,
};
use web_sys::Element;

use super::{aim, field, scroll};

pub const OPTIONS: &str = "[role=option],[role=menuitem],[role=menuitemradio],[role=menuitemcheckbox],[role=treeitem],[role=radio],input[type=radio]";
pub const LISTS: &str = "[role=listbox],[role=menu],[role=tree],[role=radiogroup]";
const SEARCH_BOXES: &str = "input:is([type=text],[type=search],:not([type])):read-write";
/// What serves as an option in a list whose options have no role.
const ITEMS: &str = "a[href],button,[aria-selected],[data-value]";
const MAX_ITEM_DEPTH: usize = 8;
pub const NAMES_SHOWN: usize = 15;

thread_local! {
    /// Options and fields that were on show before the widget was opened.
    static FOREIGN: RefCell<Vec<Element>> = const { RefCell::new(Vec::new()) };
    /// The list has been searched to its end, and then taken back to its start.
    static REWOUND: Cell<bool> = const { Cell::new(false) };
}

/// The name that `wanted` picks: an exact match, else the only one that starts with it, else the only one that holds it.
pub fn pick(names: &[String], wanted: &str) -> Option<(usize, TextMatch)> {
    if let Some(index) = names.iter().position(|name| name == wanted) {
        return Some((index, TextMatch::Exact));
    }
    let wanted = js::fold(wanted);
    let matches: Vec<_> = names.iter().map(|name| TextMatch::between(&js::fold(name), &wanted)).collect();
    let best = matches.iter().flatten().min().copied()?;
    let mut found = (0..names.len()).filter(|&index| matches[index] == Some(best));
    let first = found.next()?;
    (best == TextMatch::Exact || found.next().is_none()).then_some((first, best))
}

/// The only name of the form `Ada Byron <ada@example.com>` whose person or address is `wanted`.
fn pick_contact(names: &[String], wanted: &str) -> Option<(usize, TextMatch)> {
    let wanted = js::fold(wanted);
    let fits = |index: &usize| {
        let name = js::fold(&names[*index]);
        let parts = name.strip_suffix('>').and_then(|name| name.rsplit_once('<'));
        parts.is_some_and(|(person, address)| person.trim_matches([' ', '"']) == wanted || address == wanted)
    };
    let mut found = (0..names.len()).filter(fits);
    found.next().filter(|_| found.next().is_none()).map(|index| (index, TextMatch::Exact))
}

pub fn find_option(call: FindOption) -> Result<Options> {
    let widget = refs::element(call.target)?;
    let lists = lists_of(&widget);
    let is_drawn = |part: &Element| dom::is_visible(part) && !aim::boxes(part).is_empty();
    let mut options = dom::query_all(OPTIONS)?;
    options.retain(|option| is_drawn(option) || option.elements("labels").iter().any(dom::is_visible));
    let mut fields = dom::query_all(SEARCH_BOXES)?;
    fields.retain(is_drawn);
    if call.first {
        let is_open = js::is(&widget, "[aria-expanded=true]");
        let is_own = |field: &&Element| is_open && js::is_within(field, &widget);
        let foreign_options = options.iter().filter(|_| !is_open);
        FOREIGN.set(foreign_options.chain(fields.iter().filter(|field| !is_own(field))).cloned().collect());
        REWOUND.set(false);
    }
    let is_new = |part: &Element| FOREIGN.with_borrow(|foreign| !foreign.contains(part));
    options.retain(|option| match lists.is_empty() {
        true => is_new(option) && js::is(option, "[role]:not([role=radio])"),
        false => lists.iter().any(|list| js::is_within(option, list)),
    });
    if options.is_empty() {
        for list in lists.iter().filter_map(|list| drawn_list(list, &widget)) {
            collect_items(&list, 0, &mut options);
        }
    }

    let names: Vec<String> = options.iter().map(|option| ax::escape::words(&dom::name(option))).collect();
    let picked = pick_contact(&names, &call.value).or_else(|| pick(&names, &call.value));
    let exact = matches!(picked, Some((_, TextMatch::Exact)));
    // A long list may draw only what is scrolled to, and the exact name may be further on.
    let scrolled = picked.is_none() && options.last().is_some_and(|last| scroll_list(last, &widget));
    let found = picked.and_then(|(index, _)| {
        let (option, name) = (&options[index], names[index].clone());
        let (selected, ticked) = (field::is_on(option), is_ticked(option));
        Some(FoundOption { target: refs::of(option)?, name, exact, selected, ticked })
    });
    // Once there is a match, the only names that matter are those that could be mistaken for it.
    let matters = |name: &String| found.as_ref().is_none_or(|found| name.contains(&found.name));
    let names = names.into_iter().filter(matters).take(NAMES_SHOWN).collect();
    let search = fields.iter().find(|field| !exact && is_new(field)).and_then(refs::of);
    Ok(Options { names, found, scrolled, search })
}

/// The lists that the widget says are its own.
fn lists_of(widget: &Element) -> Vec<Element> {
    if js::is(widget, LISTS) {
        return vec![widget.clone()];
    }
    let control = field::control(widget);
    let parts = [Some(widget.clone()), js::closest(&control, "[role=combobox]:not(input)"), Some(control.clone())];
    let ids =
        parts.iter().flatten().flat_map(|part| ["aria-controls", "aria-owns"].map(|name| part.get_attribute(name)));
    let ids: Vec<String> = ids.flatten().collect();
    let root = control.invoke("getRootNode", &[]);
    let mut lists = Vec::new();
    for id in ids.iter().flat_map(|ids| ids.split_whitespace()) {
        let list = js::as_element(root.invoke("getElementById", &[id.into()]));
        lists.extend(list.filter(|list| !lists.contains(list)));
    }
    lists
}

/// A list that has no size is there for screen readers, and the one that people use lies beside it.
fn drawn_list(list: &Element, widget: &Element) -> Option<Element> {
    let drawn = if aim::boxes(list).is_empty() { dom::parent(list)? } else { list.clone() };
    (ax::sight::is_rendered(&dom::El::new(list)) && (drawn == *list || !js::is_within(widget, &drawn))).then_some(drawn)
}

/// The outermost parts that can be clicked.
fn collect_items(parent: &Element, depth: usize, items: &mut Vec<Element>) {
    let has_hand = |part: &Element| js::style(part, "cursor") == "pointer";
    for child in parent.elements("children") {
        if js::is(&child, ITEMS) || (has_hand(&child) && !has_hand(parent)) {
            if !aim::boxes(&child).is_empty() && dom::is_visible(&child) && !dom::name(&child).is_empty() {
                items.push(child);
            }
        } else if depth < MAX_ITEM_DEPTH {
            collect_items(&child, depth + 1, items);
        }
    }
}

/// Scrolls on, and once back to the start, since a list opens at its present choice. Tells whether it moved.
fn scroll_list(option: &Element, widget: &Element) -> bool {
    let list = js::closest(option, LISTS);
    let holds_page = |part: &Element| list.is_none() && js::is_within(widget, part);
    let is_beyond = |part: &Element| {
        list.as_ref().is_some_and(|list| !js::is_within(part, list) && dom::parent(list).as_ref() != Some(part))
    };
    // Lists that draw their own scroll bar hide the overflow.
    let scrolls = |part: &Element| {
        part.number("scrollHeight") - part.number("clientHeight") > 1.0 && js::style(part, "overflowY") != "visible"
    };
    let panes = js::ancestry(option).skip(1).take_while(|part| !holds_page(part) && !is_beyond(part));
    let Some(pane) = panes.filter(scrolls).last() else { return false };
    scroll::list_onwards(&pane) || (!REWOUND.replace(true) && scroll::list_to_start(&pane))
}

/// It has a tick, which a second click would take away. `aria-selected` may mean no more than a highlight.
fn is_ticked(option: &Element) -> bool {
    let classes = option.get_attribute("class").unwrap_or_default();
    js::is(option, "[aria-checked=true],:has(input:checked),[aria-multiselectable=true] [aria-selected=true]")
        || classes.split_whitespace().any(|class| class.rsplit(['-', '_']).next() == Some("checked"))
}

/// The text of each ticked option, whether the list is open or not.
pub fn ticked(widget: &Element) -> Vec<String> {
    let marked = "[class*=checked],[aria-checked=true],[aria-selected=true]";
    let marked =
        lists_of(widget).into_iter().flat_map(|list| js::items(&list.invoke("querySelectorAll", &[marked.into()])));
    marked.filter(is_ticked).map(|option| js::squeeze(&option.string("textContent"))).collect()
}
