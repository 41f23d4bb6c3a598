//! Writing part of a page as Markdown or plain text.

use protocol::text::squeeze;

use crate::{
    Page, Table,
    tree::{Id, Node},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Headings, lists, quotes, tables and code. Links are only their text, which is lean and can be quoted exactly.
    #[default]
    Markdown,
    /// Markdown with emphasis, and with the URLs of links and images.
    LinkedMarkdown,
    Text,
}

/// Stands for `<br>` until white space has been collapsed. The HTML parser lets none through in text.
const BREAK: char = '\0';

pub(crate) struct Renderer<'a> {
    page: &'a Page,
    format: Format,
    /// By node: leave this subtree out.
    dropped: &'a [bool],
    table_budget: usize,
}

/// The blocks written so far, and the line that is being gathered.
#[derive(Default)]
struct Flow {
    blocks: Vec<String>,
    inline: String,
}

impl Flow {
    fn end_paragraph(&mut self) {
        let inline = std::mem::take(&mut self.inline);
        let lines: Vec<_> = inline.split(BREAK).map(squeeze).collect();
        let paragraphs = lines.split(String::is_empty).filter(|lines| !lines.is_empty());
        self.blocks.extend(paragraphs.map(|lines| lines.join("\n")));
    }

    fn block(&mut self, block: String) {
        self.end_paragraph();
        self.blocks.extend((!block.is_empty()).then_some(block));
    }
}

impl<'a> Renderer<'a> {
    pub fn new(page: &'a Page, format: Format, dropped: &'a [bool]) -> Self {
        Self { page, format, dropped, table_budget: Page::TABLE_BUDGET }
    }

    pub fn render(&mut self, id: Id) -> String {
        let mut flow = Flow::default();
        self.node(id, &mut flow);
        flow.end_paragraph();
        flow.blocks.join("\n\n")
    }

    fn shown(&self, id: Id) -> bool {
        !self.page.nodes[id].unseen && self.dropped.get(id) != Some(&true)
    }

    fn children(&mut self, id: Id, flow: &mut Flow) {
        let page = self.page;
        page.children(id).for_each(|child| self.node(child, flow));
    }

    fn blocks(&mut self, id: Id) -> Vec<String> {
        let mut flow = Flow::default();
        self.children(id, &mut flow);
        flow.end_paragraph();
        flow.blocks
    }

    fn node(&mut self, id: Id, flow: &mut Flow) {
        if !self.shown(id) {
            return;
        }
        let node = &self.page.nodes[id];
        let markdown = self.format != Format::Text;
        if let Some(table) = self.page.table_within(id, &mut self.table_budget) {
            flow.block(table.caption.clone());
            return flow.block(self.table(&table));
        }
        if let Some(level) = node.heading_level().filter(|_| markdown) {
            let text = squeeze(&self.blocks(id).join(" "));
            return flow.block(if text.is_empty() { text } else { format!("{} {text}", "#".repeat(level)) });
        }
        match node.tag.as_str() {
            "" => flow.inline.extend(node.text.chars().filter(|&c| !matches!(c, BREAK | '\u{ad}' | '\u{feff}'))),
            "br" => flow.inline.push(BREAK),
            "pre" => flow.block(self.code_block(id)),
            "ul" | "ol" | "menu" => flow.block(self.list(id)),
            "blockquote" if markdown => flow.block(prefixed(&self.blocks(id).join("\n\n"), "> ", "> ")),
            "img" => flow.inline.push_str(&self.image(node)),
            _ if node.is_block() => {
                flow.end_paragraph();
                self.children(id, flow);
                flow.end_paragraph();
            }
            _ => self.inline(id, flow),
        }
    }

    fn inline(&mut self, id: Id, flow: &mut Flow) {
        let (blocks, start) = (flow.blocks.len(), flow.inline.len());
        self.children(id, flow);
        // Marks cannot reach across blocks, as a link around a whole card would need.
        let Some(inner) = flow.inline.get(start..).filter(|_| flow.blocks.len() == blocks) else { return };
        let text = inner.trim();
        if text.is_empty() || text.contains(BREAK) {
            return;
        }
        if let Some(marked) = self.marked(&self.page.nodes[id], text) {
            let from = start + inner.len() - inner.trim_start().len();
            flow.inline.replace_range(from..from + text.len(), &marked);
        }
    }

    fn marked(&self, node: &Node, text: &str) -> Option<String> {
        match (node.tag.as_str(), self.format) {
            (_, Format::Text) => None,
            ("code" | "kbd" | "samp", _) if text.contains('`') => Some(format!("{0} {text} {0}", fence(text, 1))),
            ("code" | "kbd" | "samp", _) => Some(format!("`{text}`")),
            // Without its mark, a price that was struck out reads as the current one.
            ("del" | "s", _) => Some(format!("~~{text}~~")),
            ("sup", _) if text.chars().all(|c| c.is_ascii_digit() || c == '-') => Some(format!("^{text}")),
            ("b" | "strong", Format::LinkedMarkdown) => Some(format!("**{text}**")),
            ("i" | "em", Format::LinkedMarkdown) => Some(format!("*{text}*")),
            ("a", Format::LinkedMarkdown) => {
                let href = node.attribute("href").filter(|href| !href.starts_with('#'))?;
                Some(format!("[{text}]({})", destination(&self.page.resolve(href)?)))
            }
            _ => None,
        }
    }

    fn image(&self, node: &Node) -> String {
        match self.page.image(node).filter(|image| self.format == Format::LinkedMarkdown && !image.alt.is_empty()) {
            Some(image) => format!("![{}]({})", image.alt.replace(['[', ']'], ""), destination(&image.src)),
            None => String::new(),
        }
    }

    fn list(&mut self, id: Id) -> String {
        let page = self.page;
        let list = &page.nodes[id];
        let mut number: i64 = list.attribute("start").and_then(|start| start.parse().ok()).unwrap_or(1);
        let mut items = Vec::new();
        for child in page.children(id) {
            let is_item = page.nodes[child].tag == "li" && self.shown(child);
            let text = if is_item { self.blocks(child).join("\n") } else { self.render(child) };
            if text.is_empty() {
                continue;
            }
            let marker = match self.format {
                _ if !is_item => String::new(),
                Format::Text => String::new(),
                _ if list.tag == "ol" => format!("{number}. "),
                _ => "- ".into(),
            };
            number = number.saturating_add(is_item.into());
            items.push(prefixed(&text, &marker, &" ".repeat(marker.len())));
        }
        items.join("\n")
    }

    fn code_block(&self, id: Id) -> String {
        let mut code = String::new();
        self.page.push_text(id, "\n", &mut code);
        let code = code.trim_start_matches('\n').trim_end();
        if code.is_empty() || self.format == Format::Text {
            return code.into();
        }
        let classes = self.page.seen(id).take(3).filter_map(|(_, node)| node.attribute("class"));
        let language = classes
            .flat_map(str::split_whitespace)
            .find_map(|class| class.strip_prefix("language-").or_else(|| class.strip_prefix("lang-")))
            .filter(|language| !language.contains('`'));
        format!("{0}{1}\n{code}\n{0}", fence(code, 3), language.unwrap_or(""))
    }

    fn table(&self, table: &Table) -> String {
        let text = match self.format {
            Format::Text => table.rows.iter().map(|row| row.join("\t")).collect::<Vec<_>>().join("\n"),
            _ => table.markdown(),
        };
        if table.partial { format!("{text}\n(The rest of this table is too large to show.)") } else { text }
    }
}

/// A run of at least `least` backticks that `code` does not hold.
fn fence(code: &str, least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn destination(url: &str) -> String {
    url.replace('(', "%28").replace(')', "%29").replace(' ', "%20")
}

fn prefixed(text: &str, first: &str, rest: &str) -> String {
    let prefixes = std::iter::once(first).chain(std::iter::repeat(rest));
    let lines = text.lines().zip(prefixes).map(|(line, prefix)| format!("{prefix}{line}").trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(html: &str, format: Format) -> String {
        Page::parse(html, "https://docs.example/").whole(format)
    }

    #[test]
    fn structure_becomes_markdown() {
        let html = "<h2>Set <em>up</em></h2><p>Run <code>make</code>,<br>then\n wait.</p>
            <ol start=3><li>One<ul><li>Inner</ul><li>Two</ol><blockquote><p>A<p>B</blockquote>";
        let expected = "## Set up\n\nRun `make`,\nthen wait.\n\n3. One\n   - Inner\n4. Two\n\n> A\n>\n> B";
        assert_eq!(render(html, Format::Markdown), expected);
        assert_eq!(render(html, Format::Text), "Set up\n\nRun make,\nthen wait.\n\nOne\nInner\nTwo\n\nA\n\nB");
    }

    #[test]
    fn code_keeps_its_indentation_and_cannot_close_its_fence() {
        let html = "<pre><code class=language-md>```\n  <b>x</b>\n```</code></pre>";
        assert_eq!(render(html, Format::Markdown), "````md\n```\n  x\n```\n````");
    }

    #[test]
    fn urls_come_only_on_request() {
        let html = "<p>See<a href='a(1)'> the <b>guide</b> </a>and <a href='javascript:x'>this</a> <img src=i alt=Map>";
        assert_eq!(render(html, Format::Markdown), "See the guide and this");
        assert_eq!(
            render(html, Format::LinkedMarkdown),
            "See [the **guide**](https://docs.example/a%281%29) and this ![Map](https://docs.example/i)"
        );
    }

    #[test]
    fn marks_that_change_the_meaning_stay() {
        assert_eq!(render("<s>£40</s> £30 for 10<sup>3</sup>", Format::Markdown), "~~£40~~ £30 for 10^3");
    }

    #[test]
    fn hidden_text_is_left_out() {
        let html = "A<span hidden>x</span><i style='DISPLAY: none'>x</i><script>x</script><dialog>x</dialog>";
        assert_eq!(render(html, Format::Text), "A");
    }
}
