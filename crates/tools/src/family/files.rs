//! Downloads and uploads.

use gate::{Cx, Declaration, Effect, Output, Spec, TargetArg, Tool, declare};
use page::act::Pick;
use protocol::{Result, Tier, bail, files::FileData};
use runtime::{Kind, notes::Family};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    files::{self, MediaKind, MediaRequest},
    read, sight,
};

pub fn tools() -> Vec<Declaration> {
    vec![
        declare::<ListDownloads>(),
        declare::<ReadDownloadedFile>(),
        declare::<DownloadFiles>(),
        declare::<DownloadResource>(),
        declare::<DownloadMedia>(),
        declare::<SaveTable>(),
        declare::<UploadFile>(),
        declare::<UploadImage>(),
    ]
}

/// The element that a tool's `ref_id` or `selector` names.
pub(super) fn element(ref_id: Option<TargetArg>, selector: Option<String>) -> Result<Pick> {
    match (ref_id, selector) {
        (Some(id), _) => Ok(Pick::from(id)),
        (None, Some(css)) => Ok(Pick::Selector { css, frame: None }),
        (None, None) => bail!(InvalidArgument, "Give ref_id or selector."),
    }
}

#[derive(Deserialize, JsonSchema)]
struct ListDownloads {
    limit: Option<u32>,
}

impl Tool for ListDownloads {
    const SPEC: Spec = Spec::new("list_downloads", Effect::Read, "Recent downloads and their ids.")
        .ask()
        .tier(Tier::Mid)
        .family(Family::Files);

    async fn run(self, cx: &Cx) -> Result<Output> {
        files::list(cx, self.limit.unwrap_or(10).clamp(1, 50)).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ReadDownloadedFile {
    download_id: Option<i64>,
    attachment: Option<String>,
    page: Option<usize>,
}

impl Tool for ReadDownloadedFile {
    const SPEC: Spec = Spec::new("read_downloaded_file", Effect::Fetch, "Read a download, or an attachment by name.")
        .ask()
        .tier(Tier::Mid)
        .family(Family::Files);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let file = match (self.download_id, self.attachment) {
            (Some(id), None) => files::download(cx, id).await?,
            (None, Some(name)) => files::attachment(cx, &name).await?,
            _ => bail!(InvalidArgument, "Give either downloadId or attachment."),
        };
        files::read(cx, &file, self.page).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct DownloadFiles {
    url: Option<String>,
    #[serde(default)]
    urls: Vec<String>,
    filename: Option<String>,
}

impl Tool for DownloadFiles {
    const SPEC: Spec =
        Spec::new("download_files", Effect::Write, "Download up to 50 URLs.").tier(Tier::Mid).family(Family::Files);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let urls: Vec<_> =
            self.url.into_iter().filter(|url| !self.urls.contains(url)).chain(self.urls.clone()).collect();
        files::download_all(cx, &urls, self.filename.as_deref()).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct DownloadResource {
    ref_id: Option<TargetArg>,
    selector: Option<String>,
    filename: Option<String>,
}

impl Tool for DownloadResource {
    const SPEC: Spec =
        Spec::new("download_resource_from_page", Effect::Write, "Save what an element shows or links to.")
            .tier(Tier::Mid)
            .family(Family::Files);

    fn target(&self) -> Option<&TargetArg> {
        self.ref_id.as_ref()
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        files::save_resource(cx, &element(self.ref_id, self.selector)?, self.filename.as_deref()).await
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Strategy {
    Auto,
    Dom,
    Vision,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Amount {
    Auto,
    Main,
    All,
}

#[derive(Deserialize, JsonSchema)]
struct DownloadMedia {
    target: Option<MediaKind>,
    mode: Option<Amount>,
    strategy: Option<Strategy>,
    #[serde(default)]
    scroll: bool,
    limit: Option<usize>,
    filename: Option<String>,
}

impl Tool for DownloadMedia {
    const SPEC: Spec =
        Spec::new("download_social_media", Effect::Write, "Save the page's main picture or video, or all.")
            .tier(Tier::Mid)
            .family(Family::Media);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let many = self.mode == Some(Amount::All) || self.scroll;
        let request = MediaRequest {
            kind: self.target.unwrap_or_default(),
            limit: self.limit.or((!many).then_some(1)),
            scroll: self.scroll,
            fetch: self.strategy != Some(Strategy::Vision),
            crop: self.strategy != Some(Strategy::Dom),
            name: self.filename,
        };
        files::save_media(cx, request).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct SaveTable {
    /// Its number in extract_data
    table: Option<usize>,
    filename: Option<String>,
}

impl Tool for SaveTable {
    const SPEC: Spec = Spec::new("save_table", Effect::Write, "Save a table of the page as CSV.")
        .tier(Tier::Mid)
        .family(Family::Files);

    async fn run(self, cx: &Cx) -> Result<Output> {
        read::save_table(cx, self.table.unwrap_or(1), self.filename.as_deref()).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct UploadFile {
    ref_id: Option<TargetArg>,
    selector: Option<String>,
    #[serde(rename = "downloadId")]
    download_id: Option<i64>,
    attachment: Option<String>,
    /// Bridge only
    #[serde(rename = "filePath")]
    file_path: Option<String>,
    /// What the bridge read from `filePath`.
    #[schemars(skip)]
    files: Option<Vec<FileData>>,
}

impl Tool for UploadFile {
    const SPEC: Spec = Spec::new(
        "upload_file",
        Effect::Write,
        "Give a file to a file input or drop zone. With no source, the user picks.",
    )
    .tier(Tier::Mid)
    .family(Family::Files);

    fn target(&self) -> Option<&TargetArg> {
        self.ref_id.as_ref()
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let to = element(self.ref_id, self.selector)?;
        let from_bridge = self.files.filter(|_| matches!(cx.session.kind, Kind::Bridge { .. }));
        let files = match (self.download_id, self.attachment, from_bridge) {
            (Some(id), ..) => vec![files::download(cx, id).await?],
            (_, Some(name), _) => vec![files::attachment(cx, &name).await?],
            (.., Some(files)) => return files::upload(cx, &to, files).await,
            _ if self.file_path.is_some() => {
                bail!(
                    Unsupported,
                    "An extension cannot read a path. Leave filePath out, and the user will pick the file."
                )
            }
            _ => files::pick(cx, &to).await?,
        };
        files::upload_files(cx, &to, &files).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct UploadImage {
    /// Screenshot id or attachment; default the last screenshot
    #[serde(rename = "imageId")]
    image_id: Option<String>,
    ref_id: Option<TargetArg>,
    selector: Option<String>,
    x: Option<f64>,
    y: Option<f64>,
    filename: Option<String>,
}

impl Tool for UploadImage {
    const SPEC: Spec = Spec::new("upload_image", Effect::Write, "Give an image to a file input or drop zone.")
        .tier(Tier::Full)
        .family(Family::Media);

    fn target(&self) -> Option<&TargetArg> {
        self.ref_id.as_ref()
    }

    fn needs_same_page(&self) -> bool {
        self.x.is_some() || self.target().is_some_and(TargetArg::is_ref)
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let to = match (self.x, self.y, &self.ref_id) {
            (Some(x), Some(y), None) => Pick::Point { x, y },
            _ => element(self.ref_id, self.selector)?,
        };
        let mut file = match sight::recent(cx, self.image_id.as_deref()) {
            Some(screenshot) => screenshot?,
            None => files::attachment(cx, &self.image_id.unwrap_or_default()).await?,
        };
        if let Some(name) = self.filename {
            file.name = files::with_extension(&name, file.name.rsplit('.').next().unwrap_or_default());
        }
        files::upload_files(cx, &to, &[file]).await
    }
}
