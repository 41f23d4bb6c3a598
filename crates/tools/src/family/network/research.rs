//! `research_url`.

use std::rc::Rc;

use gate::{Cx, Effect, Output, Route, Spec, Tool, dispatch::run_as};
use page::Quiet;
use protocol::{Result, Tier, bail, text::clip};
use runtime::{Env, Session, notes::Family};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{excerpt, fetch::main_text};
use crate::read;

const DEFAULT_TIMEOUT_MS: u64 = 8_000;
const MAX_TIMEOUT_MS: u64 = 30_000;
const POLL_MS: u64 = 100;
/// Scripts often draw a page's content a moment after it has loaded, and a background tab's timers fire once a second.
const DRAWN: Quiet = Quiet { quiet_ms: 300, idle_quiet_ms: 300, patience_ms: 1_300, max_ms: 4_000 };
/// A page with less main text than this may not have been drawn yet.
const SPARSE_BYTES: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub struct ResearchUrl {
    url: String,
    /// ms
    timeout: Option<u64>,
    offset: Option<usize>,
    /// Open it for the user, who named it
    show: Option<bool>,
}

impl Tool for ResearchUrl {
    const SPEC: Spec =
        Spec::new("research_url", Effect::Fetch, "Read a URL in a background tab, signed in and with its scripts run.")
            .ask()
            .tier(Tier::Mid)
            .family(Family::Web);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let route = cx.allow_rendering(&self.url).await?;
        let timeout = self.timeout.unwrap_or(DEFAULT_TIMEOUT_MS).min(MAX_TIMEOUT_MS);
        let tab = cx.open_tab_for(&route).await?;
        let there = cx.on_tab(tab.id);
        let complete = there.travel(tab.id, route, async |route| load(&there, route, timeout).await).await?;
        let frame = there.top_frame().await?;
        if !frame.url.starts_with("http") {
            bail!(
                Timeout,
                "No page arrived in {timeout} ms. Check the address, try a longer timeout, or use fetch_url."
            );
        }
        let mut page = read::load(&there).await?;
        let mut text = main_text(&page);
        if complete && text.len() < SPARSE_BYTES && page::begin_action(&there, &frame).await.is_ok() {
            page::wait_quiet(&there, &frame, DRAWN).await.ok();
            page = read::load(&there).await?;
            text = main_text(&page);
        }
        cx.note_links(page.links().iter().map(|link| &link.url)).await?;
        let (metadata, text) = (page.metadata(), cx.scrub(&text).await);
        let mut facts = vec![clip(&metadata.title, 200).into(), frame.url.clone()];
        facts.extend((!complete).then(|| format!("still loading after {timeout} ms")));
        facts.extend(cx.keep_evidence(&frame.url, &metadata.title, metadata.published.as_deref(), &text).await);
        let body = excerpt::page(&text, self.offset.unwrap_or(0), excerpt::size(cx, None))?;
        if self.show == Some(true) {
            let is_kept = cx.hand_over(tab, &frame.url).await?;
            facts.push(
                if is_kept { "open in a new tab" } else { "not left open, as the user did not name this site" }.into(),
            );
        }
        Ok(Output { sized: true, ..Output::text(format!("{}\n{body}", facts.join(" · "))).about(frame.url) })
    }
}

/// Sends the session's tab to a URL that a model wrote and the user approved, such as a schedule's. A redirect to
/// another host is stopped, and judged as a new URL.
pub async fn load_approved(env: &Rc<Env>, session: &Rc<Session>, url: &str) -> Result<()> {
    let go = async |cx: &Cx| {
        let route = cx.approved_route(url).await?;
        cx.travel(cx.tab()?, route, async |route| load(cx, route, MAX_TIMEOUT_MS).await).await?;
        Ok(Output::default())
    };
    run_as(env, session, Spec::new("load", Effect::Fetch, "").ask(), None, go).await.map(drop)
}

/// Returns whether the page finished loading in time.
async fn load(cx: &Cx, route: &Route, timeout: u64) -> Result<bool> {
    let (tabs, tab, before) = (&cx.env.ports.tabs, cx.tab()?, cx.top_frame().await?);
    cx.start_loading(tab, route).await?;
    let arrived = async || {
        let frame = cx.top_frame().await?;
        Ok((frame != before && frame.url.starts_with("http") && !tabs.get(tab).await?.loading).then_some(frame))
    };
    let Some(frame) = cx.env.poll(POLL_MS, timeout, arrived).await? else { return Ok(false) };
    // A page that cannot be watched fails with its reason when it is read.
    page::wait_quiet(cx, &frame, Quiet { patience_ms: 0, ..DRAWN }).await.ok();
    Ok(true)
}
