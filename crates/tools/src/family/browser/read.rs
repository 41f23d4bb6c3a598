use ax::escape::NOTE;
use extract::Format;
use gate::{Cx, Effect, Output, Role, Spec, TargetArg, Tool};
use page::{Filter, View};
use protocol::{Code, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::spec;
use crate::{
    read,
    sight::{self, Shot},
};

const WHOLE_CHARS: usize = 5_000_000;

#[derive(Deserialize, JsonSchema)]
pub struct Snapshot {
    filter: Option<Filter>,
    /// Only this element's subtree
    r#ref: Option<TargetArg>,
    /// Which part of a long result, from 1
    page: Option<usize>,
    /// Default 25000, up to 5000000
    max_chars: Option<usize>,
    #[schemars(skip)]
    max_depth: Option<usize>,
    #[serde(default)]
    #[schemars(skip)]
    form: page::Form,
}

impl Tool for Snapshot {
    const SPEC: Spec = spec(
        "browser_snapshot",
        Effect::Read,
        "The page as Markdown with refs. A long page gives its viewport and an outline; with filter, it is paged.",
    )
    .role(Role::Looks);

    fn target(&self) -> Option<&TargetArg> {
        self.r#ref.as_ref()
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let Self { filter, r#ref, page, max_chars, max_depth, form } = self;
        let root = page::act::ref_of(cx, r#ref).await?;
        match page::view(cx, &View { filter, root, page, max_chars, max_depth, form, spares: true }).await {
            // This is what a launched browser starts with.
            Err(error) if error.code == Code::RestrictedPage && cx.top_frame().await?.url == "about:blank" => Ok(
                Output::text(format!("about:blank · tab {}\n{NOTE}The tab is blank. Navigate to a page.", cx.tab()?)),
            ),
            view => view,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Find {
    query: String,
}

impl Tool for Find {
    const SPEC: Spec = spec(
        "browser_find_in_snapshot",
        Effect::Read,
        "Search the whole page for text or controls. Returns matching lines with refs.",
    )
    .role(Role::Looks);

    async fn run(self, cx: &Cx) -> Result<Output> {
        page::find_in_snapshot(cx, &self.query).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Form {
    Markdown,
    Text,
}

#[derive(Deserialize, JsonSchema)]
pub struct Extract {
    format: Option<Form>,
    /// Without it, a long text comes as a digest and a fileRef
    max_chars: Option<usize>,
    page: Option<usize>,
}

impl Tool for Extract {
    const SPEC: Spec =
        spec("browser_extract", Effect::Read, "The main content of a page or PDF, without refs.").role(Role::Looks);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let format = if matches!(self.format, Some(Form::Text)) { Format::Text } else { Format::LinkedMarkdown };
        // Left unsized, a long text goes whole to the command line, which keeps it in a file.
        let sized = self.max_chars.is_some() || self.page.is_some();
        let max_chars = if sized { self.max_chars } else { Some(WHOLE_CHARS) };
        Ok(Output { sized, ..read::extract(cx, format, max_chars, self.page).await? })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Screenshot {
    r#ref: Option<TargetArg>,
    #[serde(default)]
    full_page: bool,
}

impl Tool for Screenshot {
    const SPEC: Spec =
        spec("browser_screenshot", Effect::Read, "An image of the viewport, an element or the whole page.")
            .role(Role::Looks);

    fn target(&self) -> Option<&TargetArg> {
        self.r#ref.as_ref()
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let element = page::act::ref_of(cx, self.r#ref).await?;
        sight::screenshot(cx, &Shot { element, full_page: self.full_page, ..Shot::default() }).await
    }
}
