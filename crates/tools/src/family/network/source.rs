//! `read_page_source`.

use extract::Page;
use gate::{Cx, Effect, Fetch, Output, Spec, Tool};
use policy::Place;
use protocol::{
    Result, bail,
    page::guard::{MASK, secret_kind},
};
use runtime::notes::Family;
use schemars::JsonSchema;
use serde::Deserialize;

use super::excerpt;

const MAX_BYTES: usize = 5 << 20;
const MAX_ASSETS: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadPageSource {
    /// Default: this page
    url: Option<String>,
    offset: Option<usize>,
    max_chars: Option<usize>,
}

impl Tool for ReadPageSource {
    const SPEC: Spec =
        Spec::new("read_page_source", Effect::Fetch, "The HTML, CSS or script that the server sends, and its assets.")
            .dev()
            .family(Family::Web);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let request = match self.url {
            Some(url) => Fetch::get(url),
            None => {
                let frame = cx.top_frame().await?;
                cx.allow_read(&frame).await?;
                Fetch::get(frame.url).fixed().with_cookies()
            }
        };
        let fetched = cx.fetch(request.limit(MAX_BYTES)).await?;
        let (url, offset) = (&fetched.url, self.offset.unwrap_or(0));
        let Some(source) = extract::decode(&fetched.bytes, fetched.content_type()) else {
            bail!(Unsupported, "{url} is not text. Save it with download_files.");
        };
        let mut lines = vec![format!("{url} · {} {}", fetched.status, fetched.content_type())];
        if offset == 0 && fetched.content_type().contains("html") {
            let assets = Page::parse(&source, url).assets();
            for (kind, mut urls) in [("stylesheet", assets.stylesheets), ("script", assets.scripts)] {
                urls.retain(|url| Place::of_url(url).is_some());
                urls.truncate(MAX_ASSETS);
                cx.note_links(&urls).await?;
                lines.extend(urls.iter().map(|url| format!("{kind}: {url}")));
            }
        }
        let source = cx.scrub(&mask_inputs(&source)).await;
        lines.push(excerpt::page(&source, offset, excerpt::size(cx, self.max_chars))?);
        Ok(Output { sized: true, ..Output::text(lines.join("\n")).about(url) })
    }
}

/// Hides what the server filled into secret fields.
fn mask_inputs(html: &str) -> String {
    let lower = html.to_ascii_lowercase();
    let (mut masked, mut done) = (String::new(), 0);
    for (start, _) in lower.match_indices("<input") {
        if start < done {
            continue;
        }
        let attributes = attributes(&lower, start + "<input".len());
        let range = |wanted: &str| attributes.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.clone());
        let text = |name| range(name).map_or("", |value| &lower[value]);
        let secret = secret_kind(text("type"), text("autocomplete"), &[text("name"), text("id")].join(" | "));
        if let Some(value) = range("value").filter(|value| secret.is_some() && !value.is_empty()) {
            masked.extend([&html[done..value.start], MASK]);
            done = value.end;
        }
    }
    masked + &html[done..]
}

/// The names, and the places of the values, of the tag's attributes from `at` on.
fn attributes(html: &str, mut at: usize) -> Vec<(&str, std::ops::Range<usize>)> {
    let until = |at: usize, ends: &dyn Fn(char) -> bool| html[at..].find(ends).map_or(html.len(), |length| at + length);
    let mut found = Vec::new();
    loop {
        let start = until(at, &|c| !c.is_whitespace() && c != '/');
        let end = until(start, &|c| c.is_whitespace() || "=<>".contains(c));
        if start == end {
            return found;
        }
        at = until(end, &|c| !c.is_whitespace());
        if html[at..].starts_with('=') {
            at = until(at + 1, &|c| !c.is_whitespace());
            let quote = html[at..].chars().next().filter(|c| "\"'".contains(*c));
            let first = at + usize::from(quote.is_some());
            let last = until(first, &|c| quote.map_or(c.is_whitespace() || c == '>', |quote| c == quote));
            found.push((&html[start..end], first..last));
            at = (last + usize::from(quote.is_some())).min(html.len());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_only_the_values_of_secret_fields() {
        let html = r#"<input name=q value=é><INPUT value = "a>b" required type='password'><input name=cvv value=123><input value=""#;
        let masked = r#"<input name=q value=é><INPUT value = "••••" required type='password'><input name=cvv value=••••><input value=""#;
        assert_eq!(mask_inputs(html), masked);
    }
}
