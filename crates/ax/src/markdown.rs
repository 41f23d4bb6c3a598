//! An editor's content as Markdown.

use crate::{Attr, Child, Css, Element, Keyword, Tag, role::number, sight};

/// Deeper markup is read as plain text.
const MAX_DEPTH: usize = 40;

/// What an editing host holds. That of a code editor or a plain-text editor is its lines as they are.
pub fn of<E: Element>(editor: &E) -> String {
    let is_plain = editor.attr(Attr::Contenteditable).is_some_and(|it| it.eq_ignore_ascii_case("plaintext-only"));
    // An editor of code turns off both the spelling check and translation.
    let is_code = editor.attr_named("spellcheck").as_deref() == Some("false")
        && editor.attr_named("autocorrect").as_deref() == Some("off")
        && editor.child_elements().all(|line| line.tag() == Tag::Div);
    Writer { literal: is_plain || is_code, depth: 0 }.blocks(editor)
}

#[derive(Clone, Copy)]
struct Writer {
    /// Text is not escaped, and styles are not marked.
    literal: bool,
    depth: usize,
}

/// The blocks of one parent, and the inline content that has not become one yet.
#[derive(Default)]
struct Blocks {
    text: String,
    inline: String,
    /// What the last block wants between itself and the next.
    gap: Option<&'static str>,
}

impl Blocks {
    fn add(&mut self, block: &str, gap: &'static str) {
        if let Some(last) = self.gap.replace(gap) {
            self.text.push_str(if last.len() > gap.len() { last } else { gap });
        }
        self.text.push_str(block);
    }

    fn end_inline(&mut self, literal: bool) {
        let inline = std::mem::take(&mut self.inline);
        // A break at the end of a block only holds it open.
        let text = inline.strip_suffix('\n').unwrap_or(&inline);
        if literal && !inline.is_empty() {
            self.add(text, "\n");
        } else if !text.trim().is_empty() {
            let lines: Vec<_> = text.split('\n').map(|line| escape_start(line.trim())).collect();
            self.add(&lines.join("\n"), "\n");
        }
    }
}

impl Writer {
    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn blocks<E: Element>(self, parent: &E) -> String {
        if self.depth > MAX_DEPTH {
            return parent.value();
        }
        let mut blocks = Blocks::default();
        for child in parent.children() {
            match child {
                Child::Element(element) if is_ornament(&element) => {}
                Child::Element(element) if element.tag() != Tag::Br && sight::look(&element).block => {
                    blocks.end_inline(self.literal);
                    let (block, gap) = self.deeper().block(&element);
                    // An empty `<div>` is an empty line.
                    if !block.is_empty() || element.child_elements().any(|it| it.tag() == Tag::Br) && gap == "\n" {
                        blocks.add(&block, gap);
                    }
                }
                child => blocks.inline.push_str(&self.deeper().inline(parent, child)),
            }
        }
        blocks.end_inline(self.literal);
        blocks.text
    }

    /// A block, and what it wants between itself and its neighbours.
    fn block<E: Element>(self, element: &E) -> (String, &'static str) {
        let text = match element.tag() {
            _ if self.literal => return (self.blocks(element), "\n"),
            tag if (Tag::H1..=Tag::H6).contains(&tag) => {
                let hashes = "#".repeat(tag as usize - Tag::H1 as usize + 1);
                format!("{hashes} {}", self.blocks(element).trim_start_matches('\\').replace('\n', " "))
            }
            Tag::Ul | Tag::Ol => {
                let is_nested = element.parent().is_some_and(|parent| parent.tag() == Tag::Li);
                return (self.list(element), if is_nested { "\n" } else { "\n\n" });
            }
            Tag::Blockquote => prefixed(&self.blocks(element), "> ", "> "),
            Tag::Pre => format!("```\n{}\n```", Self { literal: true, ..self }.blocks(element)),
            Tag::Hr => "---".into(),
            Tag::Tr => {
                let cells: Vec<_> = element.child_elements().map(|it| self.blocks(&it).replace('\n', " ")).collect();
                return (format!("| {} |", cells.join(" | ")), "\n");
            }
            Tag::P | Tag::Table => self.blocks(element),
            _ => return (self.blocks(element), "\n"),
        };
        (text, "\n\n")
    }

    fn list<E: Element>(self, list: &E) -> String {
        let mut next = number(list, Attr::Start).unwrap_or(1);
        let mut items = Vec::new();
        for item in list.child_elements().filter(|item| !is_ornament(item)) {
            // Browsers indent an item by putting a list straight inside the list.
            if matches!(item.tag(), Tag::Ul | Tag::Ol) && self.depth <= MAX_DEPTH {
                items.push(prefixed(&self.deeper().list(&item), "  ", "  "));
                continue;
            }
            let is_bullet = list.tag() == Tag::Ul || item.attr_named("data-list").as_deref() == Some("bullet");
            let marker = if is_bullet { "- ".into() } else { format!("{next}. ") };
            next = next.saturating_add(1);
            items.push(prefixed(&self.blocks(&item).replace("\n\n", "\n"), &marker, &" ".repeat(marker.len())));
        }
        items.join("\n")
    }

    fn inline<E: Element>(self, parent: &E, child: Child<E>) -> String {
        let element = match child {
            Child::Text(text) => return self.text(parent, &text),
            Child::Element(element) if is_ornament(&element) => return String::new(),
            Child::Element(element) if element.tag() == Tag::Br => return "\n".into(),
            Child::Element(element) if self.depth > MAX_DEPTH => return element.value(),
            Child::Element(element) => element,
        };
        let within = Self { literal: self.literal || element.tag() == Tag::Code, ..self.deeper() };
        let content: String = element.children().map(|child| within.inline(&element, child)).collect();
        if self.literal {
            return content;
        }
        let style = element.attr_named("style").unwrap_or_default().replace(' ', "");
        match element.tag() {
            Tag::Img => format!("![{}]", element.attr(Attr::Alt).unwrap_or_default()),
            Tag::A => match element.attr(Attr::Href) {
                Some(address) => wrapped(&content, "[", &format!("]({})", protocol::text::clip(&address, 200))),
                None => content,
            },
            Tag::B | Tag::Strong if !style.contains("font-weight:normal") => wrapped(&content, "**", "**"),
            Tag::I | Tag::Em => wrapped(&content, "*", "*"),
            Tag::Del | Tag::S | Tag::Strike => wrapped(&content, "~~", "~~"),
            Tag::Code => wrapped(&content, "`", "`"),
            _ if style.contains("font-weight:bold") || style.contains("font-weight:700") => {
                wrapped(&content, "**", "**")
            }
            _ if style.contains("font-style:italic") => wrapped(&content, "*", "*"),
            _ => content,
        }
    }

    fn text<E: Element>(self, parent: &E, text: &str) -> String {
        use Keyword::{BreakSpaces, Pre, PreLine, PreWrap};
        let text = text.replace('\u{a0}', " ");
        if self.literal {
            return text;
        }
        let breaks =
            text.contains('\n') && matches!(parent.css(Css::WhiteSpace), Pre | PreWrap | PreLine | BreakSpaces);
        let text = if breaks { text } else { text.replace('\n', " ") };
        // Typed marks must not pass for formatting. One alone marks nothing.
        ['*', '`'].into_iter().fold(text, |text, mark| {
            if text.matches(mark).count() > 1 { text.replace(mark, &format!("\\{mark}")) } else { text }
        })
    }
}

/// Editors draw placeholders and handles among their text.
fn is_ornament<E: Element>(element: &E) -> bool {
    let is_fixed = element.attr(Attr::Contenteditable).as_deref() == Some("false");
    let is_placeholder = || {
        element.attr_named("data-slate-placeholder").is_some()
            || element.attr(Attr::Class).is_some_and(|class| class.to_ascii_lowercase().contains("placeholder"))
    };
    element.tag().is_metadata()
        || (element.tag() != Tag::Br && sight::look(element).sight != sight::Sight::Seen)
        || (is_fixed && (element.affirms(Attr::AriaHidden) || is_placeholder()))
}

/// The marks go inside the white space at the ends, as Markdown wants.
fn wrapped(content: &str, open: &str, close: &str) -> String {
    let core = content.trim();
    if core.is_empty() { content.into() } else { content.replacen(core, &[open, core, close].concat(), 1) }
}

fn prefixed(text: &str, first: &str, others: &str) -> String {
    format!("{first}{}", text.replace('\n', &format!("\n{others}")))
}

/// A typed "- " is no bullet.
fn escape_start(line: &str) -> String {
    let first = line.split_once(' ').map_or("", |(first, _)| first);
    let is_marker = matches!(first, "-" | "+" | "*" | ">") || (!first.is_empty() && first.bytes().all(|it| it == b'#'));
    match first.strip_suffix('.').filter(|digits| digits.parse::<u16>().is_ok()) {
        Some(digits) => format!("{digits}\\{}", &line[digits.len()..]),
        None if is_marker => format!("\\{line}"),
        None => line.into(),
    }
}

#[cfg(test)]
mod tests {
    use scraper::{Html, Selector};

    use crate::walk::fake::Fake;

    fn read(attributes: &str, html: &str) -> String {
        let document = Html::parse_document(&format!("<div contenteditable {attributes}>{html}</div>"));
        super::of(&Fake(document.select(&Selector::parse("div").unwrap()).next().unwrap()))
    }

    #[test]
    fn blocks_and_styles_are_marked() {
        let html = "<h3>Plan</h3>\n<p>Go <strong>now </strong>to <a href=/m><em>the map</em></a>, run <code>a*b*c</code></p>
            <ol start=2><li><p>Pack<ul><li>Rope</ul><li>Leave</ol><blockquote><p>One<p>Two</blockquote><pre>a\n  b</pre>";
        let expected = "### Plan\n\nGo **now** to [*the map*](/m), run `a*b*c`\n\n2. Pack\n   - Rope\n3. Leave\n\n\
                        > One\n> \n> Two\n\n```\na\n  b\n```";
        assert_eq!(read("", html), expected);
    }

    #[test]
    fn what_only_looks_like_formatting_reads_differently() {
        assert_eq!(read("", "<ul><li>a<li>b</ul>"), "- a\n- b");
        assert_eq!(read("", "<ul><li>a<br>b</ul>"), "- a\n  b");
        assert_eq!(read("", "<p>- a<br>1. **b** 2</p>"), "\\- a\n1\\. \\*\\*b\\*\\* 2");
    }

    #[test]
    fn lines_and_code_are_kept() {
        assert_eq!(read("", "one<div><br></div><div>2 * 3</div>"), "one\n\n2 * 3");
        let code = "<div># sum</div><div><br></div><div>  <b>f</b>(*a, *b)</div>";
        assert_eq!(read("spellcheck=false autocorrect=off", code), "# sum\n\n  f(*a, *b)");
    }

    #[test]
    fn a_placeholder_is_no_content() {
        assert_eq!(read("", "<p><span contenteditable=false class=x-placeholder>Write</span><br></p>"), "");
    }
}
