//! Looking into frames and shadow roots by address and selector. A view already shows both in place.

use ax::escape::{NOTE, plain, push_quoted};
use gate::{Cx, Declaration, Effect, Output, Spec, Tool, declare};
use page::{Filter, View};
use protocol::{
    Result, Tier, bail,
    page::view::{Match, Matches, Query},
    text::clip,
};
use runtime::{notes::Family, ports::Frame};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

const MAX_MATCHES: usize = 200;
const MAX_FRAMES_READ: usize = 6;

pub fn tools() -> Vec<Declaration> {
    vec![declare::<GetFrames>(), declare::<IframeRead>(), declare::<GetShadowDom>(), declare::<ShadowDomQuery>()]
}

#[derive(Deserialize, JsonSchema)]
struct GetFrames {}

impl Tool for GetFrames {
    const SPEC: Spec = Spec::new("get_frames", Effect::Read, "List the page's frames: id, parent and URL.")
        .tier(Tier::Full)
        .family(Family::Frames);

    async fn run(self, cx: &Cx) -> Result<Output> {
        cx.allow_read(&cx.top_frame().await?).await?;
        let mut lines = Vec::new();
        for frame in cx.env.ports.pages.frames(cx.tab()?).await? {
            let place = frame.parent.map_or_else(|| "top".into(), |parent| format!("in {parent}"));
            lines.push(format!(
                "frame {} ({place}): {}",
                frame.id,
                plain(&clip(&cx.describe_page(&frame.url, "").await, 300))
            ));
        }
        Ok(Output::text(lines.join("\n")))
    }
}

#[derive(Deserialize, JsonSchema)]
struct IframeRead {
    /// The frame's host, perhaps with the start of its path. Without it, the frames already in reach.
    #[serde(rename = "urlFilter")]
    url_filter: Option<String>,
    /// CSS, for a part of the frame.
    selector: Option<String>,
}

impl Tool for IframeRead {
    const SPEC: Spec = Spec::new("iframe_read", Effect::Read, "Read the content of frames, with refs.")
        .tier(Tier::Mid)
        .family(Family::Frames);

    async fn run(self, cx: &Cx) -> Result<Output> {
        cx.allow_read(&cx.top_frame().await?).await?;
        let filter = self.url_filter.as_deref().filter(|filter| !filter.trim().is_empty());
        let mut frames = Vec::new();
        for frame in cx.env.ports.pages.frames(cx.tab()?).await?.into_iter().filter(|frame| frame.parent.is_some()) {
            if if let Some(filter) = filter {
                page::frame_matches(&frame.url, filter)
            } else {
                cx.may_show(&frame).await
            } {
                frames.push(frame);
            }
        }
        let left_out = frames.len().saturating_sub(MAX_FRAMES_READ);
        frames.truncate(MAX_FRAMES_READ);
        let max_chars = cx.session.result_chars.get() / frames.len().max(1);
        let mut parts = Vec::new();
        for frame in &frames {
            parts.extend(self.read(cx, frame, max_chars).await?);
        }
        if parts.is_empty() {
            bail!(NotFound, "No frame matches, or none holds that selector. A view of the page shows its frames.");
        }
        parts.extend((left_out > 0).then(|| format!("{NOTE}{left_out} more frames match. Narrow urlFilter.")));
        Ok(Output { sized: true, ..Output::text(parts.join("\n\n")) })
    }
}

impl IframeRead {
    async fn read(&self, cx: &Cx, frame: &Frame, max_chars: usize) -> Result<Option<String>> {
        let selector = self.selector.clone().unwrap_or_else(|| ":root".into());
        let found = page::with_refs(cx, frame, &Query { selector, only_hosts: false, limit: 1 }).await?;
        let Some(root) = found.elements.first().and_then(|element| element.target) else { return Ok(None) };
        let is_part = self.selector.is_some();
        let view = View {
            filter: Some(Filter::All),
            root: is_part.then_some(root),
            max_chars: Some(max_chars),
            ..View::default()
        };
        let text = page::frame_view(cx, frame, &view).await?.text;
        // This tool has no pages of its own.
        Ok(Some(text.replace("Repeat the call with page=2.", &format!("For all of it, view {root}."))))
    }
}

#[derive(Deserialize, JsonSchema)]
struct GetShadowDom {}

impl Tool for GetShadowDom {
    const SPEC: Spec = Spec::new("get_shadow_dom", Effect::Read, "List the page's shadow hosts, open and closed.")
        .tier(Tier::Full)
        .family(Family::Frames);

    async fn run(self, cx: &Cx) -> Result<Output> {
        query(cx, "*".into(), true).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct ShadowDomQuery {
    /// CSS.
    selector: String,
    /// Selectors of the hosts to look inside, joined by >>>.
    #[serde(rename = "shadowPath")]
    shadow_path: Option<String>,
}

impl Tool for ShadowDomQuery {
    const SPEC: Spec = Spec::new(
        "shadow_dom_query",
        Effect::Read,
        "Find elements by CSS selector, inside shadow roots too. Returns refs.",
    )
    .tier(Tier::Full)
    .family(Family::Frames);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let path = self.shadow_path.filter(|path| !path.trim().is_empty());
        query(cx, path.map_or_else(|| self.selector.clone(), |path| format!("{path} >>> {}", self.selector)), false)
            .await
    }
}

async fn query(cx: &Cx, selector: String, only_hosts: bool) -> Result<Output> {
    let call = Query { selector, only_hosts, limit: MAX_MATCHES };
    let Matches { total, elements } = page::with_refs(cx, &cx.top_frame().await?, &call).await?;
    let mut lines: Vec<_> = elements.iter().map(describe).collect();
    match total.saturating_sub(elements.len()) {
        0 if total == 0 => lines.push(format!("{NOTE}No matches.")),
        0 => {}
        more => lines.push(format!("{NOTE}{more} more match. Narrow the selector.")),
    }
    Ok(Output { data: Some(json!({"total": total, "elements": elements})), ..Output::text(lines.join("\n")) })
}

fn describe(element: &Match) -> String {
    let id = if element.id.is_empty() { String::new() } else { format!("#{}", clip(&element.id, 60)) };
    let role = ax::Role::parse(&element.role).unwrap_or(ax::Role::Generic);
    let mut line = format!(
        "<{}> {}",
        plain(&format!("{}{id}", clip(&element.tag, 60))),
        ax::print::head(role, &element.name, element.target)
    );
    push_quoted(&mut line, "text=", &element.text);
    if !element.shadow.is_empty() {
        line += if element.shadow == "open" { " shadow=open" } else { " shadow=closed" };
    }
    if !element.visible {
        line += " hidden";
    }
    line
}
