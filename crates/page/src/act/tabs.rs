//! Tabs and windows.

use gate::{Cx, Output};
use protocol::{Result, TabId, bail, bridge::ListedTab, page::act::GetViewport, text::clip};
use runtime::{Kind, ports::Tab};
use serde_json::json;

use super::{action::STEP_MS, monitor::Monitor, navigate, report::describe_dialog};

const SIZES: std::ops::RangeInclusive<u32> = 100..=10_000;
/// Past this, a tab that has not closed is taken to be asking the user.
const CLOSE_MS: u64 = 3_000;
/// How long the window system gets to apply new bounds, and how often to look.
const RESIZE_MS: u64 = 1_000;
const RESIZE_POLL_MS: u64 = 50;

/// Opens `url` in the background. The session stays on its own tab. A tab that cannot be loaded is closed again.
pub async fn open_tab(cx: &Cx, url: &str) -> Result<(TabId, Output)> {
    let route = cx.allow_navigation(None, url).await?;
    let opened = cx.open_tab_for(&route).await?;
    let tab = opened.id;
    cx.adopt_tab(tab).await?;
    match navigate::load(&cx.on_tab(tab), route).await {
        Ok(loaded) => {
            let text = format!("Opened tab {tab}.\n{}", loaded.text);
            Ok((opened.keep(), Output { text, navigated: false, data: Some(json!({"tab": tab})), ..loaded }))
        }
        Err(fault) => {
            opened.close().await;
            Err(fault)
        }
    }
}

/// Asks no page anything, so a frozen or discarded tab cannot hold it up.
pub async fn list_tabs(cx: &Cx) -> Result<Output> {
    let tabs = cx.allow_tab_list(cx.env.ports.tabs.list().await?).await?;
    let current = cx.session.tab.get();
    let (own, shared) = match cx.session.kind {
        Kind::Bridge { .. } => (gate::tabs_of(&cx.env, &cx.session.id).await?, gate::shared_tabs(&cx.env).await?),
        _ => Default::default(),
    };
    let line = |tab: &Tab| {
        let marks = [
            (own.contains(&tab.id), " (yours)"),
            (shared.contains(&tab.id), " (shared)"),
            (Some(tab.id) == current, " (current)"),
            (tab.active, " (in front)"),
            (tab.discarded, " (asleep)"),
        ];
        let marks: String = marks.iter().filter(|(on, _)| *on).map(|(_, mark)| *mark).collect();
        format!("tab {}{marks}: {:?} {}", tab.id, clip(&tab.title, 80), clip(&tab.url, 200))
    };
    let text = if tabs.is_empty() {
        "There are no tabs to show.".into()
    } else {
        tabs.iter().map(line).collect::<Vec<_>>().join("\n")
    };
    let data = tabs.iter().map(|tab| ListedTab {
        id: tab.id,
        title: clip(&tab.title, 200).into(),
        url: clip(&tab.url, 2_000).into(),
        active: tab.active,
        own: own.contains(&tab.id),
        shared: shared.contains(&tab.id),
    });
    Ok(Output { data: Some(json!({"tabs": data.collect::<Vec<_>>()})), ..Output::text(text) })
}

/// Makes `tab` the session's own and, in a person's own conversation, brings it to the front.
pub async fn switch_tab(cx: &Cx, tab: TabId) -> Result<Output> {
    cx.env.ports.tabs.get(tab).await?;
    let there = cx.on_tab(tab);
    let top = there.top_frame().await?;
    match there.allow_read(&top).await {
        Err(fault) if fault.code != protocol::Code::RestrictedPage => return Err(fault),
        _ => {}
    }
    if cx.session.kind == Kind::Chat {
        cx.activate_tab(tab).await?;
    }
    cx.session.tab.set(Some(tab));
    let dialog = Monitor::existing(&cx.env, tab).and_then(|monitor| monitor.log().dialog.as_ref().map(describe_dialog));
    let view = match dialog {
        Some(dialog) => dialog,
        None => crate::short_view(&there).await.unwrap_or_else(|fault| fault.message),
    };
    Ok(Output {
        navigated: true,
        ..Output::text(format!("Switched to tab {tab}.\n{view}")).about(format!("tab {tab}"))
    })
}

/// If it was the session's own tab, the session moves to the tab that opened it, if any.
pub async fn close_tab(cx: &Cx, tab: TabId) -> Result<Output> {
    let opener = cx.env.ports.tabs.get(tab).await?.opener;
    let close = cx.close_tab(tab).await?;
    let monitor = Monitor::of(&cx.on_tab(tab))?;
    let asks = |log: &super::log::Log| log.dialog.as_ref().is_some_and(|dialog| dialog.kind == "beforeunload");
    let closing = cx.env.within(CLOSE_MS, close);
    match monitor.unless(asks, closing).await {
        Some(Some(closed)) => closed?,
        None => bail!(DialogOpen, "Tab {tab} is still open. {}", describe_dialog(&navigate::leave_dialog())),
        Some(None) => {
            bail!(OutcomeUnknown, "Tab {tab} has not closed yet. Its page may be asking the user to confirm.")
        }
    }
    let mut text = format!("Closed tab {tab}.");
    let was_current = cx.session.tab.get() == Some(tab);
    if was_current {
        let next = match opener {
            Some(opener) => cx.env.ports.tabs.get(opener).await.ok().map(|tab| tab.id),
            None => None,
        };
        // A client of the bridge goes back to the newest tab of its own.
        let own = gate::tabs_of(&cx.env, &cx.session.id).await.unwrap_or_default();
        let newest = own.iter().rev().copied().find(|other| *other != tab);
        let next = next.filter(|opener| own.is_empty() || own.contains(opener)).or(newest);
        cx.session.tab.set(next);
        text += &next
            .map_or(" Switch to another tab, or open one.".into(), |next| format!(" The current tab is now {next}."));
    }
    Ok(Output { navigated: was_current, ..Output::text(text).about(format!("tab {tab}")) })
}

pub async fn window_info(cx: &Cx) -> Result<Output> {
    let tab = cx.env.ports.tabs.get(cx.tab()?).await?;
    let window = gate::browser::window(&cx.env, tab.window).await?;
    let mut text =
        format!("Window: {}×{} at ({}, {}), {}.", window.width, window.height, window.left, window.top, window.state);
    let top = cx.top_frame().await?;
    if cx.may_show(&top).await
        && let Ok(page) = cx.page_within(STEP_MS, &top, &GetViewport {}).await
    {
        text += &format!(" Viewport: {}×{} CSS px, devicePixelRatio {}.", page.width, page.height, page.pixel_ratio);
    }
    Ok(Output::text(text))
}

/// Sizes the outer window. The result gives what the window system made of it.
pub async fn resize_window(cx: &Cx, size: (u32, u32), left: Option<i32>, top: Option<i32>) -> Result<Output> {
    if !SIZES.contains(&size.0) || !SIZES.contains(&size.1) {
        bail!(InvalidArgument, "Width and height are from {} to {} pixels.", SIZES.start(), SIZES.end());
    }
    let tab = cx.env.ports.tabs.get(cx.tab()?).await?;
    cx.allow_tab_change(tab.id).await?;

    let refused = |fault: protocol::Error| {
        protocol::error!(NotApplied, "The browser refused: {} Try other bounds.", fault.message)
    };
    cx.resize_window(tab.id, size, left, top).await.map_err(refused)?;
    let has_size = async || {
        let window = gate::browser::window(&cx.env, tab.window).await?;
        Ok(((window.width, window.height) == (size.0.into(), size.1.into())).then_some(()))
    };
    let applied = cx.env.poll(RESIZE_POLL_MS, RESIZE_MS, has_size).await?.is_some();
    let caveat = if applied { "" } else { "The window system did not allow that size. " };
    Ok(Output::text(format!("{caveat}{}", window_info(cx).await?.text)))
}
