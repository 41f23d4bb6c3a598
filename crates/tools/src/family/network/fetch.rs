//! `fetch_url`.

use std::{collections::BTreeMap, rc::Rc};

use extract::{Format, Page};
use gate::{Cx, Effect, Fetch, Fetched, Output, Spec, Tool};
use protocol::{Result, bail, text::clip};
use runtime::notes::Family;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::excerpt;
use crate::state;

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const MAX_REQUEST_BYTES: usize = 1 << 20;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FetchUrl {
    url: String,
    /// Any but GET needs /allow-api
    method: Option<String>,
    #[serde(default)]
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    headers: BTreeMap<String, Value>,
    #[schemars(with = "Option<String>")]
    body: Option<Value>,
    offset: Option<usize>,
    max_chars: Option<usize>,
    /// Show only where this text stands
    find: Option<String>,
    /// Send the user's cookies
    cookies: Option<bool>,
    #[schemars(skip)]
    replay_request_id: Option<Value>,
}

/// A response as the model reads it.
pub(crate) struct Document {
    heading: String,
    url: String,
    text: String,
}

impl Tool for FetchUrl {
    const SPEC: Spec =
        Spec::new("fetch_url", Effect::Fetch, "Fetch a URL as text, without opening it or running its scripts.")
            .ask()
            .family(Family::Web);

    fn is_repeatable(&self) -> bool {
        self.method.as_deref().is_none_or(|method| method.trim().eq_ignore_ascii_case("GET"))
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let (request, last) = (self.request()?, &state::session(&cx.session).last_fetched);
        let (offset, find) = (self.offset.unwrap_or(0), self.find.filter(|words| !words.is_empty()));
        let continues = request.method == "GET" && (offset > 0 || find.is_some());
        let known = last.borrow().clone().filter(|(url, _)| continues && *url == self.url);
        let document = match known {
            Some((_, document)) => document,
            None => Rc::new(read(cx, cx.fetch(request).await?).await?),
        };
        last.replace(Some((self.url, document.clone())));
        let body = match find {
            Some(words) => excerpt::matches(&document.text, &words),
            None => excerpt::page(&document.text, offset, excerpt::size(cx, self.max_chars))?,
        };
        Ok(Output { sized: true, ..Output::text(format!("{}\n{body}", document.heading)).about(&document.url) })
    }
}

impl FetchUrl {
    fn request(&self) -> Result<Fetch> {
        if self.replay_request_id.is_some() {
            bail!(
                Unsupported,
                "Captured requests are kept without their credentials, and cannot be replayed. Give the method and body."
            );
        }
        let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut request = match self.cookies {
            Some(true) => Fetch::get(&self.url).with_cookies(),
            Some(false) => Fetch::get(&self.url).without_cookies(),
            None => Fetch::get(&self.url),
        };
        request.method = self.method.as_deref().unwrap_or("GET").trim().to_ascii_uppercase();
        request.headers = self.headers.iter().map(|(name, value)| (name.clone(), as_text(value))).collect();
        request.body = self.body.as_ref().map(as_text).filter(|body| !body.is_empty());
        if !METHODS.contains(&request.method.as_str()) {
            bail!(
                InvalidArgument,
                "\"{}\" is not a method. Use one of {}.",
                clip(&request.method, 20),
                METHODS.join(", ")
            );
        }
        match &request.body {
            Some(_) if request.method == "GET" => {
                bail!(InvalidArgument, "A GET has no body. Leave it out, or use POST.")
            }
            Some(body) if body.len() > MAX_REQUEST_BYTES => {
                bail!(LimitExceeded, "The body is over the limit of {MAX_REQUEST_BYTES} bytes. Send less.")
            }
            _ => Ok(request),
        }
    }
}

async fn read(cx: &Cx, fetched: Fetched) -> Result<Document> {
    let (status, url) = (fetched.status, fetched.url.clone());
    let kind = extract::headers::essence(fetched.content_type());
    let is_pdf = fetched.bytes.starts_with(b"%PDF");
    let decoded = extract::decode(&fetched.bytes, fetched.content_type()).filter(|_| !is_pdf);
    let is_text = decoded.is_some();
    let (metadata, text) = match decoded {
        Some(html) if kind.contains("html") || (kind.is_empty() && html.trim_start().starts_with('<')) => {
            let page = Page::parse(&html, &url);
            cx.note_links(page.links().iter().map(|link| &link.url)).await?;
            (page.metadata(), main_text(&page))
        }
        Some(text) => (Default::default(), text),
        None => {
            let tool = if is_pdf { "Read it with read_pdf" } else { "Save it with download_files" };
            (Default::default(), format!("{} bytes that are not text. {tool}.", fetched.bytes.len()))
        }
    };
    // Before it is cut, since half a secret would not be recognised.
    let text = cx.scrub(&text).await;
    if status >= 400 {
        let hint = if matches!(status, 401 | 403) && !fetched.cookies {
            " No cookies were sent: try cookies: true."
        } else {
            ""
        };
        bail!(Network, "{url} answered with status {status}.{hint} It says: {}", clip(text.trim(), 600));
    }
    let mut facts = vec![clip(&metadata.title, 200).into(), url.clone(), format!("{status} {kind}").trim().into()];
    facts.extend(fetched.header("location").map(|location| format!("location {location}")));
    if is_text && !text.trim().is_empty() {
        facts.extend(cx.keep_evidence(&url, &metadata.title, metadata.published.as_deref(), &text).await);
    }
    facts.retain(|fact| !fact.is_empty());
    Ok(Document { heading: facts.join(" · "), url, text })
}

/// An article alone, or all of any other page. Links keep their addresses, since nothing here can be clicked.
pub fn main_text(page: &Page) -> String {
    let content = page.content(Format::LinkedMarkdown);
    let text = if content.is_article { content.text } else { page.whole(Format::LinkedMarkdown) };
    if page.partial { format!("{text}\n[The page is too large, and only its start was read.]") } else { text }
}
