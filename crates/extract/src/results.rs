//! A search engine's results, from HTML, RSS or JSON, by their shape and not by any one engine's markup.

use std::collections::HashSet;

use protocol::text::squeeze;
use roxmltree::{Document, Node, ParsingOptions};
use serde::Serialize;
use serde_json::Value;
use url::Url;

use crate::{
    Page,
    tree::{Id, ROOT},
};

const MAX_SNIPPET_CHARS: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hit {
    pub title: String,
    pub url: String,
    pub snippet: String,
}

/// The results in `text`, which came from `url`: in their order, each once.
pub fn search_results(text: &str, url: &str) -> Vec<Hit> {
    let mut hits = match serde_json::from_str(text) {
        Ok(json) => from_json(&json),
        Err(_) if text.contains("<rss") && text.contains("<item") => from_rss(text),
        Err(_) => from_html(&Page::parse(text, url), url),
    };
    let mut known = HashSet::new();
    hits.retain(|hit| Url::parse(&hit.url).is_ok_and(is_web) && known.insert(hit.url.clone()));
    hits.iter_mut().for_each(|hit| hit.snippet = hit.snippet.chars().take(MAX_SNIPPET_CHARS).collect());
    hits
}

/// Whether an answer without results is the engine's test for robots, which may come with any status.
pub fn is_challenge(text: &str, query: &str) -> bool {
    const SIGNS: [&str; 6] =
        ["captcha", "challenge-form", "anomaly-modal", "unusual traffic", "not a robot", "not a bot"];
    // A page of no results repeats the query.
    let (text, query) = (text.to_ascii_lowercase(), query.to_ascii_lowercase());
    text.trim_start().starts_with('<') && SIGNS.iter().any(|sign| text.contains(sign) && !query.contains(sign))
}

fn is_web(url: Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Engines mark the query's words with tags, even in JSON.
fn plain(html: &str) -> String {
    Page::parse(html, "").text(ROOT)
}

/// The longest list of objects that have a title and a URL.
fn from_json(value: &Value) -> Vec<Hit> {
    let hit = |item: &Value| {
        let field = |names: &[&str]| names.iter().find_map(|name| item[name].as_str());
        let snippet = plain(field(&["snippet", "content", "description"]).unwrap_or_default());
        Some(Hit { title: plain(field(&["title", "name"])?), url: field(&["url", "link", "href"])?.into(), snippet })
    };
    match value {
        Value::Array(items) => items.iter().filter_map(hit).collect(),
        Value::Object(fields) => fields.values().map(from_json).max_by_key(Vec::len).unwrap_or_default(),
        _ => Vec::new(),
    }
}

fn from_rss(xml: &str) -> Vec<Hit> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let Ok(feed) = Document::parse_with_options(xml.trim_start(), options) else { return Vec::new() };
    let hit = |item: Node| {
        let field = |tag: &str| {
            let mut own = item.children().filter(|child| child.tag_name().namespace().is_none());
            own.find(|child| child.has_tag_name(tag))?.text()
        };
        let snippet = plain(field("description").unwrap_or_default());
        Some(Hit { title: squeeze(field("title")?), url: field("link")?.trim().into(), snippet })
    };
    feed.descendants().filter(|node| node.has_tag_name("item")).filter_map(hit).collect()
}

/// Links that lead off the engine: those in headings or, on a page with none, all of them.
fn from_html(page: &Page, url: &str) -> Vec<Hit> {
    let Ok(engine) = Url::parse(url) else { return Vec::new() };
    let within = |id: Id, test: &dyn Fn(Id) -> bool| page.ancestors(id).any(test);
    let is_aside = |id: Id| {
        let node = &page.nodes[id];
        let is_advert = |class: &str| class.split(['-', '_']).any(|word| matches!(word, "ad" | "ads" | "sponsored"));
        node.is(&["nav", "footer"]) || node.attribute("class").is_some_and(|all| all.split(' ').any(is_advert))
    };
    let mut links: Vec<(Id, String)> =
        (page.seen(ROOT).filter(|(id, node)| node.tag == "a" && !within(*id, &is_aside)))
            .filter_map(|(id, node)| Some((id, destination(&page.resolve(node.attribute("href")?)?, &engine)?)))
            .collect();
    let is_heading = |id: Id| page.nodes[id].heading_level().is_some();
    let titled = |id: Id| within(id, &is_heading) || page.subtree(id).any(is_heading);
    if links.iter().any(|(id, _)| titled(*id)) {
        links.retain(|(id, _)| titled(*id));
    }
    links.truncate(100);
    let hit = |(id, url): &(Id, String)| {
        let is_alone = |outer: &Id| links.iter().all(|(other, to)| to == url || !page.subtree(*outer).contains(other));
        let block = page.ancestors(*id).take(4).take_while(is_alone).last().unwrap_or(*id);
        let title = page.label(*id);
        Hit { snippet: page.text(block).replacen(&title, "", 1).trim().into(), title, url: url.clone() }
    };
    links.iter().map(hit).collect()
}

/// Where a result leads, out of the engine's own redirector. None for the engine's other links.
fn destination(link: &str, engine: &Url) -> Option<String> {
    let link = Url::parse(link).ok()?;
    let (host, engine_host) = (link.host_str()?, engine.host_str()?);
    let parent = engine_host.split_once('.').map(|(_, parent)| parent).filter(|parent| parent.contains('.'));
    if host != engine_host && Some(host) != parent {
        return Some(link.into());
    }
    let wrapped = link.query_pairs().find(|(_, value)| Url::parse(value).is_ok_and(is_web));
    // A server on this computer may hold both the engine and the pages that it finds.
    let other_port = link.port() != engine.port();
    wrapped.map(|(_, target)| target.into()).or(other_port.then(|| link.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_found(text: &str) {
        let hit = |title: &str, url: &str, snippet: &str| Hit {
            title: title.into(),
            url: url.into(),
            snippet: snippet.into(),
        };
        let expected =
            [hit("Tides", "https://a.example/?x=1&y=2", "High & low"), hit("Moon", "https://b.example/", "Phases")];
        assert_eq!(search_results(text, "https://html.engine.example/?q=tides"), expected);
    }

    #[test]
    fn reads_html_without_adverts_or_redirectors() {
        assert_found(
            r#"<a href="/about">About</a><div class="result result--ad"><h2><a href="https://ad.example">Buy</a></h2></div>
            <div><h2><a href="//engine.example/l/?to=https%3A%2F%2Fa.example%2F%3Fx%3D1%26y%3D2">Tides</a></h2>High &amp; <b>low</b></div>
            <div><a href="https://b.example"><h3>Moon</h3></a><p>Phases</p></div><a href="https://c.example">Blog</a>"#,
        );
    }

    #[test]
    fn reads_json_and_rss() {
        assert_found(
            r#"{"web":{"results":[{"title":"Tides","url":"https://a.example/?x=1&y=2","content":"High & <b>low</b>"},
            {"title":"Bad","url":"javascript:1"},{"name":"Moon","link":"https://b.example/","snippet":"Phases"}]}}"#,
        );
        assert_found(
            "<rss><item><title>Tides</title><link>https://a.example/?x=1&amp;y=2</link><description>High &amp; low</description></item>\
            <item><title><![CDATA[Moon]]></title><link>https://b.example/</link><description>Phases</description></item></rss>",
        );
    }
}
