//! A document as a flat list in document order, so that a subtree is a range of it.

use std::ops::Range;

use protocol::text::squeeze;
use url::Url;

/// Elements nested more deeply hand their text to an ancestor, which bounds every recursion in this crate.
const MAX_DEPTH: usize = 160;

pub(crate) type Id = usize;
pub(crate) const ROOT: Id = 0;

#[derive(Debug, Default)]
pub(crate) struct Node {
    /// Lower case. Empty for text.
    pub tag: String,
    pub text: String,
    attributes: Vec<(String, String)>,
    pub parent: Id,
    /// One past the last descendant.
    pub end: Id,
    /// A person cannot see this node, by its own markup or an ancestor's.
    pub unseen: bool,
}

impl Node {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn role(&self) -> &str {
        self.attribute("role").and_then(|roles| roles.split_whitespace().next()).unwrap_or("")
    }

    pub fn is(&self, tags: &[&str]) -> bool {
        tags.contains(&self.tag.as_str())
    }

    pub fn heading_level(&self) -> Option<usize> {
        match self.tag.as_bytes() {
            [b'h', digit @ b'1'..=b'6'] => Some(usize::from(digit - b'0')),
            _ if self.role() == "heading" => {
                Some(self.attribute("aria-level").and_then(|level| level.parse().ok()).unwrap_or(2).clamp(1, 6))
            }
            _ => None,
        }
    }

    /// Whether this starts on a line of its own.
    #[rustfmt::skip]
    pub fn is_block(&self) -> bool {
        matches!(
            self.tag.as_str(),
            "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd" | "details" | "dialog"
                | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form" | "h1" | "h2" | "h3"
                | "h4" | "h5" | "h6" | "header" | "hgroup" | "hr" | "html" | "legend" | "li" | "main" | "menu" | "nav"
                | "ol" | "p" | "pre" | "section" | "summary" | "table" | "tbody" | "td" | "tfoot" | "th" | "thead" | "tr"
                | "ul"
        )
    }

    #[rustfmt::skip]
    fn hides_itself(&self) -> bool {
        let unrendered = matches!(
            self.tag.as_str(),
            "audio" | "canvas" | "datalist" | "head" | "iframe" | "noembed" | "noframes" | "noscript" | "object" | "rp"
                | "script" | "select" | "style" | "svg" | "template" | "textarea" | "title" | "video"
        );
        let styled_away = self.attribute("style").is_some_and(|style| {
            let style = style.replace(' ', "").to_ascii_lowercase();
            style.contains("display:none") || style.contains("visibility:hidden")
        });
        let closed = self.tag == "dialog" && self.attribute("open").is_none();
        // Sites hide the whole body until their script has run.
        unrendered || closed || ((styled_away || self.attribute("hidden").is_some()) && !self.is(&["html", "body"]))
    }
}

/// A document, ready to be read.
#[derive(Debug)]
pub struct Page {
    pub(crate) nodes: Vec<Node>,
    base: Option<Url>,
    pub(crate) export_title: Option<String>,
    /// The document was too large or too deeply nested, and only its start is here.
    pub partial: bool,
}

impl Page {
    pub(crate) fn subtree(&self, id: Id) -> Range<Id> {
        id..self.nodes[id].end
    }

    pub(crate) fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        let within = move |child: Id| (child < self.nodes[id].end).then_some(child);
        std::iter::successors(within(id + 1), move |&child| within(self.nodes[child].end))
    }

    /// From the parent up to the root.
    pub(crate) fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| (id != ROOT).then(|| self.nodes[id].parent)).skip(1)
    }

    /// The nodes of a subtree that a person can see.
    pub(crate) fn seen(&self, id: Id) -> impl Iterator<Item = (Id, &Node)> {
        self.subtree(id).map(|id| (id, &self.nodes[id])).filter(|(_, node)| !node.unseen)
    }

    /// The visible text of a subtree, on one line.
    pub(crate) fn text(&self, id: Id) -> String {
        let mut text = String::new();
        self.push_text(id, " ", &mut text);
        squeeze(&text)
    }

    /// Appends the visible text of a subtree as it stands, with `separator` at each break.
    pub(crate) fn push_text(&self, id: Id, separator: &str, out: &mut String) {
        for child in self.children(id).filter(|&child| !self.nodes[child].unseen) {
            let node = &self.nodes[child];
            let separate = |out: &mut String| {
                if node.is_block() && !out.is_empty() && !out.ends_with(separator) {
                    out.push_str(separator);
                }
            };
            separate(out);
            out.push_str(if node.tag == "br" { separator } else { &node.text });
            self.push_text(child, separator, out);
            separate(out);
        }
    }

    /// All the text of a subtree, seen or not: that of a `<title>` or a `<script>`.
    pub(crate) fn source_text(&self, id: Id) -> String {
        self.subtree(id).map(|id| self.nodes[id].text.as_str()).collect()
    }

    /// An absolute URL that is worth showing: never a script, and never inline data.
    pub(crate) fn resolve(&self, reference: &str) -> Option<String> {
        let url = Url::options().base_url(self.base.as_ref()).parse(reference).ok()?;
        matches!(url.scheme(), "http" | "https" | "mailto" | "tel").then(|| url.into())
    }
}

/// Makes a [`Page`] from a walk in document order. Unbalanced calls are harmless.
#[derive(Debug)]
pub struct Builder {
    nodes: Vec<Node>,
    open: Vec<Id>,
    /// For each open element past [`MAX_DEPTH`], whether it is unseen.
    too_deep: Vec<bool>,
}

impl Default for Builder {
    fn default() -> Self {
        Self { nodes: vec![Node { tag: "html".into(), ..Node::default() }], open: Vec::new(), too_deep: Vec::new() }
    }
}

impl Builder {
    /// Starts an element. `tag` and the attributes' names are in lower case.
    pub fn open(&mut self, tag: &str, attributes: Vec<(String, String)>) {
        let mut node = Node { tag: tag.into(), attributes, ..Node::default() };
        node.unseen = node.hides_itself();
        if self.open.len() < MAX_DEPTH {
            self.push(node);
            self.open.push(self.nodes.len() - 1);
        } else {
            self.text(if node.is_block() { " " } else { "" });
            self.too_deep.push(node.unseen || self.too_deep.last() == Some(&true));
        }
    }

    pub fn text(&mut self, text: &str) {
        if !text.is_empty() && self.too_deep.last() != Some(&true) {
            self.push(Node { text: text.into(), ..Node::default() });
        }
    }

    pub fn close(&mut self) {
        if self.too_deep.pop().is_none()
            && let Some(id) = self.open.pop()
        {
            self.nodes[id].end = self.nodes.len();
        }
    }

    /// `url` is the document's own, against which its links resolve.
    pub fn finish(mut self, url: &str) -> Page {
        let end = self.nodes.len();
        for id in self.open.into_iter().chain([ROOT]) {
            self.nodes[id].end = end;
        }
        let url = Url::parse(url).ok();
        let declared = self.nodes.iter().filter(|node| node.tag == "base").find_map(|node| node.attribute("href"));
        let base = declared.and_then(|href| Url::options().base_url(url.as_ref()).parse(href).ok()).or(url);
        Page { nodes: self.nodes, base, export_title: None, partial: false }
    }

    fn push(&mut self, mut node: Node) {
        node.parent = self.open.last().copied().unwrap_or(ROOT);
        node.end = self.nodes.len() + 1;
        node.unseen |= self.nodes[node.parent].unseen;
        self.nodes.push(node);
    }
}
