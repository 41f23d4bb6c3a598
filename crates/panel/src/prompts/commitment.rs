//! The card of a commitment: a sentence, then what is at stake, with the rest folded.

use display::untrusted::revealed;
use leptos::prelude::*;
use protocol::{
    panel::ShowSpot,
    prompts::{Card, Edit, Remark},
    receipt::{Consequence, Deed},
};

use crate::{
    i18n::{t, tf, tn},
    ui::*,
};

pub fn sentence(deed: &Deed) -> String {
    let verb = match deed.recipients.as_str() {
        "" => deed.verb.clone(),
        recipients => tf("deed.to", &[("verb", &deed.verb), ("recipients", recipients)]),
    };
    let things = if deed.count > 1 { tn("deed.items", deed.count.into()) } else { deed.subject.clone() };
    let things = match (deed.amount.as_str(), things.as_str()) {
        (only, "") | ("", only) => only.into(),
        (amount, things) => tf("deed.amount", &[("amount", amount), ("things", things)]),
    };
    revealed(&if things.is_empty() { verb } else { tf("deed.of", &[("verb", &verb), ("things", &things)]) })
}

pub fn symbol(card: &Card) -> &'static str {
    if card.consequence > Consequence::Ordinary { "alert" } else { "edit" }
}

/// The heading says when the approval covers more than its first step.
pub fn title(card: &Card) -> String {
    let first = if card.deed.verb.is_empty() { revealed(&card.target) } else { sentence(&card.deed) };
    if card.then.is_empty() { first } else { format!("{first}, {}", tn("prompt.and_more", card.then.len() as u64)) }
}

pub fn body(site: &str, mut card: Card) -> Vec<AnyView> {
    let show = card.spot.map(|spot| button(t("prompt.show_element"), sends(ShowSpot { spot })).style("quiet"));
    let place = div("where", parts![text("span", "", tf("prompt.on_site", &[("site", site)])), show]);
    let later = std::mem::take(&mut card.then);
    let then = each(&later, |next| div("then stack", parts![text("b", "", sentence(&next.deed)), stakes(next)]));
    let (remarks, own) = (each(&card.remarks, remark), stakes(&card));
    let details = more(t("prompt.details"), move || each([&card].into_iter().chain(&later), details));
    parts![place, own, then, remarks, details]
}

fn remark(remark: &Remark) -> AnyView {
    warning(match remark {
        Remark::Held => t("prompt.held"),
        Remark::Patched => t("prompt.patched"),
        Remark::SaidGrave => t("prompt.said_grave"),
        Remark::LaterRows { count } => tn("prompt.later_rows", (*count).into()),
    })
}

fn stakes(card: &Card) -> Vec<AnyView> {
    let unlisted = u64::from(card.deed.count).saturating_sub(card.items.len() as u64);
    let mut items = each(&card.items, |item| text("li", "", revealed(item)));
    items.extend((unlisted > 0 && !items.is_empty()).then(|| text("li", "", tn("prompt.and_more", unlisted))));
    // One item that the sentence gives whole needs no list.
    let is_said = card.items.len() == 1 && card.items[0] == card.deed.subject;
    let items = (!items.is_empty() && !is_said).then(|| element("ul", "items", items));
    let mut rows = each(&card.edits, edit);
    rows.extend(card.fields.iter().map(|(label, value)| pair(label, parts![shown(value)])));
    parts![items, element("dl", "facts", rows)]
}

fn edit(Edit { label, before, after }: &Edit) -> AnyView {
    pair(label, parts![text("del", "", revealed(before)), text("ins", "", shown(after))])
}

fn pair(label: &str, value: Vec<AnyView>) -> AnyView {
    div("", parts![text("dt", "", revealed(label)), element("dd", "", value)])
}

fn shown(value: &str) -> String {
    if value.is_empty() { t("prompt.emptied") } else { revealed(value) }
}

fn details(card: &Card) -> AnyView {
    let mut pairs = vec![(t("prompt.control"), card.target.clone()), (t("prompt.page"), card.page_url.clone())];
    pairs.extend(card.destination.clone().map(|to| (t("prompt.destination"), to)));
    pairs.extend(card.folded.iter().cloned());
    facts(pairs.iter().map(|(label, value)| (revealed(label), revealed(value))).collect())
}
