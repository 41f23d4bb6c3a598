//! Dev mode: looking into a page as its developer would, and changing it in ways that can be undone.

pub(crate) mod emulation;
mod logs;
mod patch;
pub mod redact;
mod script;
mod watch;

use gate::{Cx, Direct, Output};
pub use logs::{ConsoleQuery, NetworkQuery};
use page::act::Located;
pub use patch::{add_css, patch_element, revert};
use protocol::{
    Ref, Result, TabId, bail,
    ids::TOP_FRAME,
    page::{
        Target,
        dev::{Highlight, PatchElement, Revert, facet},
    },
    text::clip,
};
use runtime::ports::Listener;
pub use script::evaluate;
pub(crate) use watch::{Watched, install};

pub const HIGHLIGHT_COLOR: &str = "#7c3aed";

/// Outlines an element because the user asked in the panel, and so with no check.
pub async fn point_at(direct: Direct<'_>, tab: TabId, target: Ref, scroll: bool) -> Result<()> {
    let frame = page::frame_in_tab(direct.env, tab, target).await?;
    let outline = Highlight {
        target: Target::Ref(target),
        label: String::new(),
        color: HIGHLIGHT_COLOR.into(),
        ms: 1200,
        scroll,
    };
    direct.call_page(5_000, &frame, &outline).await.map(drop)
}

pub async fn listeners(
    cx: &Cx,
    Located { frame, target, .. }: Located,
    ancestors: bool,
    events: &[String],
) -> Result<Output> {
    // The debugger knows nothing of refs, so it finds the element by an attribute that is there for a moment.
    let id = cx.env.random_id();
    let marker = format!("data-tabwright-{id}");
    let changes = vec![(format!("{}{marker}", facet::ATTRIBUTE), Some(String::new()))];
    cx.page(&frame, &PatchElement { id: id.clone(), target, changes }).await?;
    let found = cx.listeners(&frame, &marker, ancestors).await;
    cx.page(&frame, &Revert { id }).await?;
    let found = match found {
        Err(_) if frame.id != TOP_FRAME => {
            bail!(Unsupported, "Listeners in a frame of another site cannot be listed. Open it in a tab.")
        }
        found => found?,
    };
    let line = |Listener { owner, event, options, source }: &Listener| {
        let options: String = options.iter().map(|option| format!(", {option}")).collect();
        let source = redact::text(&protocol::text::squeeze(source));
        format!("{owner}: {event}{options}: {}", clip(&source, 200))
    };
    let lines: Vec<_> =
        found.iter().filter(|found| events.is_empty() || events.contains(&found.event)).map(line).collect();
    Ok(Output::text(if lines.is_empty() { "There are no such listeners.".into() } else { lines.join("\n") }))
}
