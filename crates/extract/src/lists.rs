//! A page's links, headings, images and assets, in document order.

use std::collections::HashSet;

use protocol::text::squeeze;
use serde::Serialize;

use crate::{
    Page,
    tree::{Id, Node, ROOT},
};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Link {
    pub text: String,
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Heading {
    pub level: usize,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Image {
    pub src: String,
    pub alt: String,
    pub width: Option<u32>,
    pub height: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Assets {
    pub stylesheets: Vec<String>,
    pub scripts: Vec<String>,
}

impl Page {
    /// Visible links with absolute URLs. One that repeats in both text and URL is listed once.
    pub fn links(&self) -> Vec<Link> {
        let mut known = HashSet::new();
        self.seen(ROOT)
            .filter(|(_, node)| node.tag == "a")
            .filter_map(|(id, node)| Some(Link { url: self.resolve(node.attribute("href")?)?, text: self.label(id) }))
            .filter(|link| known.insert(link.clone()))
            .collect()
    }

    pub fn headings(&self) -> Vec<Heading> {
        self.seen(ROOT)
            .filter_map(|(id, node)| Some(Heading { level: node.heading_level()?, text: self.label(id) }))
            .filter(|heading| !heading.text.is_empty())
            .collect()
    }

    /// Visible images that have a URL, each once. Tracking pixels are left out.
    pub fn images(&self) -> Vec<Image> {
        let mut known = HashSet::new();
        self.seen(ROOT)
            .filter(|(_, node)| node.tag == "img")
            .filter_map(|(_, node)| self.image(node))
            .filter(|image| !matches!((image.width, image.height), (Some(0 | 1), Some(0 | 1))))
            .filter(|image| known.insert(image.src.clone()))
            .collect()
    }

    pub fn assets(&self) -> Assets {
        let urls = |wanted: fn(&Node) -> Option<&str>| {
            self.nodes.iter().filter_map(wanted).filter_map(|url| self.resolve(url)).collect()
        };
        Assets {
            stylesheets: urls(|node| {
                let relations = node.attribute("rel").filter(|_| node.tag == "link")?;
                let styles = relations.split_whitespace().any(|relation| relation.eq_ignore_ascii_case("stylesheet"));
                node.attribute("href").filter(|_| styles)
            }),
            scripts: urls(|node| node.attribute("src").filter(|_| node.tag == "script")),
        }
    }

    pub(crate) fn image(&self, node: &Node) -> Option<Image> {
        // A lazy loader keeps the real address in `data-src` and a placeholder in `src`.
        let src = ["data-src", "src"].iter().filter_map(|name| node.attribute(name)).find(|src| !src.is_empty())?;
        let size = |name| node.attribute(name).and_then(|pixels| pixels.parse().ok());
        let alt = squeeze(node.attribute("alt").unwrap_or(""));
        Some(Image { src: self.resolve(src)?, alt, width: size("width"), height: size("height") })
    }

    /// An element's text or, where it shows only a picture, that picture's description.
    pub(crate) fn label(&self, id: Id) -> String {
        let text = self.text(id);
        if !text.is_empty() {
            return text;
        }
        self.seen(id)
            .flat_map(|(_, node)| ["aria-label", "alt", "title"].map(|name| node.attribute(name)))
            .flatten()
            .map(squeeze)
            .find(|label| !label.is_empty())
            .unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(html: &str) -> Page {
        Page::parse(html, "https://shop.example/a/b")
    }

    #[test]
    fn links_are_absolute_visible_and_unique() {
        let page = page(
            "<a href=c>One</a><a href=c>One</a><a href='javascript:go()'>Script</a><a href=/x hidden>Hidden</a>
             <a href=/home><img alt=Home src=h.png></a>",
        );
        let links: Vec<_> = page.links().into_iter().map(|link| format!("{} {}", link.text, link.url)).collect();
        assert_eq!(links, ["One https://shop.example/a/c", "Home https://shop.example/home"]);
    }

    #[test]
    fn a_base_element_moves_links() {
        assert_eq!(page("<base href=/docs/><a href=c>One</a>").links()[0].url, "https://shop.example/docs/c");
    }

    #[test]
    fn headings_include_aria_ones() {
        let headings = page("<h1>A</h1><h2></h2><div role=heading aria-level=3>B</div>").headings();
        assert_eq!(headings, [Heading { level: 1, text: "A".into() }, Heading { level: 3, text: "B".into() }]);
    }

    #[test]
    fn images_skip_pixels_and_placeholders() {
        let images =
            page("<img src=p.gif width=1 height=1><img src='data:,' data-src=k.jpg alt=Kettle width=40>").images();
        let src = "https://shop.example/a/k.jpg".into();
        assert_eq!(images, [Image { src, alt: "Kettle".into(), width: Some(40), height: None }]);
    }

    #[test]
    fn assets_are_styles_and_scripts() {
        let assets =
            page("<link rel=icon href=i><link rel=StyleSheet href=/s.css><script src=/m.js></script>").assets();
        assert_eq!(assets.stylesheets, ["https://shop.example/s.css"]);
        assert_eq!(assets.scripts, ["https://shop.example/m.js"]);
    }
}
