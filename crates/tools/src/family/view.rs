//! Looking at a page.

use gate::{Cx, Declaration, Effect, Output, Role, Spec, TargetArg, Tool, declare};
use page::{Filter, View};
use protocol::{Result, Tier, page::view::GetSelection, text::clip};
use runtime::notes::Family;
use schemars::JsonSchema;
use serde::Deserialize;

/// A frame that is slow to answer is not where the user has just selected something.
const SELECTION_DEADLINE_MS: u64 = 3_000;

pub fn tools() -> Vec<Declaration> {
    vec![
        declare::<GetAccessibilityTree>(),
        declare::<Find>(),
        declare::<GetInteractiveElements>(),
        declare::<ReadSelection>(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct GetAccessibilityTree {
    /// Without it, a long page shows its viewport and an outline.
    filter: Option<Filter>,
    /// Only this element, with whole values and link URLs.
    ref_id: Option<TargetArg>,
    page: Option<usize>,
    #[serde(rename = "maxChars")]
    max_chars: Option<usize>,
    #[serde(rename = "maxDepth")]
    max_depth: Option<usize>,
    #[serde(default)]
    #[schemars(skip)]
    form: page::Form,
}

impl Tool for GetAccessibilityTree {
    const SPEC: Spec = Spec::new(
        "get_accessibility_tree",
        Effect::Read,
        "The page as Markdown. Links are [name](e1), other controls are role \"name\" [e2]; act on them by that ref.",
    )
    .ask()
    .role(Role::Looks)
    .main(
        "View the page again, more of it, or one target.",
        &[("target", "ref_id"), ("filter", "filter"), ("page", "page")],
    );

    fn target(&self) -> Option<&TargetArg> {
        self.ref_id.as_ref()
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        // The model cannot ask for more than its context has room for.
        let max_chars = self.max_chars.map(|max| max.min(4 * cx.session.result_chars.get()));
        let Self { filter, ref_id, page, max_depth, form, .. } = self;
        let root = page::act::ref_of(cx, ref_id).await?;
        page::view(cx, &View { filter, root, page, max_chars, max_depth, form, spares: true }).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct Find {
    /// Such as "delete button for the kettle".
    query: String,
}

impl Tool for Find {
    const SPEC: Spec =
        Spec::new("find", Effect::Read, "Find controls or text anywhere in the page from a description. Returns refs.")
            .ask()
            .role(Role::Looks)
            .main("Search the whole page for controls or text.", &[("query", "query")]);

    async fn run(self, cx: &Cx) -> Result<Output> {
        page::find(cx, &self.query).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct GetInteractiveElements {
    page: Option<usize>,
}

impl Tool for GetInteractiveElements {
    const SPEC: Spec = Spec::new(
        "get_interactive_elements",
        Effect::Read,
        "List the page's controls. The number in a ref is its index.",
    )
    .ask()
    .tier(Tier::Mid)
    .role(Role::Looks);

    async fn run(self, cx: &Cx) -> Result<Output> {
        page::view(cx, &View { filter: Some(Filter::Interactive), page: self.page, ..View::default() }).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct ReadSelection {}

impl Tool for ReadSelection {
    const SPEC: Spec = Spec::new("get_selection", Effect::Read, "The text that the user has selected in the page.")
        .ask()
        .family(Family::Forms);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let mut text = cx.page(&cx.top_frame().await?, &GetSelection {}).await?;
        for frame in cx.env.ports.pages.frames(cx.tab()?).await?.iter().filter(|frame| frame.parent.is_some()) {
            if text.trim().is_empty() && cx.may_show(frame).await {
                text = cx.page_within(SELECTION_DEADLINE_MS, frame, &GetSelection {}).await.unwrap_or_default();
            }
        }
        let text =
            clip(&text, cx.session.result_chars.get()).lines().map(ax::escape::plain).collect::<Vec<_>>().join("\n");
        Ok(Output::text(if text.trim().is_empty() { "Nothing is selected.".into() } else { text }))
    }
}
