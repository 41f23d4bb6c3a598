//! What a page says about itself, in JSON-LD, `<meta>` elements and microdata.

use protocol::text::squeeze;
use serde::Serialize;
use serde_json::Value;

use crate::{
    Page,
    tree::{Node, ROOT},
};

const MAX_CHARS: usize = 300;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Metadata {
    /// The headline, without the site's name where the page tells the two apart. Empty if there is none.
    pub title: String,
    /// The day of publication as `YYYY-MM-DD`. A date in any order but year first is ambiguous, and left out.
    pub published: Option<String>,
    pub author: Option<String>,
    pub site: Option<String>,
    pub description: Option<String>,
    pub language: Option<String>,
}

impl Page {
    pub fn metadata(&self) -> Metadata {
        let linked = self.linked_data();
        let field = |name: &str| linked.iter().find_map(|item| name_of(item.get(name)?));
        let dates = [
            field("datePublished"),
            self.meta(&["article:published_time", "datePublished", "citation_publication_date", "citation_date"]),
            self.meta(&["date", "pubdate", "publishdate", "dc.date", "dc.date.issued", "dcterms.created"]),
            self.article_time(),
        ];
        Metadata {
            title: self.title(self.meta(&["og:title", "twitter:title"]).or_else(|| field("headline"))),
            published: dates.iter().flatten().find_map(|date| day(date)),
            author: field("author")
                .or_else(|| self.meta(&["author", "article:author", "citation_author"]))
                .filter(|author| !author.starts_with("http")),
            site: self.meta(&["og:site_name"]).or_else(|| field("publisher")),
            description: self.meta(&["description", "og:description"]),
            language: self
                .nodes
                .iter()
                .filter(|node| node.tag == "html")
                .find_map(|node| tidy(node.attribute("lang")?)),
        }
    }

    /// Single-page applications update `<title>` and leave the rest stale, so a headline counts only if it agrees.
    fn title(&self, declared: Option<String>) -> String {
        if let Some(title) = &self.export_title {
            return title.clone();
        }
        let in_drawing = |id| self.ancestors(id).any(|ancestor| self.nodes[ancestor].tag == "svg");
        let element = self.subtree(ROOT).find(|&id| self.nodes[id].tag == "title" && !in_drawing(id));
        let title = element.and_then(|id| tidy(&self.source_text(id))).unwrap_or_default();
        let headings = self.seen(ROOT).filter(|(_, node)| node.tag == "h1").filter_map(|(id, _)| tidy(&self.text(id)));
        let agrees =
            |headline: &String| title.is_empty() || (title.contains(headline) && headline.len() * 2 > title.len());
        headings.take(5).chain(declared).find(agrees).unwrap_or(title)
    }

    /// The value for the first of `keys` that the page declares.
    fn meta(&self, keys: &[&str]) -> Option<String> {
        let names = |node: &Node, key: &str| {
            let attributes: &[&str] =
                if node.tag == "meta" { &["name", "property", "itemprop"] } else { &["itemprop"] };
            attributes.iter().filter_map(|name| node.attribute(name)).any(|name| name.eq_ignore_ascii_case(key))
        };
        let carriers: Vec<_> = self.nodes.iter().filter(|node| node.is(&["meta", "time", "span"])).collect();
        keys.iter().find_map(|key| {
            let mut named = carriers.iter().filter(|node| names(node, key));
            named.find_map(|node| tidy(node.attribute("content").or_else(|| node.attribute("datetime"))?))
        })
    }

    /// The first `<time>` of the page's only article. In a list of several, it would date just one entry.
    fn article_time(&self) -> Option<String> {
        let (first, article) = self.seen(ROOT).find(|(_, node)| node.tag == "article")?;
        if self.nodes[article.end..].iter().any(|node| node.tag == "article") {
            return None;
        }
        self.seen(first).filter(|(_, node)| node.tag == "time").find_map(|(_, node)| tidy(node.attribute("datetime")?))
    }

    fn linked_data(&self) -> Vec<Value> {
        let items = |value: Value| match value {
            Value::Array(items) => items,
            Value::Object(mut object) => match object.remove("@graph") {
                Some(Value::Array(items)) => items,
                _ => vec![Value::Object(object)],
            },
            _ => Vec::new(),
        };
        self.subtree(ROOT)
            .filter(|&id| self.nodes[id].attribute("type") == Some("application/ld+json"))
            .filter_map(|id| serde_json::from_str(&self.source_text(id)).ok())
            .flat_map(items)
            .collect()
    }
}

/// A JSON-LD value may be text, a thing with a name, or a list of either.
fn name_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => tidy(text),
        Value::Object(thing) => name_of(thing.get("name")?),
        Value::Array(items) => tidy(&items.iter().filter_map(name_of).collect::<Vec<_>>().join(", ")),
        _ => None,
    }
}

fn tidy(text: &str) -> Option<String> {
    Some(squeeze(text).chars().take(MAX_CHARS).collect()).filter(|text: &String| !text.is_empty())
}

fn day(date: &str) -> Option<String> {
    let mut numbers = date.split(|c: char| !c.is_ascii_digit()).map(|digits| digits.parse::<u32>().ok());
    let (year, month, day) = (numbers.next()??, numbers.next()??, numbers.next()??);
    let valid = (1000..=9999).contains(&year) && (1..=12).contains(&month) && (1..=31).contains(&day);
    valid.then(|| format!("{year}-{month:02}-{day:02}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn metadata(html: &str) -> Metadata {
        Page::parse(html, "").metadata()
    }

    #[test]
    fn reads_json_ld_and_meta_elements() {
        let found = metadata(
            r#"<html lang=en><title>Tides turn early | Coast</title><meta property=og:site_name content=Coast>
            <script type="application/ld+json">{"@graph":[{"headline":"Tides turn early",
            "datePublished":"2024-03-09T23:10:00-05:00","author":[{"name":"News desk"},"Wire"]}]}</script>"#,
        );
        assert_eq!(found.title, "Tides turn early");
        assert_eq!(found.published.unwrap(), "2024-03-09");
        assert_eq!(found.author.unwrap(), "News desk, Wire");
        assert_eq!((found.site.unwrap(), found.language.unwrap()), ("Coast".into(), "en".into()));
    }

    #[test]
    fn a_stale_headline_loses_to_the_title() {
        assert_eq!(metadata("<title>Inbox (3)</title><meta property=og:title content='Sign in'>").title, "Inbox (3)");
    }

    #[test]
    fn an_ambiguous_date_is_not_guessed() {
        assert_eq!(metadata("<meta name=date content=01/02/2024>").published, None);
        assert_eq!(metadata("<meta name=date content=2024/2/1>").published.unwrap(), "2024-02-01");
    }

    #[test]
    fn only_a_lone_article_dates_the_page() {
        let entry = "<article><time datetime=2023-05-06>May</time></article>";
        assert_eq!(metadata(entry).published.unwrap(), "2023-05-06");
        assert_eq!(metadata(&entry.repeat(2)).published, None);
    }
}
