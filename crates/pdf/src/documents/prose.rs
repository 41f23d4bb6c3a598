//! Word, PowerPoint and OpenDocument text. All three are paragraphs and tables in XML, under similar names.

use roxmltree::{Document, Node};

use super::{Package, Unreadable, table};

/// What a reader does not see: deleted text, a second copy for old programs, the properties of a paragraph.
const UNSEEN: [&str; 7] =
    ["del", "moveFrom", "Fallback", "pPr", "tracked-changes", "note-citation", "automatic-styles"];
/// No table is wider, whatever its cells claim to span.
const MAX_SPAN: usize = 256;

pub fn word(package: &mut Package) -> Result<String, Unreadable> {
    package.check()?;
    let mut sections = vec![part(package, "word/document.xml")?];
    let names = package.names();
    let extras = [
        ("header", "Header"),
        ("footer", "Footer"),
        ("footnotes", "Footnotes"),
        ("endnotes", "Endnotes"),
        ("comments", "Comments"),
    ];
    for (stem, title) in extras {
        let is_one = |name: &&String| {
            name.strip_suffix(".xml")
                .is_some_and(|name| name.trim_end_matches(char::is_numeric) == format!("word/{stem}"))
        };
        for name in names.iter().filter(is_one) {
            let text = part(package, name)?;
            let section = format!("[{title}]\n{text}");
            if !text.is_empty() && !sections.contains(&section) {
                sections.push(section);
            }
        }
    }
    Ok(sections.join("\n\n"))
}

pub fn slides(package: &mut Package) -> Result<String, Unreadable> {
    package.check()?;
    let (deck, links) = (package.text("ppt/presentation.xml")?, package.text("ppt/_rels/presentation.xml.rels")?);
    let (deck, links) = (parse(&deck)?, parse(&links)?);
    let mut sections = Vec::new();
    for (place, slide) in deck.descendants().filter(|node| name(*node) == "sldId").enumerate() {
        // Of its two ids, the one in a namespace names the link. A section of the deck lists slides without it.
        let Some(id) = slide.attributes().find(|id| id.name() == "id" && id.namespace().is_some()) else { continue };
        let file = linked(&links, |link| link.attribute("Id") == Some(id.value())).ok_or(Unreadable::Damaged)?;
        sections.push(format!("--- slide {} ---\n{}", place + 1, part(package, &format!("ppt/slides/{file}"))?));
        let Ok(own_links) = package.text(&format!("ppt/slides/_rels/{file}.rels")) else { continue };
        let is_notes = |link: Node| link.attribute("Type").is_some_and(|kind| kind.ends_with("/notesSlide"));
        if let Some(file) = linked(&parse(&own_links)?, is_notes) {
            let notes = part(package, &format!("ppt/notesSlides/{file}"))?;
            sections.extend((!notes.is_empty()).then(|| format!("[Speaker notes]\n{notes}")));
        }
    }
    Ok(sections.join("\n\n"))
}

pub fn open_document(package: &mut Package) -> Result<String, Unreadable> {
    package.check()?;
    part(package, "content.xml")
}

/// The name of the file that the first `wanted` link leads to.
fn linked(links: &Document, wanted: impl Fn(Node) -> bool) -> Option<String> {
    let target = links.descendants().find(|link| wanted(*link))?.attribute("Target")?;
    target.rsplit('/').next().map(String::from)
}

fn parse(xml: &str) -> Result<Document<'_>, Unreadable> {
    Document::parse(xml).map_err(|_| Unreadable::Damaged)
}

fn part(package: &mut Package, part: &str) -> Result<String, Unreadable> {
    Ok(blocks(parse(&package.text(part)?)?.root()).join("\n\n"))
}

fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn child<'a, 'x>(node: Node<'a, 'x>, wanted: &str) -> Option<Node<'a, 'x>> {
    node.children().find(|child| name(*child) == wanted)
}

/// In any namespace.
fn attribute<'a>(node: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == wanted).map(|attribute| attribute.value())
}

/// One of Word's properties, such as the `gridSpan` among a cell's `tcPr`.
fn property<'a>(node: Node<'a, '_>, group: &str, wanted: &str) -> Option<&'a str> {
    child(child(node, group)?, wanted).map(|found| attribute(found, "val").unwrap_or_default())
}

fn count(text: Option<&str>) -> usize {
    text.and_then(|text| text.parse().ok()).unwrap_or(1).clamp(1, MAX_SPAN)
}

fn blocks(parent: Node) -> Vec<String> {
    let (mut found, mut slides) = (Vec::new(), 0);
    for node in parent.children().filter(|node| !UNSEEN.contains(&name(*node))) {
        match name(node) {
            "p" | "h" => found.extend(paragraph(node)),
            "tbl" | "table" => found.push(table(&rows(node)).trim_end().into()),
            "page" => {
                slides += 1;
                found.push(format!("--- slide {slides} ---"));
                found.extend(blocks(node));
            }
            _ => found.extend(blocks(node)),
        }
    }
    found
}

fn paragraph(node: Node) -> Option<String> {
    let mut text = String::new();
    words(node, &mut text);
    let style = property(node, "pPr", "pStyle").unwrap_or_default();
    let level = match style.strip_prefix("Heading") {
        Some(level) => count(Some(level)),
        None if name(node) == "h" || style == "Title" => count(attribute(node, "outline-level")),
        None => 0,
    };
    let is_item = style.starts_with("ListB")
        || style.starts_with("ListN")
        || property(node, "pPr", "numPr").is_some()
        || node.parent().is_some_and(|parent| name(parent) == "list-item");
    match text.trim() {
        "" => None,
        text if level > 0 => Some(format!("{} {text}", "#".repeat(level.min(6)))),
        text if is_item => Some(format!("- {text}")),
        text => Some(text.into()),
    }
}

fn words(parent: Node, text: &mut String) {
    // Office keeps text in `t` alone, and has other things, such as a field's code, in other elements.
    let holds_text = name(parent) == "t" || parent.tag_name().namespace().is_some_and(|space| space.contains(":text:"));
    for node in parent.children() {
        let is_hidden = property(node, "rPr", "vanish").is_some_and(|value| !matches!(value, "0" | "false"));
        match name(node) {
            _ if node.is_text() => text.push_str(node.text().filter(|_| holds_text).unwrap_or_default()),
            unseen if is_hidden || UNSEEN.contains(&unseen) => {}
            "fld" if attribute(node, "type") == Some("slidenum") => {}
            "tab" => text.push('\t'),
            "br" | "cr" | "line-break" => text.push('\n'),
            "noBreakHyphen" => text.push('-'),
            "s" => text.push_str(&" ".repeat(count(attribute(node, "c")))),
            // A text box, a note or a comment that is anchored here.
            "p" | "h" => text.extend(paragraph(node).map(|inner| format!(" [{inner}] "))),
            _ => words(node, text),
        }
    }
}

fn rows(parent: Node) -> Vec<Vec<String>> {
    let row_or_group = |node: Node| match name(node) {
        "tr" | "table-row" if child(node, "trPr").and_then(|properties| child(properties, "del")).is_some() => {
            Vec::new()
        }
        "tr" | "table-row" => {
            let skipped = property(node, "trPr", "gridBefore").and_then(|count| count.parse().ok()).unwrap_or(0_usize);
            vec![[vec![String::new(); skipped.min(MAX_SPAN)], cells(node)].concat()]
        }
        _ => rows(node),
    };
    parent.children().flat_map(row_or_group).collect()
}

/// A cell that spans columns is followed by empty ones, so that the rest stay under their headings.
fn cells(parent: Node) -> Vec<String> {
    let mut found = Vec::new();
    for node in parent.children() {
        if matches!(name(node), "tc" | "table-cell" | "covered-table-cell") {
            found.extend(vec![blocks(node).join("\n"); count(attribute(node, "number-columns-repeated"))]);
            found.extend(vec![String::new(); count(property(node, "tcPr", "gridSpan")) - 1]);
        } else {
            found.extend(cells(node));
        }
    }
    found
}
