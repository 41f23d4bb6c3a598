//! Clicking, typing, pressing keys and scrolling. Each tool only says how its target is picked.

use gate::{Cx, Declaration, Effect, Output, Role, Spec, TargetArg, Tool, declare};
use page::act::{self, Button, Direction, Pick, TextMatch};
use protocol::{Result, Tier, bail, page::edit::Selection};
use runtime::notes::Family;
use schemars::JsonSchema;
use serde::Deserialize;

pub fn tools() -> Vec<Declaration> {
    vec![
        declare::<ClickAx>(),
        declare::<SetField>(),
        declare::<TypeAx>(),
        declare::<PressKeys>(),
        declare::<Scroll>(),
        declare::<Click>(),
        declare::<TypeText>(),
        declare::<SelectText>(),
        declare::<Hover>(),
        declare::<DragDrop>(),
        declare::<IframeClick>(),
        declare::<IframeType>(),
    ]
}

const SYNTHETIC: &str = "Input is synthetic.";

/// The keys that are held during a click. Callers write them joined, or as a list.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Held {
    Joined(String),
    Listed(Vec<String>),
}

pub(super) fn held(keys: Option<Held>) -> Result<act::Modifiers> {
    match keys {
        None => Ok(act::Modifiers::NONE),
        Some(Held::Joined(names)) => act::Modifiers::parse(&names),
        Some(Held::Listed(names)) => act::Modifiers::parse(&names.join("+")),
    }
}

/// A ref, or else a point.
pub(super) fn ref_or_point(id: Option<TargetArg>, x: Option<f64>, y: Option<f64>) -> Result<Option<Pick>> {
    match (id, x, y) {
        (Some(id), ..) => Ok(Some(Pick::from(id))),
        (None, Some(x), Some(y)) => Ok(Some(Pick::Point { x, y })),
        (None, None, None) => Ok(None),
        _ => bail!(InvalidArgument, "A point needs both x and y."),
    }
}

pub(super) fn required(pick: Option<Pick>) -> Result<Pick> {
    pick.ok_or_else(|| protocol::error!(InvalidArgument, "No target was named. Give a ref, or x and y."))
}

#[derive(Deserialize, JsonSchema)]
struct ClickAx {
    ref_id: TargetArg,
}

impl Tool for ClickAx {
    const SPEC: Spec = Spec::new("click_ax", Effect::Write, "Click an element by ref. Returns what changed.")
        .in_firefox(SYNTHETIC)
        .role(Role::Clicks);

    fn target(&self) -> Option<&TargetArg> {
        Some(&self.ref_id)
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::click(cx, &Pick::from(self.ref_id), Button::Left, 1, act::Modifiers::NONE).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct SetField {
    ref_id: TargetArg,
    text: String,
    /// false appends
    clear: Option<bool>,
    /// Change only this passage
    replace: Option<String>,
    #[serde(default)]
    submit: bool,
}

impl Tool for SetField {
    const SPEC: Spec = Spec::new(
        "set_field",
        Effect::Write,
        "Set any control and verify it: text, editor, select (option text), checkbox (true/false), date (ISO), slider.",
    )
    .in_firefox(SYNTHETIC)
    .main(
        "Set any control and verify it: text, a rich editor (Markdown, in which its real formatting is shown too), a select (the option's text), \
             a checkbox (true/false), a date (ISO). submit then sends its form.",
        &[("target", "ref_id"), ("value", "text"), ("replace", "replace"), ("submit", "submit")],
    );

    fn target(&self) -> Option<&TargetArg> {
        Some(&self.ref_id)
    }

    fn is_repeatable(&self) -> bool {
        !self.submit && self.clear != Some(false) && self.replace.is_none()
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let field = Pick::field(self.ref_id);
        match self.replace.filter(|passage| !passage.is_empty()) {
            Some(passage) => replace(cx, &field, &passage, &self.text, self.submit).await,
            None => act::set_field(cx, &field, &self.text, self.clear.unwrap_or(true), self.submit).await,
        }
    }
}

pub(super) async fn replace(cx: &Cx, field: &Pick, passage: &str, value: &str, submit: bool) -> Result<Output> {
    if submit {
        bail!(
            InvalidArgument,
            "A passage cannot be replaced and submitted in one call. Leave submit out, and click the button next."
        );
    }
    act::replace_text(cx, field, passage, value).await
}

#[derive(Deserialize, JsonSchema)]
struct SelectText {
    target: TargetArg,
    /// It must occur once
    text: String,
    /// before and after put the caret there
    #[serde(default)]
    #[schemars(with = "Option<String>", extend("enum" = ["whole", "before", "after"], "default" = null))]
    place: Selection,
}

impl Tool for SelectText {
    const SPEC: Spec =
        Spec::new("select_text", Effect::Write, "Select a passage of a field or an editor by its words.")
            .tier(Tier::Full)
            .family(Family::Forms);

    fn target(&self) -> Option<&TargetArg> {
        Some(&self.target)
    }

    fn is_repeatable(&self) -> bool {
        true
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::select_text(cx, &Pick::from(self.target), &self.text, self.place).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct TypeAx {
    ref_id: TargetArg,
    text: String,
    #[serde(default)]
    clear: bool,
}

impl Tool for TypeAx {
    const SPEC: Spec = Spec::new("type_ax", Effect::Write, "Type at the end of a field.").in_firefox(SYNTHETIC);

    fn target(&self) -> Option<&TargetArg> {
        Some(&self.ref_id)
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::type_text(cx, &Pick::field(self.ref_id), &self.text, self.clear).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct PressKeys {
    key: String,
    #[schemars(range(min = 1, max = 100))]
    repeat: Option<u32>,
}

impl Tool for PressKeys {
    const SPEC: Spec =
        Spec::new("press_keys", Effect::Write, "Press keys or chords, e.g. Enter, Control+a, \"Tab Tab\".")
            .in_firefox("Keys are synthetic, and Tab stays within its frame.")
            .main("", &[("key", "key")]);

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::press(cx, &self.key, self.repeat.unwrap_or(1)).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct Scroll {
    #[serde(default)]
    #[schemars(with = "Option<String>", extend("enum" = ["down", "up", "left", "right", "top", "bottom"], "default" = null))]
    direction: Direction,
    /// px
    amount: Option<f64>,
    ref_id: Option<TargetArg>,
    x: Option<f64>,
    y: Option<f64>,
    #[serde(default, rename = "alsoWindow")]
    also_window: bool,
}

impl Tool for Scroll {
    const SPEC: Spec =
        Spec::new("scroll", Effect::Read, "Scroll the page, or the pane at a ref or point. Returns what is in view.")
            .ask()
            .role(Role::Scrolls)
            .main(
                "Scroll the page or a pane, to load more. Targets need no scrolling.",
                &[("direction", "direction"), ("target", "ref_id")],
            );

    fn target(&self) -> Option<&TargetArg> {
        self.ref_id.as_ref()
    }

    fn needs_same_page(&self) -> bool {
        self.x.is_some() || self.target().is_some_and(TargetArg::is_ref)
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let pick = ref_or_point(self.ref_id, self.x, self.y)?;
        act::scroll_panes(cx, pick.as_ref(), self.direction, self.amount, self.also_window).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct Click {
    text: Option<String>,
    #[serde(rename = "textMatch")]
    #[schemars(with = "Option<String>", extend("enum" = ["exact", "prefix", "contains"]))]
    text_match: Option<TextMatch>,
    selector: Option<String>,
    index: Option<u32>,
    ref_id: Option<TargetArg>,
    x: Option<f64>,
    y: Option<f64>,
    #[schemars(with = "Option<String>", extend("enum" = ["left", "right", "middle"]))]
    button: Option<Button>,
    #[schemars(range(min = 1, max = 3))]
    count: Option<u8>,
    /// Such as Control or Shift
    #[schemars(with = "Option<String>")]
    modifiers: Option<Held>,
    /// true if it deletes, pays, sends or publishes
    #[serde(default)]
    grave: bool,
}

impl Tool for Click {
    const SPEC: Spec = Spec::new(
        "click",
        Effect::Write,
        "Click by one of: text, selector, index, ref_id, screenshot x y. count 2 double-clicks.",
    )
    .in_firefox(SYNTHETIC)
    .role(Role::Clicks)
    .main(
        "Click a target, or x y of a screenshot.",
        &[
            ("target", "ref_id"),
            ("button", "button"),
            ("count", "count"),
            ("modifiers", "modifiers"),
            ("x", "x"),
            ("y", "y"),
            ("grave", "grave"),
        ],
    );

    fn target(&self) -> Option<&TargetArg> {
        self.ref_id.as_ref()
    }

    fn needs_same_page(&self) -> bool {
        self.x.is_some() || self.index.is_some() || self.target().is_some_and(TargetArg::is_ref)
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        if self.grave {
            cx.expect_grave();
        }
        let given = |text: &String| !text.is_empty();
        let picks = [
            self.text.filter(given).map(|text| Pick::Text { text, matching: self.text_match }),
            self.selector.filter(given).map(|css| Pick::Selector { css, frame: None }),
            self.index.map(Pick::Index),
            ref_or_point(self.ref_id, self.x, self.y)?,
        ];
        let picks: Vec<Pick> = picks.into_iter().flatten().collect();
        let Some(pick) = act::agreed(cx, &picks).await? else {
            bail!(InvalidArgument, "Name the target in exactly one way: text, selector, index, ref_id, or x and y.")
        };
        act::click(cx, pick, self.button.unwrap_or_default(), self.count.unwrap_or(1), held(self.modifiers)?).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct TypeText {
    text: String,
    selector: Option<String>,
    #[serde(default)]
    clear: bool,
}

impl Tool for TypeText {
    const SPEC: Spec = Spec::new("type_text", Effect::Write, "Type into the focused field, or a selector's.")
        .in_firefox(SYNTHETIC)
        .main("Type at the caret.", &[("text", "text")]);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let pick = self
            .selector
            .filter(|css| !css.is_empty())
            .map_or(Pick::Focused, |css| Pick::Selector { css, frame: None });
        act::type_text(cx, &pick, &self.text, self.clear).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct Hover {
    ref_id: Option<TargetArg>,
    x: Option<f64>,
    y: Option<f64>,
}

impl Tool for Hover {
    const SPEC: Spec = Spec::new("hover", Effect::Write, "Move the pointer over a ref or point.")
        .tier(Tier::Full)
        .in_firefox(SYNTHETIC)
        .family(Family::Pointer);

    fn target(&self) -> Option<&TargetArg> {
        self.ref_id.as_ref()
    }

    fn needs_same_page(&self) -> bool {
        self.x.is_some() || self.target().is_some_and(TargetArg::is_ref)
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::hover(cx, &required(ref_or_point(self.ref_id, self.x, self.y)?)?).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DragDrop {
    from_ref_id: Option<TargetArg>,
    to_ref_id: Option<TargetArg>,
    from_x: Option<f64>,
    from_y: Option<f64>,
    to_x: Option<f64>,
    to_y: Option<f64>,
    #[schemars(range(min = 1, max = 100))]
    steps: Option<u32>,
}

impl Tool for DragDrop {
    const SPEC: Spec = Spec::new("drag_drop", Effect::Write, "Drag from a ref or point to another.")
        .tier(Tier::Full)
        .in_firefox("Input is synthetic, and both ends must be in one frame.")
        .main("Drag one target onto another.", &[("from", "fromRefId"), ("to", "toRefId")]);

    fn target(&self) -> Option<&TargetArg> {
        self.from_ref_id.as_ref()
    }

    fn needs_same_page(&self) -> bool {
        self.from_x.is_some()
            || self.to_x.is_some()
            || self.to_ref_id.as_ref().is_some_and(TargetArg::is_ref)
            || self.target().is_some_and(TargetArg::is_ref)
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let from = required(ref_or_point(self.from_ref_id, self.from_x, self.from_y)?)?;
        let to = required(ref_or_point(self.to_ref_id, self.to_x, self.to_y)?)?;
        act::drag(cx, &from, &to, self.steps.unwrap_or(10)).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct IframeClick {
    selector: String,
    #[serde(default)]
    url_filter: String,
}

impl Tool for IframeClick {
    const SPEC: Spec =
        Spec::new("iframe_click", Effect::Write, "Click a selector in the frame whose host is urlFilter.")
            .tier(Tier::Mid)
            .in_firefox(SYNTHETIC)
            .family(Family::Frames);

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::click(
            cx,
            &Pick::Selector { css: self.selector, frame: Some(self.url_filter) },
            Button::Left,
            1,
            act::Modifiers::NONE,
        )
        .await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct IframeType {
    selector: String,
    text: String,
    #[serde(default)]
    url_filter: String,
    #[serde(default)]
    clear: bool,
}

impl Tool for IframeType {
    const SPEC: Spec =
        Spec::new("iframe_type", Effect::Write, "Type into a selector in the frame whose host is urlFilter.")
            .tier(Tier::Mid)
            .in_firefox(SYNTHETIC)
            .family(Family::Frames);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let pick = Pick::Selector { css: self.selector, frame: Some(self.url_filter) };
        act::type_text(cx, &pick, &self.text, self.clear).await
    }
}
