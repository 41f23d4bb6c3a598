//! Sending a tab somewhere, without silently losing what its page holds.

use gate::{Cx, Output, Route};
use protocol::{
    Code, Result, bail,
    page::act::{CheckLeave, Unsaved},
    text::clip,
};
use runtime::ports::Dialog;

use super::{
    action::{Action, STEP_MS},
    log::{Log, Navigation},
    report::{Silence, describe_dialog},
};

const MAX_STEPS: u32 = 10;
/// The browser says nothing when there is no entry in the history to go to.
const HISTORY_MS: u64 = 2_000;
/// A page that is too busy to say what it holds must not keep its tab from leaving.
const CHECK_MS: u64 = 2_000;
/// How long after an aborted navigation its download may be announced.
const DOWNLOAD_MS: u64 = 1_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// May be relative to the tab's own.
    Url(String),
    Back(u32),
    Forward(u32),
    Reload,
}

#[derive(Clone, Copy, PartialEq)]
enum Care {
    /// Stops for edited fields, and if the page objects.
    Edits,
    /// Stops if the page objects.
    Objection,
    None,
}

/// `force` leaves edited fields behind. A page's own "Leave page?" is always surfaced as a dialog.
pub async fn navigate(cx: &Cx, destination: &Destination, force: bool) -> Result<Output> {
    go(cx, destination, if force { Care::Objection } else { Care::Edits }).await
}

/// Navigates once the page's objection has been overruled.
pub(super) async fn leave_for(cx: &Cx, destination: &Destination) -> Result<Output> {
    go(cx, destination, Care::None).await
}

pub(super) fn leave_dialog() -> Dialog {
    Dialog { kind: "beforeunload".into(), ..Dialog::default() }
}

async fn go(cx: &Cx, destination: &Destination, care: Care) -> Result<Output> {
    let route = match destination {
        Destination::Url(url) => Some(cx.allow_navigation(Some(cx.tab()?), url).await?),
        Destination::Back(steps) | Destination::Forward(steps) if !(1..=MAX_STEPS).contains(steps) => {
            bail!(InvalidArgument, "Go from 1 to {MAX_STEPS} steps.")
        }
        _ => cx.allow_tab_change(cx.tab()?).await.map(|()| None)?,
    };
    follow(cx, destination, route, care).await
}

/// Loads a route in a tab that holds nothing yet.
pub(super) async fn load(cx: &Cx, route: Route) -> Result<Output> {
    follow(cx, &Destination::Url(route.url().into()), Some(route), Care::None).await
}

async fn follow(cx: &Cx, destination: &Destination, route: Option<Route>, care: Care) -> Result<Output> {
    let mut action = Action::outside(cx, &cx.top_frame().await?)?;
    action.refuse_if_blocked()?;
    action.connect().await?;
    // Whether input would be synthetic is no news here, and pages that allow no debugger can still be left.
    action.fallback = None;
    if action.page_objects(care).await? {
        return Ok(action.ask_to_leave(destination));
    }
    let subject = route.as_ref().map(|route| clip(route.url(), 200).into_owned()).unwrap_or_default();
    match route {
        Some(route) => {
            let load =
                async |route: &Route| action.load(care, STEP_MS, cx.start_loading(action.frame.tab, route)).await;
            cx.travel(action.frame.tab, route, load).await?;
        }
        None if *destination == Destination::Reload => {
            action.load(care, STEP_MS, cx.reload_tab(action.frame.tab)).await?;
        }
        None => action.load(care, HISTORY_MS, action.traverse(destination)).await?,
    }
    if action.monitor.log().dialog.as_ref().is_some_and(|dialog| dialog.kind == "beforeunload") {
        return Ok(action.ask_to_leave(destination));
    }
    Ok(action.arrive_at(destination).await?.about(subject))
}

impl Action<'_> {
    /// Fails if fields would be lost. With the debugger attached, the browser itself tells of an objection later.
    async fn page_objects(&self, care: Care) -> Result<bool> {
        let ask_page = !self.is_trusted();
        let pointless = care == Care::None || (care == Care::Objection && !ask_page);
        if pointless || !self.frame.url.starts_with("http") || !self.cx.may_show(&self.frame).await {
            return Ok(false);
        }
        // Leaving a site needs no grant to act on it, and the answer holds nothing of the page but two counts.
        let unsaved =
            gate::probe(&self.cx.env, CHECK_MS, &self.frame, &CheckLeave { ask_page }).await.unwrap_or_default();
        match unsaved {
            Unsaved { edited_fields, files, .. } if care == Care::Edits && (edited_fields >= 2 || files > 0) => bail!(
                NotApplied,
                "The page has unsaved changes (edited fields: {edited_fields}, attached files: {files}), so the tab \
                 stayed. Save them, or repeat with force to lose them."
            ),
            _ => Ok(unsaved.page_objects),
        }
    }

    fn ask_to_leave(&self, destination: &Destination) -> Output {
        self.monitor.edit().leaving = Some(destination.clone());
        // Calls that were planned for the next page must not run on this one.
        Output {
            navigated: true,
            ..Output::text(format!("The tab has not moved. {}", describe_dialog(&leave_dialog())))
        }
    }

    async fn traverse(&self, destination: &Destination) -> Result<()> {
        let delta = match *destination {
            Destination::Back(steps) => -(steps as i32),
            Destination::Forward(steps) => steps as i32,
            _ => 0,
        };
        match self.cx.traverse(CHECK_MS, &self.frame, delta).await {
            Err(fault) if fault.code == Code::RestrictedPage => {
                for _ in 0..delta.abs() {
                    // At the end of the history this fails, and that nothing moved is reported later.
                    self.cx.step_history(self.frame.tab, delta < 0).await.ok();
                }
                Ok(())
            }
            // The page may leave, or show its dialog, before it answers.
            _ => Ok(()),
        }
    }

    /// Runs `start`, and waits until the navigation has a document, fails or meets a dialog.
    async fn load(&self, care: Care, begin_ms: u64, start: impl Future<Output = Result<()>>) -> Result<()> {
        self.monitor.edit().action.navigation = Navigation::default();
        start.await?;
        let begun = |log: &Log| log.is_blocked() || log.action.navigation.has_begun();
        self.cx.env.within(begin_ms, self.monitor.until(begun)).await;
        self.finish_navigation().await;
        let asks = self.monitor.log().dialog.as_ref().is_some_and(|dialog| dialog.kind == "beforeunload");
        if asks && care == Care::None {
            self.monitor.edit().dialog = None;
            self.cx.answer_dialog(&self.cx.clear_leaving(self.frame.tab, true).await?, "").await?;
            self.cx.env.within(STEP_MS, self.monitor.until(begun)).await;
            self.finish_navigation().await;
        }
        Ok(())
    }

    async fn arrive_at(mut self, destination: &Destination) -> Result<Output> {
        let navigation = self.monitor.log().action.navigation.clone();
        if navigation.needs_sign_in {
            return self.report("", Silence::Fine).await;
        }
        if let Some(cause) = navigation.failure {
            bail!(Network, "The page did not load: {cause}. Check the address, or try again later.");
        }
        if navigation.commits == 0 && navigation.pending.is_some() && !self.monitor.log().is_blocked() {
            bail!(
                Timeout,
                "The server has not answered yet, and the tab is still waiting. Look again later, or go elsewhere."
            );
        }
        if navigation.commits == 0 && !navigation.same_document && !self.monitor.log().is_blocked() {
            return self.went_nowhere(destination).await;
        }
        if !self.is_trusted() {
            // The page that was left may have been one that allows no debugger.
            self.connect().await?;
            self.fallback = None;
        }
        if !navigation.is_under_way() {
            self.settle(if navigation.commits == 0 { 200 } else { 0 }).await;
        }
        self.report(if navigation.commits == 0 { "Moved within the page." } else { "" }, Silence::Fine).await
    }

    async fn went_nowhere(self, destination: &Destination) -> Result<Output> {
        if let Destination::Back(_) | Destination::Forward(_) = destination {
            let now = self.cx.top_frame().await?;
            // A step to the blank page that a tab starts with is the one that sends no events.
            if now.url != self.frame.url {
                return Ok(Output { navigated: true, ..Output::text(self.new_page().await?) });
            }
            bail!(NotApplied, "The tab's history has no page that far in that direction. Navigate to a URL instead.");
        }
        let downloading = |log: &Log| !log.action.downloads.is_empty();
        match self.cx.env.within(DOWNLOAD_MS, self.monitor.until(downloading)).await {
            Some(()) => self.report("That address is a file, so the tab stayed where it was.", Silence::Fine).await,
            None => bail!(NotApplied, "The tab stayed where it was: the server sent no page, or the load was stopped."),
        }
    }
}
