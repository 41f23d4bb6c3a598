//! The tags, attributes and CSS values that matter, as numbers. Copying a string out of the browser costs more than
//! the DOM call that yields it, so a host turns each string into one of these without copying it.

/// Declares an enum whose variants each have a spelling.
macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($variant),* }

        impl $name {
            /// Every variant, in the order of their numbers.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            pub const fn as_str(self) -> &'static str {
                const SPELLINGS: &[&str] = &[$($text),*];
                SPELLINGS[self as usize]
            }

            pub fn parse(text: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|word| word.as_str().eq_ignore_ascii_case(text))
            }
        }
    };
}
pub(crate) use vocabulary;

vocabulary! {
    /// An element's local name. `Other` is a custom element or one that needs no rule.
    Tag {
        Other = "", Text = "#text", Cdata = "#cdata-section",
        Comment = "#comment", Base = "base", Datalist = "datalist", Defs = "defs", Desc = "desc", Head = "head",
        Link = "link", Meta = "meta", Noscript = "noscript", Own = "tabwright-ui", Script = "script",
        Source = "source", Style = "style", Symbol = "symbol", Template = "template", Title = "title", Wbr = "wbr",
        A = "a", Abbr = "abbr", Address = "address", Area = "area", Article = "article", Aside = "aside",
        Audio = "audio", B = "b", Blockquote = "blockquote", Body = "body", Br = "br", Button = "button",
        Canvas = "canvas", Caption = "caption", Cite = "cite", Code = "code", Dd = "dd", Del = "del",
        Details = "details", Dfn = "dfn", Dialog = "dialog", Div = "div", Dl = "dl", Dt = "dt", Em = "em",
        Fieldset = "fieldset", Figcaption = "figcaption", Figure = "figure", Footer = "footer", Form = "form",
        Frame = "frame", G = "g", H1 = "h1", H2 = "h2", H3 = "h3", H4 = "h4", H5 = "h5", H6 = "h6",
        Header = "header", Hgroup = "hgroup", Hr = "hr", Html = "html", I = "i", Iframe = "iframe", Img = "img",
        Input = "input", Ins = "ins", Label = "label", Legend = "legend", Li = "li", Main = "main", Mark = "mark",
        Math = "math", Menu = "menu", Meter = "meter", Nav = "nav", Ol = "ol", Optgroup = "optgroup",
        Option = "option", Output = "output", P = "p", Path = "path", Pre = "pre", Progress = "progress", S = "s",
        Search = "search", Section = "section", Select = "select", Slot = "slot", Small = "small", Span = "span",
        Strike = "strike", Strong = "strong", Sub = "sub", Summary = "summary", Sup = "sup", Svg = "svg",
        Table = "table", Tbody = "tbody", Td = "td", Textarea = "textarea", Tfoot = "tfoot", Th = "th",
        Thead = "thead", Time = "time", Tr = "tr", Ul = "ul", Use = "use", Video = "video",
    }
}

impl Tag {
    /// Holds nothing for a reader, whatever its style. Tabwright's own elements are among these.
    pub fn is_metadata(self) -> bool {
        (Self::Comment..=Self::Wbr).contains(&self)
    }

    /// <https://dom.spec.whatwg.org/#valid-shadow-host-name>
    pub fn may_host_shadow(self) -> bool {
        use Tag::*;
        matches!(
            self,
            Other | Article | Aside | Blockquote | Body | Div | Footer | Header | Main | Nav | P | Section | Span
        ) || (H1..=H6).contains(&self)
    }

    pub fn is_field(self) -> bool {
        matches!(self, Self::Input | Self::Select | Self::Textarea)
    }
}

vocabulary! {
    /// An attribute. Those before `Alt` are [marks](Attr::is_mark).
    Attr {
        Role = "role", AriaLabel = "aria-label", AriaLabelledby = "aria-labelledby", AriaHidden = "aria-hidden",
        AriaChecked = "aria-checked", AriaCurrent = "aria-current", AriaDisabled = "aria-disabled",
        AriaExpanded = "aria-expanded", AriaInvalid = "aria-invalid", AriaPressed = "aria-pressed",
        AriaReadonly = "aria-readonly", AriaRequired = "aria-required", AriaSelected = "aria-selected",
        AriaDropeffect = "aria-dropeffect", Contenteditable = "contenteditable", Draggable = "draggable",
        Hidden = "hidden", Inert = "inert", Onclick = "onclick", Ondragover = "ondragover", Ondrop = "ondrop",
        Onmousedown = "onmousedown", Tabindex = "tabindex",
        Alt = "alt", AriaLevel = "aria-level", AriaModal = "aria-modal", AriaPlaceholder = "aria-placeholder",
        AriaRowcount = "aria-rowcount", AriaRowindex = "aria-rowindex",
        AriaValuemax = "aria-valuemax", AriaValuemin = "aria-valuemin",
        AriaValuenow = "aria-valuenow", AriaValuetext = "aria-valuetext", Autocomplete = "autocomplete",
        Class = "class", Colspan = "colspan", Href = "href", Id = "id", Label = "label", List = "list", Max = "max",
        Min = "min", Multiple = "multiple", Name = "name", Open = "open", Placeholder = "placeholder",
        Readonly = "readonly", Required = "required", Scope = "scope", Size = "size", Src = "src", Start = "start",
        Title = "title", Type = "type", Value = "value",
    }
}

impl Attr {
    /// Marks can matter on any element, yet few elements have one. A host tests for all of them at once, with
    /// [`marks_selector`], rather than for each in turn.
    pub fn is_mark(self) -> bool {
        self < Self::Alt
    }
}

/// Matches the elements that have a [mark](Attr::is_mark), or a class or id that may speak of dragging
/// or of a state.
pub fn marks_selector() -> String {
    let mut selector = String::from("[class*=drop i],[id*=drop i],[class*=drag i],[class*=sortable],");
    selector.push_str(crate::class::SELECTOR);
    for mark in Attr::ALL.iter().filter(|attr| attr.is_mark()) {
        selector.extend([",[", mark.as_str(), "]"]);
    }
    selector
}

vocabulary! {
    /// A CSS property.
    Css {
        BackgroundColor = "background-color", BackgroundImage = "background-image", Clip = "clip", Color = "color",
        Content = "content", ContentVisibility = "content-visibility", Cursor = "cursor", Display = "display",
        FlexDirection = "flex-direction", FontWeight = "font-weight",
        FontSize = "font-size", Left = "left", ListStyleType = "list-style-type", Opacity = "opacity",
        Overflow = "overflow", OverflowX = "overflow-x", OverflowY = "overflow-y", Position = "position",
        TextSecurity = "-webkit-text-security", Top = "top", Visibility = "visibility", WhiteSpace = "white-space",
    }
}

vocabulary! {
    /// A computed CSS value. `Other` is any value that needs no rule.
    Keyword {
        Other = "?", Unknown = "", Absolute = "absolute", Auto = "auto", BreakSpaces = "break-spaces",
        Bold = "700", SemiBold = "600", Flex = "flex", Row = "row",
        Collapse = "collapse", Contents = "contents", Decimal = "decimal", Fixed = "fixed", Grab = "grab",
        Hidden = "hidden", Inline = "inline", InlineBlock = "inline-block", InlineFlex = "inline-flex",
        InlineGrid = "inline-grid", Math = "math", Move = "move", None = "none", Normal = "normal",
        OnePixel = "1px", Pointer = "pointer", Pre = "pre", PreLine = "pre-line", PreWrap = "pre-wrap",
        Ruby = "ruby", RubyText = "ruby-text", Scroll = "scroll", Static = "static", Sticky = "sticky",
        Transparent = "rgba(0, 0, 0, 0)", Visible = "visible", Zero = "0", ZeroPixels = "0px",
    }
}
