//! Clues to the purpose of a control that has no name.

use protocol::text::clip;

use crate::{Attr, Child, Element, Tag, class, name::flatten};

/// Where tooltip libraries keep their text.
const TOOLTIPS: [&str; 6] = [
    "data-original-title",
    "data-bs-original-title",
    "data-bs-title",
    "data-tooltip",
    "data-tooltip-content",
    "data-tippy-content",
];

/// The first words of the class names of icon sets.
const ICON_SETS: &[&str] = &[
    "anticon",
    "bi",
    "bx",
    "codicon",
    "dashicons",
    "fa",
    "feather",
    "glyphicon",
    "ico",
    "icon",
    "ion",
    "lucide",
    "mdi",
    "octicon",
    "ph",
    "pi",
    "ri",
    "tabler",
    "ti",
];

/// These say how an icon is drawn, and not what it shows.
const MANNERS: &[&str] = &[
    "before",
    "bold",
    "brands",
    "btn",
    "button",
    "container",
    "duotone",
    "fill",
    "fw",
    "icon",
    "inline",
    "large",
    "left",
    "lg",
    "light",
    "md",
    "medium",
    "only",
    "regular",
    "right",
    "sm",
    "small",
    "solid",
    "spin",
    "thin",
    "wrapper",
    "xl",
    "xs",
];

/// A control is not searched further than this for its icon.
const MAX_PARTS: usize = 8;

pub fn of<E: Element>(element: &E) -> String {
    let parts = parts(element);
    let filled = |text: Option<String>| text.map(|text| flatten(&text)).filter(|text| !text.is_empty());
    let tooltip = || TOOLTIPS.into_iter().find_map(|name| filled(element.attr_named(name)));
    // Text that is there for other screen sizes, and the title of an SVG shape.
    let undrawn = || {
        let holders = parts.iter().filter(|it| !it.tag().is_field() && !crate::role::is_editing_host(element));
        holders.flat_map(E::children).find_map(|child| match child {
            Child::Text(text) => filled(Some(text)).filter(|text| text.contains(char::is_alphabetic)),
            Child::Element(_) => None,
        })
    };
    let own = |it: &E| {
        let address = it.attr(Attr::Href).and_then(|url| gist(&url, true));
        let address = address.or_else(|| gist(&it.attr(Attr::Src)?, false));
        address.or_else(|| [Attr::Name, Attr::Id, Attr::Class].into_iter().find_map(|attr| filled(it.attr(attr))))
    };
    let clue = tooltip().or_else(|| icon(element)).or_else(undrawn).or_else(|| parts.iter().take(2).find_map(own));
    clip(&clue.unwrap_or_default(), 32).into()
}

/// The element, then the first of its descendants, level by level.
fn parts<E: Element>(element: &E) -> Vec<E> {
    let mut parts = vec![element.clone()];
    let mut searched = 0;
    while let Some(parent) = parts.get(searched).cloned().filter(|it| !it.tag().is_field()) {
        let children = parent.child_elements().filter(|it| !it.tag().is_metadata() || it.tag() == Tag::Title);
        parts.extend(children.take(MAX_PARTS - parts.len()));
        searched += 1;
    }
    parts
}

/// What the element's icon shows, by the name of its symbol or its glyph's class.
pub fn icon<E: Element>(element: &E) -> Option<String> {
    let parts = parts(element);
    // A wrapper's class is the last resort.
    parts.iter().find_map(stated_icon).or_else(|| parts.iter().skip(1).chain(parts.first()).find_map(icon_of_class))
}

fn stated_icon<E: Element>(element: &E) -> Option<String> {
    let symbol = || {
        let address = element.attr(Attr::Href).or_else(|| element.attr_named("xlink:href"))?;
        address.rsplit_once('#').map(|(_, id)| id.to_owned())
    };
    let stated = match element.tag() {
        Tag::Use => symbol(),
        _ => ["data-icon", "data-lucide", "icon"].into_iter().find_map(|name| element.attr_named(name)),
    };
    let stated = stated.or_else(|| element.attr_named("data-testid").filter(|id| id.ends_with("Icon")));
    let mut words = class::words(stated?.rsplit(':').next()?);
    words.retain(|word| !ICON_SETS.contains(&word.as_str()));
    Some(words.join("-")).filter(|name| !name.is_empty())
}

fn icon_of_class<E: Element>(element: &E) -> Option<String> {
    element.attr(Attr::Class)?.split_ascii_whitespace().find_map(|name| {
        let words = class::words(name);
        let set =
            words.iter().rposition(|word| word == "icon").or(ICON_SETS.contains(&words.first()?.as_str()).then_some(0));
        let shown = &words[set? + 1..];
        let is_manner =
            |word: &String| MANNERS.contains(&word.as_str()) || word.starts_with(|it: char| it.is_ascii_digit());
        (!shown.iter().all(is_manner)).then(|| shown.join("-"))
    })
}

/// The last segment of an address, perhaps after its host, which is all that tells one "share" link from the next.
fn gist(url: &str, with_host: bool) -> Option<String> {
    if url.starts_with("data:") || url.starts_with("javascript:") {
        return None;
    }
    let path = url.split(['?', '#']).next()?;
    let last = path.rsplit('/').find(|segment| !segment.is_empty())?;
    let absolute = with_host && (path.starts_with("http") || path.starts_with("//"));
    Some(match path.split('/').nth(2).filter(|host| absolute && *host != last) {
        Some(host) => [host.strip_prefix("www.").unwrap_or(host), "/", last].concat(),
        None => last.into(),
    })
}
