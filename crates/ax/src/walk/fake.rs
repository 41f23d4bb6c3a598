//! A DOM for tests, parsed from HTML. It knows the default `display` of common tags, and inline styles.

use protocol::{Ref, page::Rect};
use scraper::{ElementRef, Html, Node};

use super::{Block, Host, Memory, Options, Probe, Walk};
use crate::{
    Attr, Child, Css, Element, Extent, Flag, Keyword, Role, Tag,
    line::{self, Line},
};

pub fn walk<'a>(root: Fake<'a>, onwards: bool, options: Options, host: &mut Notebook<'a>) -> Vec<Line> {
    let mut walk = Walk::new(&root, onwards, options, host);
    while !walk.advance(7, host) {}
    line::run_links(&walk.finish().0)
}

pub fn lines_of(html: &str) -> Vec<Line> {
    walk(Fake(Html::parse_document(html).root_element()), false, Options::default(), &mut Notebook::default())
}

#[derive(Clone, Copy, PartialEq)]
pub struct Fake<'a>(pub ElementRef<'a>);

impl<'a> Fake<'a> {
    fn all(&self) -> impl Iterator<Item = Self> + use<'a> {
        self.lineage().last().into_iter().flat_map(|root| root.0.descendent_elements()).map(Self)
    }

    fn declared(&self, property: Css) -> Option<&'a str> {
        let mut declarations = self.0.attr("style")?.split(';').filter_map(|it| it.split_once(':'));
        declarations.find(|(name, _)| name.trim() == property.as_str()).map(|(_, value)| value.trim())
    }

    fn display(&self) -> &'static str {
        use Tag::*;
        match self.tag() {
            _ if self.has(Attr::Hidden) => "none",
            _ if self.parent().is_some_and(|it| it.declared(Css::Display).is_some_and(|it| it.ends_with("flex"))) => {
                "block"
            }
            Button | Input | Select | Textarea => "inline-block",
            Other | A | B | Br | Code | Del | Em | I | Img | Label | Span | Strong | Svg | Use => "inline",
            _ => "block",
        }
    }
}

impl<'a> Element for Fake<'a> {
    type Children = std::vec::IntoIter<Child<Self>>;

    fn tag(&self) -> Tag {
        Tag::parse(self.0.value().name()).unwrap_or(Tag::Other)
    }

    fn children(&self) -> Self::Children {
        let children = self.0.children().filter_map(|node| match node.value() {
            Node::Text(text) => Some(Child::Text(text.to_string())),
            _ => ElementRef::wrap(node).map(|element| Child::Element(Self(element))),
        });
        children.collect::<Vec<_>>().into_iter()
    }

    fn parent(&self) -> Option<Self> {
        self.0.parent().and_then(ElementRef::wrap).map(Self)
    }

    fn attr(&self, attr: Attr) -> Option<String> {
        self.attr_named(attr.as_str())
    }

    fn attr_named(&self, name: &str) -> Option<String> {
        self.0.attr(name).map(String::from)
    }

    fn is(&self, flag: Flag) -> bool {
        match flag {
            Flag::Checked => self.0.attr("checked").is_some(),
            Flag::Selected => self.0.attr("selected").is_some(),
            Flag::Disabled => self.0.attr("disabled").is_some(),
            Flag::Marked => true,
            Flag::ShownOnHover => self.0.attr("data-hover").is_some(),
            Flag::Leaf => self.child_elements().next().is_none(),
            Flag::Password => self.input_type() == "password",
            Flag::Indeterminate | Flag::Invalid | Flag::Modal | Flag::FaintText | Flag::Framed => false,
        }
    }

    fn by_id(&self, id: &str) -> Option<Self> {
        self.all().find(|element| element.0.attr("id") == Some(id))
    }

    fn labels(&self) -> Vec<Self> {
        self.all().filter(|label| label.tag() == Tag::Label && label.control() == Some(*self)).collect()
    }

    fn control(&self) -> Option<Self> {
        match self.0.attr("for") {
            Some(id) => self.by_id(id),
            None => self.0.descendent_elements().map(Self).find(|element| element.tag().is_field()),
        }
    }

    fn value(&self) -> String {
        self.attr(Attr::Value).unwrap_or_else(|| self.0.text().collect())
    }

    fn css(&self, property: Css) -> Keyword {
        Keyword::parse(&self.css_text(property)).unwrap_or(Keyword::Other)
    }

    fn css_text(&self, property: Css) -> String {
        let inherits = matches!(property, Css::Cursor | Css::Visibility | Css::WhiteSpace);
        let declared = self.lineage().take(if inherits { usize::MAX } else { 1 }).find_map(|it| it.declared(property));
        let initial = match property {
            Css::Display => self.display(),
            Css::FlexDirection => "row",
            Css::ListStyleType => "decimal",
            Css::Overflow | Css::Visibility => "visible",
            Css::Position => "static",
            Css::BackgroundImage | Css::TextSecurity => "none",
            _ => "normal",
        };
        declared.unwrap_or(initial).into()
    }

    fn generated(&self, _after: bool) -> Option<String> {
        None
    }

    fn rect(&self) -> Rect {
        let is_icon = matches!(self.tag(), Tag::I | Tag::Svg);
        Rect { width: if is_icon { 20.0 } else { 100.0 }, height: 20.0, ..Rect::default() }
    }

    fn viewport(&self) -> Rect {
        Rect { width: 1000.0, height: 800.0, ..Rect::default() }
    }

    fn extent(&self, _vertical: bool) -> Extent {
        Extent::default()
    }
}

#[derive(Default)]
pub struct Notebook<'a> {
    pub refs: Vec<Fake<'a>>,
    pub blocks: Vec<(Fake<'a>, Block)>,
    /// How many times a ref was asked for.
    pub asked: usize,
}

impl<'a> Host<Fake<'a>> for Notebook<'a> {
    fn ref_for(&mut self, element: &Fake<'a>, _: Role, _: &str) -> Ref {
        self.asked += 1;
        if !self.refs.contains(element) {
            self.refs.push(*element);
        }
        Ref(self.refs.iter().take_while(|it| *it != element).count() as u32 + 1)
    }

    fn recall(&mut self, element: &Fake<'a>) -> Memory {
        let found = self.blocks.iter().find(|(it, _)| it == element);
        found.map_or(Memory::Nothing, |(_, block)| Memory::Unchanged(block.clone()))
    }

    fn remember(&mut self, element: &Fake<'a>, block: Block) {
        self.blocks.push((*element, block));
    }

    fn forget(&mut self, element: &Fake<'a>) {
        self.blocks.retain(|(it, _)| it != element);
    }

    fn watch(&mut self, _: &Fake<'a>, _: Probe) {}

    fn is_restless(&mut self, _: &Fake<'a>) -> bool {
        false
    }
}
