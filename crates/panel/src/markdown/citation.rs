//! Citations in an answer. The background checks each, and a mark that shows its verdict takes its place.

use display::marks::Marks;
use leptos::{prelude::*, task::spawn_local};
use protocol::evidence::{CheckCitations, Citation, GetPassage, ShowInPage, Verdict};

use crate::{
    app::app,
    client, format,
    i18n::{t, tf},
    ui::*,
};

/// A growing answer is checked at most this often, in milliseconds.
const CHECK_INTERVAL: u32 = 300;

/// The answer that `source` gives, as it grows.
pub fn cited_answer(source: impl Fn() -> String + Copy + Send + Sync + 'static) -> AnyView {
    // The text that was last checked, and its citations. They hold for as long as the answer only grows.
    let checked = RwSignal::new((String::new(), Vec::<Citation>::new()));
    let is_checking = RwSignal::new(false);
    Effect::new(move || {
        let text = source();
        if is_checking.get() || !text.contains("[E:") || checked.read_untracked().0 == text {
            return;
        }
        is_checking.set(true);
        spawn_local(async move {
            // If the check fails, the citations stay as plain text, which claims nothing.
            let citations = client::call(CheckCitations { text: text.clone() }).await.unwrap_or_default();
            checked.try_set((text, citations));
            gloo::timers::future::TimeoutFuture::new(CHECK_INTERVAL).await;
            is_checking.try_set(false);
        });
    });
    super::streamed(move || {
        let (text, checked) = (source(), checked.read());
        let citations = if text.starts_with(&checked.0) { &checked.1[..] } else { &[] };
        let is_settled = text == checked.0 && !app().chat.is_busy();
        Marks::place(&text, citations, is_settled)
    })
}

fn explanation(verdict: &Verdict) -> (Tone, String) {
    let tone = match verdict {
        Verdict::Verified => Tone::Good,
        Verdict::NumberNotQuoted { .. } | Verdict::NoQuote => Tone::Warning,
        Verdict::QuoteNotFound | Verdict::UnknownEvidence => Tone::Bad,
    };
    (tone, display::table::verdict(verdict))
}

/// The mark's shape, not only its colour, tells a checked claim from an unchecked one.
pub fn mark(number: usize, citation: Citation) -> AnyView {
    let (tone, words) = explanation(&citation.verdict);
    let (style, symbol) = match tone {
        Tone::Good => ("citation good", "check"),
        Tone::Bad => ("citation bad", "close"),
        Tone::Warning | Tone::Plain => ("citation warning", "alert"),
    };
    let label = format!("{} {words}", tf("citation.number", &[("number", &number.to_string())]));
    let open = move |_| show(citation.clone());
    view! { <button type="button" class=style aria-label=label.clone() title=label on:click=open>{parts![icon(symbol), if number == 0 { "?".into() } else { number.to_string() }]}</button> }
        .into_any()
}

fn show(citation: Citation) {
    let title = citation.source.as_ref().map_or_else(|| t("citation.source"), |source| source.title.clone());
    open_dialog(title, move || {
        let Citation { evidence_id, quote, verdict, source, .. } = citation.clone();
        let (tone, words) = explanation(&verdict);
        let is_found = matches!(verdict, Verdict::Verified | Verdict::NumberNotQuoted { .. });
        let claimed = (!is_found && !quote.is_empty()).then(|| facts(vec![(t("citation.claimed"), quote.clone())]));
        parts![note(tone, words), claimed, source.map(|_| passage(evidence_id, quote))]
    });
}

/// The stored text around a quote, and a way to the live page.
pub fn passage(id: String, quote: String) -> AnyView {
    load_once(GetPassage { id: id.clone(), quote: quote.clone() }, move |passage| {
        let live = sends(ShowInPage { id: id.clone(), quote: quote.clone() });
        let show = move || {
            app().chat.bring_along();
            live();
        };
        let live = dialog_button(t("citation.show_in_page"), std::sync::Arc::new(show));
        let words = parts![passage.before, text("mark", "", passage.matched), passage.after];
        parts![element("blockquote", "passage", words), source_facts(&passage.source), live.icon("external")]
    })
}

pub fn source_facts(source: &protocol::evidence::About) -> AnyView {
    let published = source.published.clone().map(|date| (t("citation.published"), date));
    let pairs = [
        Some((t("prompt.page"), source.url.clone())),
        published,
        Some((t("citation.captured"), format::time(source.captured))),
    ];
    facts(pairs.into_iter().flatten().collect())
}
