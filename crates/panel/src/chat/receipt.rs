//! What a run changed, as the browser saw it leave.

use display::untrusted::revealed;
use leptos::prelude::*;
use protocol::receipt::{Change, Consent};

use crate::{
    format,
    i18n::{t, tf, variant},
    prompts::commitment::sentence,
    ui::*,
};

pub fn view(receipt: Vec<Change>) -> Option<AnyView> {
    let title = text("h3", "", t("receipt.title"));
    (!receipt.is_empty()).then(|| div("entry receipt", parts![title, list(each(&receipt, line))]))
}

fn line(change: &Change) -> AnyView {
    let doubt = change.unsure.then(|| badge(Tone::Warning, t("step.status.unknown")));
    row(heading(change)).detail(particulars(change)).button(doubt).view()
}

fn heading(change: &Change) -> String {
    if change.deed.verb.is_empty() { revealed(&change.requests.join(", ")) } else { sentence(&change.deed) }
}

fn particulars(change: &Change) -> String {
    let is_silent = change.requests.is_empty() && change.unsure && change.consent != Consent::Unknown;
    let requests = if is_silent { t("receipt.no_request") } else { change.requests.join(", ") };
    let undo = change.undo.as_ref().map(|name| tf("receipt.undo", &[("name", name)])).unwrap_or_default();
    revealed(&format::joined(&[&change.site, &variant("receipt.consent", change.consent), &requests, &undo]))
}

pub fn as_markdown(receipt: &[Change]) -> String {
    let line = |change: &Change| {
        let doubt = if change.unsure { t("step.status.unknown") } else { String::new() };
        format!("- {} ({})\n", heading(change), format::joined(&[&particulars(change), &doubt]))
    };
    let lines: String = receipt.iter().map(line).collect();
    if lines.is_empty() { lines } else { format!("{}:\n\n{lines}\n", t("receipt.title")) }
}
