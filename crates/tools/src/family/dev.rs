//! The tools that Dev mode adds.

use std::collections::BTreeMap;

use gate::{Cx, Declaration, Effect, Output, Spec, TargetArg, Tool, declare};
use page::act::{self, Located, Pick};
use protocol::{
    Result,
    page::dev::{Change, Highlight, InspectStyles, facet},
    text::clip,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::files::element;
use crate::dev::{self, ConsoleQuery, NetworkQuery};

pub fn tools() -> Vec<Declaration> {
    vec![
        declare::<ConsoleQuery>(),
        declare::<NetworkQuery>(),
        declare::<InspectElementStyles>(),
        declare::<InspectEventListeners>(),
        declare::<HighlightElement>(),
        declare::<InjectCss>(),
        declare::<RemoveInjectedCss>(),
        declare::<PatchElement>(),
        declare::<RevertPatch>(),
        declare::<ExecuteJs>(),
    ]
}

impl Tool for ConsoleQuery {
    const SPEC: Spec = Spec::new("read_console", Effect::Read, "Console messages and uncaught errors, newest last.")
        .dev()
        .in_firefox("Has only the top frame's messages since Dev began, and none of the browser's own.");

    async fn run(self, cx: &Cx) -> Result<Output> {
        self.answer(cx).await
    }
}

impl Tool for NetworkQuery {
    const SPEC: Spec =
        Spec::new("inspect_network_requests", Effect::Read, "The tab's finished requests, secrets masked.").dev();

    async fn run(self, cx: &Cx) -> Result<Output> {
        self.answer(cx).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct InspectElementStyles {
    #[serde(rename = "ref_id")]
    ref_id: Option<TargetArg>,
    selector: Option<String>,
    x: Option<f64>,
    y: Option<f64>,
    include_ancestors: Option<bool>,
    include_matched_rules: Option<bool>,
    max_ancestors: Option<u32>,
}

impl Tool for InspectElementStyles {
    const SPEC: Spec = Spec::new(
        "inspect_element_styles",
        Effect::Read,
        "An element's box, computed styles, CSS rules and ancestors.",
    )
    .dev();

    fn target(&self) -> Option<&TargetArg> {
        self.ref_id.as_ref()
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let pick = match (self.x, self.y, &self.ref_id) {
            (Some(x), Some(y), None) => Pick::Point { x, y },
            _ => element(self.ref_id, self.selector.or(Some("body".into())))?,
        };
        let Located { frame, target, .. } = act::locate(cx, &pick).await?;
        let ancestors = if self.include_ancestors == Some(false) { 0 } else { self.max_ancestors.unwrap_or(5).min(8) };
        let call = InspectStyles { target, rules: self.include_matched_rules != Some(false), ancestors };
        Ok(Output::text(cx.page(&frame, &call).await?))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct InspectEventListeners {
    #[serde(rename = "ref_id")]
    ref_id: Option<TargetArg>,
    selector: Option<String>,
    include_ancestors: Option<bool>,
    #[serde(default)]
    event_types: Vec<String>,
}

impl Tool for InspectEventListeners {
    const SPEC: Spec = Spec::new("inspect_event_listeners", Effect::Write, "Listeners on an element and above it.")
        .dev()
        .chrome_only();

    fn target(&self) -> Option<&TargetArg> {
        self.ref_id.as_ref()
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let located = act::locate(cx, &element(self.ref_id, self.selector)?).await?;
        dev::listeners(cx, located, self.include_ancestors != Some(false), &self.event_types).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct HighlightElement {
    ref_id: Option<TargetArg>,
    selector: Option<String>,
    #[serde(default)]
    label: String,
    color: Option<String>,
    #[serde(rename = "durationMs")]
    duration_ms: Option<u32>,
}

impl Tool for HighlightElement {
    const SPEC: Spec = Spec::new("highlight_element", Effect::Write, "Outline an element for the user.").dev();

    fn target(&self) -> Option<&TargetArg> {
        self.ref_id.as_ref()
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let Located { frame, target, .. } = act::locate(cx, &element(self.ref_id, self.selector)?).await?;
        let (label, color) = (clip(&self.label, 80).into_owned(), self.color.unwrap_or(dev::HIGHLIGHT_COLOR.into()));
        cx.allow_markup(&frame, &label).await?;
        let ms = self.duration_ms.unwrap_or(2_500).clamp(100, 15_000);
        let subject = cx.page(&frame, &Highlight { target, label, color, ms, scroll: true }).await?;
        Ok(Output::text(format!("Outlined {subject} for {ms} ms.")).about(subject))
    }
}

#[derive(Deserialize, JsonSchema)]
struct InjectCss {
    css: String,
}

impl Tool for InjectCss {
    const SPEC: Spec = Spec::new("inject_css", Effect::Write, "Add CSS to the page. Returns a patchId.").dev();

    async fn run(self, cx: &Cx) -> Result<Output> {
        dev::add_css(cx, self.css).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RemoveInjectedCss {
    patch_id: String,
}

impl Tool for RemoveInjectedCss {
    const SPEC: Spec = Spec::new("remove_injected_css", Effect::Write, "Undo inject_css.").dev();

    async fn run(self, cx: &Cx) -> Result<Output> {
        dev::revert(cx, &self.patch_id).await
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct PatchElement {
    #[serde(rename = "ref_id")]
    ref_id: Option<TargetArg>,
    selector: Option<String>,
    styles: BTreeMap<String, Value>,
    remove_styles: Vec<String>,
    add_classes: Vec<String>,
    remove_classes: Vec<String>,
    attributes: BTreeMap<String, Value>,
    remove_attributes: Vec<String>,
}

impl PatchElement {
    fn changes(&self) -> Vec<Change> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let style = |name: &String| format!("{}{}", facet::STYLE, css_name(name));
        let class = |name: &String| format!("{}{name}", facet::CLASS);
        let attribute = |name: &String| format!("{}{name}", facet::ATTRIBUTE);
        let removed = self.remove_styles.iter().map(style).chain(self.remove_classes.iter().map(class));
        (self.attributes.iter().map(|(name, value)| (attribute(name), (!value.is_null()).then(|| text(value)))))
            .chain(self.styles.iter().map(|(name, value)| (style(name), (!value.is_null()).then(|| text(value)))))
            .chain(self.add_classes.iter().map(|name| (class(name), Some(String::new()))))
            .chain(removed.chain(self.remove_attributes.iter().map(attribute)).map(|name| (name, None)))
            .collect()
    }
}

/// `backgroundColor` as `background-color`. A custom property keeps its case.
fn css_name(name: &str) -> String {
    let spell = |c: char| if c.is_ascii_uppercase() { format!("-{}", c.to_ascii_lowercase()) } else { c.into() };
    if name.starts_with("--") { name.into() } else { name.chars().map(spell).collect() }
}

impl Tool for PatchElement {
    const SPEC: Spec = Spec::new(
        "patch_element",
        Effect::Write,
        "Change an element's styles, classes or attributes. Returns a patchId.",
    )
    .dev();

    fn target(&self) -> Option<&TargetArg> {
        self.ref_id.as_ref()
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let changes = self.changes();
        dev::patch_element(cx, act::locate(cx, &element(self.ref_id, self.selector)?).await?, changes).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RevertPatch {
    patch_id: String,
}

impl Tool for RevertPatch {
    const SPEC: Spec = Spec::new("revert_patch", Effect::Write, "Undo patch_element.").dev();

    async fn run(self, cx: &Cx) -> Result<Output> {
        dev::revert(cx, &self.patch_id).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct ExecuteJs {
    code: String,
}

impl Tool for ExecuteJs {
    const SPEC: Spec = Spec::new(
        "execute_js",
        Effect::Script,
        "Run an expression or async function body in the page, and return its value.",
    )
    .dev();

    async fn run(self, cx: &Cx) -> Result<Output> {
        dev::evaluate(cx, &self.code).await
    }
}
