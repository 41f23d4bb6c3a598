//! Choosing in a native select.

use protocol::{Error, Result, error, page::act::TextMatch, text::clip};
use reader::{
    dom,
    js::{self, Dynamic},
};
use web_sys::Element;

use super::{
    field,
    options::{NAMES_SHOWN, pick},
};

/// Chooses in a native select, by label or by value. A multiple select takes a list, split at commas or lines.
pub fn select(select: &Element, wanted: &str) -> Result<String, Error> {
    let options = select.elements("options");
    let labels: Vec<String> = options.iter().map(|option| option.string("label")).collect();
    let find = |wanted: &str| {
        let by_label = pick(&labels, wanted);
        let by_value = || options.iter().position(|option| option.string("value") == wanted);
        let exact = by_label.filter(|(_, found)| *found == TextMatch::Exact).map(|(index, _)| index);
        exact.or_else(by_value).or(by_label.map(|(index, _)| index)).ok_or_else(|| no_option(select, wanted, &labels))
    };
    let chosen = match find(wanted) {
        Ok(index) => vec![index],
        Err(_) if select.flag("multiple") => {
            let parts = wanted.split([',', '\n']).map(|part| part.trim_matches([' ', '[', ']', '"']));
            parts.filter(|part| !part.is_empty()).map(find).collect::<Result<_>>()?
        }
        Err(error) => return Err(error),
    };
    if let Some(&index) = chosen.iter().find(|&&index| js::is(&options[index], ":disabled")) {
        return Err(error!(NotApplied, "The option \"{}\" is disabled. Choose another.", clip(&labels[index], 60)));
    }
    let before = field::chosen(select);
    select.put("selectedIndex", -1);
    for index in chosen {
        options[index].put("selected", true);
    }
    let expected = field::chosen(select);
    if expected != before {
        js::fire_change(select);
    }
    Ok(expected)
}

fn no_option(select: &Element, wanted: &str, labels: &[String]) -> Error {
    let folded = js::fold(wanted);
    let near: Vec<&String> = labels.iter().filter(|label| js::fold(label).contains(&folded)).collect();
    let listed = if near.is_empty() { labels.iter().collect() } else { near };
    let names: Vec<_> = listed.iter().take(NAMES_SHOWN).map(|label| clip(label, 40)).collect();
    let more = if listed.len() > NAMES_SHOWN { ", …" } else { "" };
    let (label, wanted) = (dom::label(select), clip(wanted, 60));
    error!(
        InvalidArgument,
        "No single option of {label} matches \"{wanted}\". Choose from: {}{more}.",
        names.join(", ")
    )
}
