//! Reading a tab's content as a document.

use gate::{Cx, Declaration, Effect, Output, Role, Spec, Tool, declare};
use protocol::{Result, Tier, bail};
use runtime::notes::Family;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    files,
    read::{self, DataKind, pdf},
};

pub fn tools() -> Vec<Declaration> {
    vec![declare::<ReadPage>(), declare::<ExtractData>(), declare::<ReadPdf>()]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ReadPage {
    /// Menus and footers too
    #[serde(default)]
    include_chrome: bool,
    page: Option<usize>,
}

impl Tool for ReadPage {
    const SPEC: Spec = Spec::new("read_page", Effect::Fetch, "The page's main text as Markdown, without refs.")
        .ask()
        .role(Role::Looks)
        .main(
            "The main text of the page or PDF, without refs.",
            &[("page", "page"), ("includeChrome", "includeChrome")],
        );

    async fn run(self, cx: &Cx) -> Result<Output> {
        read::read(cx, read::Request { whole: self.include_chrome, page: self.page, ..Default::default() }).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct ExtractData {
    r#type: DataKind,
    page: Option<usize>,
}

impl Tool for ExtractData {
    const SPEC: Spec = Spec::new("extract_data", Effect::Fetch, "List all of one kind on the page, with URLs.")
        .ask()
        .role(Role::Looks)
        .family(Family::Web);

    async fn run(self, cx: &Cx) -> Result<Output> {
        read::extract_data(cx, self.r#type, self.page).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ReadPdf {
    url: Option<String>,
    download_id: Option<i64>,
    attachment: Option<String>,
    from_page: Option<u32>,
    to_page: Option<u32>,
    max_chars: Option<usize>,
}

impl Tool for ReadPdf {
    const SPEC: Spec = Spec::new("read_pdf", Effect::Fetch, "Read a PDF; by default the tab's.")
        .ask()
        .tier(Tier::Mid)
        .family(Family::Files);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let file = match (self.url, self.download_id, self.attachment) {
            (None, None, None) => pdf::of_tab(cx).await?,
            (Some(url), None, None) => pdf::at_url(cx, &url).await?,
            (None, Some(id), None) => files::download(cx, id).await?,
            (None, None, Some(name)) => files::attachment(cx, &name).await?,
            _ => bail!(InvalidArgument, "Give only one of url, downloadId and attachment."),
        };
        pdf::read(cx, &file, pdf::Range { from: self.from_page, to: self.to_page, max_chars: self.max_chars }).await
    }
}
