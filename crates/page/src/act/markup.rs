//! Markdown as the HTML that is pasted into an editor.
//!
//! HTML in the source stays text, and so does an image, which the page would load from an address of the caller's.

use std::ops::Range;

use protocol::page::edit::Format;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Markup {
    pub html: String,
    /// What a person would read.
    pub text: String,
    pub formats: Vec<Format>,
}

impl Markup {
    /// None if the source is plain text. A `fragment` of one paragraph joins the line that it is put into.
    pub fn of(source: &str, fragment: bool) -> Option<Self> {
        let mut writer = Writer { source, is_typed: fragment, markup: Self::default(), closers: Vec::new() };
        let mut events =
            Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).into_offset_iter();
        while let Some((event, range)) = events.next() {
            if !writer.write(event, range) {
                skip_element(&mut events);
            }
        }
        let mut markup = writer.markup;
        let has_escape =
            source.split('\\').skip(1).any(|rest| rest.starts_with(['*', '_', '#', '`', '[', '>', '~', '-']))
                || source.lines().any(|line| line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with("\\."));
        if markup.formats.is_empty() && !has_escape {
            return None;
        }
        if fragment {
            markup.join_line(source);
        }
        Some(markup)
    }

    /// Markdown drops the space and the line breaks at either end, which here part it from the text around.
    fn join_line(&mut self, source: &str) {
        let inner = self.html.strip_prefix("<p>").and_then(|html| html.strip_suffix("</p>"));
        let Some(inner) = inner.filter(|inner| !inner.contains("<p>")) else { return };
        let edge = |end: Option<char>| match end {
            Some('\n') => ("<br>", "\n"),
            Some(' ') => ("&nbsp;", " "),
            _ => ("", ""),
        };
        let ((html_before, before), (html_after, after)) =
            (edge(source.chars().next()), edge(source.chars().next_back()));
        self.html = [html_before, inner, html_after].concat();
        self.text = [before, self.text.trim(), after].concat();
    }
}

fn skip_element<'a>(events: &mut impl Iterator<Item = (Event<'a>, Range<usize>)>) {
    let mut depth = 1;
    while depth > 0 {
        match events.next() {
            Some((Event::Start(_), _)) => depth += 1,
            Some((Event::End(_), _)) | None => depth -= 1,
            Some(_) => {}
        }
    }
}

struct Writer<'a> {
    source: &'a str,
    /// It goes in at the caret, where a new line in a list is a new item.
    is_typed: bool,
    markup: Markup,
    /// The end tags of what is open.
    closers: Vec<String>,
}

impl Writer<'_> {
    /// Tells whether the content of an element that starts here is still to be written.
    fn write(&mut self, event: Event, range: Range<usize>) -> bool {
        let written = &self.source[range.clone()];
        match event {
            Event::Start(Tag::Image { .. }) => {
                self.text(written);
                return false;
            }
            Event::Start(Tag::Strikethrough) if !written.starts_with("~~") => {
                self.text(written);
                return false;
            }
            Event::Start(Tag::Link { dest_url, .. }) if !is_safe(&dest_url) => {
                self.text(written);
                return false;
            }
            Event::Start(tag) if self.is_prose(&tag, written) => {
                self.paragraph(written);
                return false;
            }
            Event::Start(tag) => self.open(&tag),
            Event::End(tag) => self.close(tag),
            Event::Code(code) => {
                self.element("code", "", Some(Format::Code));
                self.text(&code);
                self.end_element();
            }
            Event::Text(text) if self.closers.iter().any(|closer| closer == "</pre>") => {
                self.markup.html += &escape(&text);
                self.markup.text += &text;
            }
            Event::Text(text) => self.text(&text),
            Event::SoftBreak if self.starts_item(range.end) => {
                self.markup.html += "</li><li>";
                self.markup.text.push('\n');
            }
            Event::SoftBreak | Event::HardBreak => self.text("\n"),
            Event::Rule => self.markup.html += "<hr>",
            _ => self.text(written),
        }
        true
    }

    fn starts_item(&self, at: usize) -> bool {
        let in_item = self.closers.last().is_some_and(|closer| closer == "</li>");
        self.is_typed && in_item && !self.source[at..].starts_with([' ', '\t'])
    }

    /// What Markdown reads as structure, but people write without meaning any: an indented line, a line above a
    /// signature's dashes, or one line that starts with a number.
    fn is_prose(&self, tag: &Tag, written: &str) -> bool {
        match tag {
            Tag::HtmlBlock | Tag::CodeBlock(CodeBlockKind::Indented) => true,
            Tag::Heading { .. } => !written.trim_start().starts_with('#'),
            Tag::List(Some(_)) => !self.source.trim().contains('\n'),
            _ => false,
        }
    }

    fn open(&mut self, tag: &Tag) {
        match tag {
            Tag::Heading { level, .. } => self.element(&level.to_string(), "", Some(Format::Heading)),
            Tag::BlockQuote(_) => self.element("blockquote", "", Some(Format::Quote)),
            Tag::CodeBlock(_) => {
                self.element("pre", "", None);
                self.element("code", "", Some(Format::Code));
            }
            Tag::List(None) => self.element("ul", "", Some(Format::List)),
            Tag::List(Some(1)) => self.element("ol", "", Some(Format::List)),
            Tag::List(Some(start)) => self.element("ol", &format!(" start=\"{start}\""), Some(Format::List)),
            Tag::Item => self.element("li", "", None),
            Tag::Table(_) => self.element("table", "", Some(Format::Table)),
            Tag::TableHead | Tag::TableRow => self.element("tr", "", None),
            Tag::TableCell => self.element("td", "", None),
            Tag::Emphasis => self.element("em", "", Some(Format::Italic)),
            Tag::Strong => self.element("strong", "", Some(Format::Bold)),
            Tag::Strikethrough => self.element("s", "", Some(Format::Strike)),
            Tag::Link { dest_url, .. } => {
                self.element("a", &format!(" href=\"{}\"", escape(dest_url)), Some(Format::Link));
            }
            _ => self.element("p", "", None),
        }
        if matches!(tag, Tag::List(_) | Tag::Paragraph | Tag::CodeBlock(_)) {
            self.markup.text.push('\n');
        }
    }

    fn element(&mut self, name: &str, attributes: &str, format: Option<Format>) {
        self.markup.html += &format!("<{name}{attributes}>");
        self.closers.push(format!("</{name}>"));
        if let Some(format) = format.filter(|format| !self.markup.formats.contains(format)) {
            self.markup.formats.push(format);
        }
    }

    fn end_element(&mut self) {
        self.markup.html += &self.closers.pop().unwrap_or_default();
    }

    fn close(&mut self, tag: TagEnd) {
        if tag == TagEnd::CodeBlock {
            self.markup.html.truncate(self.markup.html.trim_end_matches('\n').len());
            self.end_element();
        }
        self.end_element();
        self.markup.text += match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link => "",
            TagEnd::TableCell => " ",
            _ => "\n",
        };
    }

    fn paragraph(&mut self, text: &str) {
        self.open(&Tag::Paragraph);
        self.text(text.trim_end());
        self.close(TagEnd::Paragraph);
    }

    fn text(&mut self, text: &str) {
        self.markup.html += &escape(text).replace('\n', "<br>");
        self.markup.text += text;
    }
}

/// A link that runs no script.
fn is_safe(address: &str) -> bool {
    match url::Url::parse(address) {
        Ok(url) => matches!(url.scheme(), "http" | "https" | "mailto" | "tel"),
        Err(fault) => fault == url::ParseError::RelativeUrlWithoutBase && !address.contains('@'),
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn html(source: &str) -> String {
        Markup::of(source, false).unwrap().html
    }

    #[test]
    fn a_typed_line_after_an_item_is_an_item() {
        let html = |source, typed| Markup::of(source, typed).unwrap().html;
        assert_eq!(html("- Tour\nTasting", true), "<ul><li>Tour</li><li>Tasting</li></ul>");
        assert_eq!(html("- Tour\n  Tasting", true), "<ul><li>Tour<br>Tasting</li></ul>");
        assert_eq!(html("- Tour\nTasting", false), "<ul><li>Tour<br>Tasting</li></ul>");
    }

    #[test]
    fn structure_becomes_elements_and_a_line_break_stays() {
        let markup = Markup::of("## Kit\n\n- Apron\n- **Gloves**\n\nAsk [us](/hut)\nfirst.", false).unwrap();
        let wanted = "<h2>Kit</h2><ul><li>Apron</li><li><strong>Gloves</strong></li></ul>\
                      <p>Ask <a href=\"/hut\">us</a><br>first.</p>";
        assert_eq!(markup.html, wanted);
        let lines: Vec<_> = markup.text.lines().filter(|line| !line.is_empty()).collect();
        assert_eq!(lines, ["Kit", "Apron", "Gloves", "Ask us", "first."]);
        assert_eq!(markup.formats, [Format::Heading, Format::List, Format::Bold, Format::Link]);
        assert_eq!(html("```\na < b\nc\n```"), "<pre><code>a &lt; b\nc</code></pre>");
        assert_eq!(html(r"2 \* 3"), "<p>2 * 3</p>");
    }

    #[test]
    fn ordinary_writing_is_not_markdown() {
        for text in [
            "Two lines\nof text",
            "2 * 3 * 4, snake_case_name and #7",
            "Thanks\n--\nSam",
            "    indented",
            "2024. A good year",
            "~5kg~ or so",
            r"C:\temp &amp; <b>more</b>",
            "Write to <ada@example.com>",
        ] {
            assert_eq!(Markup::of(text, false), None, "{text}");
        }
    }

    #[test]
    fn markup_images_and_scripts_stay_text() {
        assert_eq!(html("*a* <img src=x>"), "<p><em>a</em> &lt;img src=x&gt;</p>");
        assert_eq!(html("*a* ![b](https://far.example/c)"), "<p><em>a</em> ![b](https://far.example/c)</p>");
        assert_eq!(html("*a* [b](javascript:go())"), "<p><em>a</em> [b](javascript:go())</p>");
    }

    #[test]
    fn a_fragment_joins_its_line() {
        let markup = Markup::of(" on **Monday**", true).unwrap();
        assert_eq!((markup.html.as_str(), markup.text.as_str()), ("&nbsp;on <strong>Monday</strong>", " on Monday"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_source_makes_an_element_of_its_own(source in r#"(\*\*|- |# |> |```|\n|\[|\]\(|\)|!|"|<img |<script>|\||x| ){0,30}"#) {
            let html = Markup::of(&source, true).unwrap_or_default().html;
            prop_assert!(!html.contains("<img") && !html.contains("<script"), "{html}");
        }
    }
}
