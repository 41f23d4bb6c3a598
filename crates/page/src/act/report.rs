//! The text of an action's result.

use gate::Output;
use protocol::{
    Error, Result, TabId, error,
    ids::TOP_FRAME,
    page::act::{Aftermath, Disarm},
    text::clip,
};
use runtime::ports::{Dialog, Frame};
use url::Url;

use super::{action::Action, log::Opened, news};

/// What it means if the page shows no change.
#[derive(Clone, Copy, PartialEq)]
pub enum Silence<'a> {
    /// The action may have done nothing, and the result must say so.
    Suspect,
    /// As `Suspect`, unless the focus has left the element with this label.
    UnlessFocusLeft(&'a str),
    /// The action has been checked in another way.
    Fine,
}

const HIDDEN: &str = "The tab is in the background, where the browser pauses animation frames and slows timers. \
                      If the page needs them, switch to the tab.";

const ALLOW_POPUPS: &str = "The user can allow pop-ups for this site, in the bar above the page.";

pub fn hidden_note(hidden: bool) -> String {
    if hidden { format!(" {HIDDEN}") } else { String::new() }
}

impl Action<'_> {
    /// The result of the action, under `headline`.
    pub async fn report(mut self, headline: &str, silence: Silence<'_>) -> Result<Output> {
        self.await_held().await?;
        if self.monitor.log().cancelled || self.monitor.log().action.crashed {
            self.refuse_if_blocked()?;
        }
        if self.monitor.log().closed {
            return Ok(Output { navigated: true, ..Output::text(format!("{headline} The tab closed.")) });
        }
        if let Some(note) = self.page_sign_in() {
            return Ok(Output { navigated: true, ..Output::text(format!("{headline}\n{note}").trim()) });
        }
        let (cx, acted_on) = (self.cx, (self.frame.id == TOP_FRAME && self.armed).then(|| self.frame.clone()));
        let (top, aftermath) = futures::join!(cx.top_frame(), self.aftermath());
        let top = top.or_else(|fault| acted_on.ok_or(fault))?;
        let navigation = self.monitor.log().action.navigation.clone();
        let navigated = navigation.commits > 0 || navigation.failure.is_some();
        let mut lines = news::since_last_call(self.cx, &self.frame).await;
        let mut notes = self.tab_notes(&aftermath).await;
        notes.extend(self.page_notes(&aftermath));
        notes.extend(self.network_notes().await);
        notes.extend(self.dialog_note(&top).await);

        let mut body = String::new();
        let mut headline = headline.to_owned();
        if let Some(cause) = &navigation.failure {
            notes.push(format!("The page that it led to did not load: {cause}."));
        } else if navigated {
            body = self.new_page().await?;
        } else if self.monitor.log().dialog.is_none() {
            notes.extend(self.address_note().await);
            let (effect, news) = futures::join!(self.effect(&top), news::news_of(self.cx, &top));
            for message in &news.passed {
                match u64::from(message.age_ms) > self.cx.env.now() - self.began_at {
                    true => lines.push(format!("Before this action, a {}", news::came_and_went(message))),
                    false => notes.push(format!("A {}", news::came_and_went(message))),
                }
            }
            let told = std::mem::replace(&mut self.monitor.edit().pdfs_told, news.pdfs.clone());
            notes.extend(news.pdfs.iter().filter(|url| !told.contains(url)).map(|url| news::pdf_note(url)));
            lines.push(effect.earlier);
            body = effect.text;
            if let Silence::UnlessFocusLeft(before) = silence {
                let focused = aftermath.focused.as_deref().filter(|now| *now != before);
                notes.extend(focused.map(|label| format!("The focus is on {label}.")));
            }
            if !effect.changed && notes.is_empty() && silence != Silence::Fine && !navigation.is_under_way() {
                let waited = self.cx.env.now() - self.acted_at;
                headline += &format!(" No change after {waited} ms.{}", hidden_note(aftermath.hidden));
            }
        }
        notes.extend(news::script_errors(&aftermath.script));
        lines.extend([headline, notes.join("\n"), body]);
        lines.extend(self.unfinished_note());
        lines.extend(self.fallback_note());
        lines.retain(|line| !line.trim().is_empty());
        let text = lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n");
        Ok(Output { navigated, ..Output::text(text) })
    }

    /// Fails with `fault`, followed by whatever the action did change.
    pub async fn fail<T>(self, fault: Error) -> Result<T> {
        let told = self.report(&fault.message, Silence::Fine).await;
        Err(Error::new(fault.code, told.map_or(fault.message, |output| output.text)))
    }

    async fn aftermath(&mut self) -> Aftermath {
        if !std::mem::take(&mut self.armed) {
            return Aftermath::default();
        }
        crate::with_refs(self.cx, &self.frame, &Disarm {}).await.unwrap_or_default()
    }

    /// A page that cannot be read must not turn an action that happened into a failure.
    async fn effect(&self, top: &Frame) -> crate::Effect {
        crate::changes::effect_under(self.cx, top.clone()).await.unwrap_or_else(|fault| crate::Effect {
            text: format!("Its effect could not be read. {}", fault.message),
            changed: true,
            ..Default::default()
        })
    }

    /// The start of the document that the tab now shows, if that is in reach.
    pub async fn new_page(&self) -> Result<String> {
        let top = self.cx.top_frame().await?;
        let status = self.monitor.log().action.navigation.status.filter(|status| *status >= 400);
        let status = status.map(|status| format!("The server answered with HTTP {status}.\n")).unwrap_or_default();
        let view = match self.cx.may_show(&top).await && self.monitor.log().dialog.is_none() {
            true => crate::short_view(self.cx).await,
            false => Err(error!(PermissionDenied, "Take a snapshot to read it.")),
        };
        match view {
            Ok(view) => Ok(format!("{status}{view}")),
            Err(fault) => Ok(format!("{status}The tab shows {}. {}", self.describe_tab().await?, fault.message)),
        }
    }

    async fn describe_tab(&self) -> Result<String> {
        let tab = self.cx.env.ports.tabs.get(self.frame.tab).await?;
        Ok(self.cx.describe_page(&tab.url, &tab.title).await)
    }

    async fn address_note(&self) -> Option<String> {
        let moved = self.monitor.log().action.navigation.same_document;
        let url = if moved { self.cx.top_frame().await.ok()?.url } else { return None };
        (url != self.frame.url).then(|| format!("The address is now {}", clip(&url, 300)))
    }

    /// The tab has no page to tell of until the user has signed in.
    fn page_sign_in(&self) -> Option<String> {
        let log = self.monitor.log();
        log.sign_in.as_ref().filter(|_| log.action.navigation.needs_sign_in).map(news::sign_in_note)
    }

    async fn tab_notes(&self, aftermath: &Aftermath) -> Vec<String> {
        let opened = std::mem::take(&mut self.monitor.edit().opened);
        let mut notes = Vec::new();
        for Opened { tab, url } in &opened {
            notes.push(self.adopt(*tab, url).await);
        }
        // One press opens one pop-up, as in the browser.
        if let Some(blocked) = aftermath.blocked_tabs.first().filter(|_| opened.is_empty()) {
            notes.push(self.replace_popup(blocked).await);
        }
        notes
    }

    async fn adopt(&self, tab: TabId, url: &str) -> String {
        self.cx.adopt_tab(tab).await.ok();
        format!("It opened tab {tab}: {}", self.cx.describe_page(url, "").await)
    }

    async fn replace_popup(&self, url: &str) -> String {
        match Url::parse(url).as_ref().map(Url::scheme) {
            Ok("http" | "https") => match self.cx.open_popup(url).await {
                Ok(tab) => format!(
                    "{}\nThat tab stands in for a blocked pop-up, and cannot answer the page. A sign-in needs that. {ALLOW_POPUPS}",
                    self.adopt(tab, url).await
                ),
                Err(fault) => format!("The tab that it asked for was not opened. {}", fault.message),
            },
            Ok("blob") => {
                format!("A pop-up for the file {} was blocked. Read it by that address. {ALLOW_POPUPS}", clip(url, 200))
            }
            _ => format!("A pop-up was blocked. {ALLOW_POPUPS}"),
        }
    }

    async fn network_notes(&self) -> Vec<String> {
        let (downloads, aborted) = {
            let log = self.monitor.log();
            (log.action.downloads.clone(), log.action.navigation.aborted)
        };
        let mut notes = Vec::new();
        for download in downloads {
            if download.is_from(&self.frame.url) || (aborted && download.referrer.is_empty()) {
                notes.push(format!("It started {}", news::take_download(self.cx, &self.frame, &download).await));
            }
        }
        let log = self.monitor.log();
        notes
            .extend(news::failed_requests(&log.action.failures, &self.frame.url).map(|failure| format!("A {failure}")));
        notes.extend(log.sign_in.as_ref().map(news::sign_in_note));
        notes
    }

    fn page_notes(&self, aftermath: &Aftermath) -> Vec<String> {
        let log = self.monitor.log();
        let mut notes: Vec<String> = aftermath.invalid.iter().map(|message| format!("Not valid: {message}")).collect();
        let chooser =
            aftermath.chooser.as_deref().or(log.action.chooser.then_some("a file input that it keeps to itself"));
        notes.extend(
            chooser.map(|input| format!("File chooser requested by {input}. None was opened: upload a file instead.")),
        );
        notes.extend(news::wishes(&aftermath.script));
        notes
    }

    pub async fn dialog_note(&self, top: &Frame) -> Option<String> {
        let dialog = self.monitor.log().dialog.clone()?;
        let shown = self.cx.may_show(top).await;
        Some(describe_dialog(&if shown { dialog } else { Dialog { kind: dialog.kind, ..Dialog::default() } }))
    }

    fn unfinished_note(&self) -> Option<String> {
        let log = self.monitor.log();
        match &log.action {
            _ if log.dialog.is_some() => None,
            action if action.navigation.is_under_way() => Some("A page is still loading."),
            action if !action.requests.is_empty() => Some("Requests are still open, so more may change."),
            _ => self.restless.then_some("The page is still changing."),
        }
        .map(Into::into)
    }

    /// Said once for each cause.
    fn fallback_note(&self) -> Option<String> {
        let cause = self.fallback.clone()?;
        let told = self.monitor.edit().fallback_told.replace(cause.clone());
        (told.as_ref() != Some(&cause)).then(|| format!("{cause} Input is synthetic, which a few pages ignore."))
    }
}

pub fn describe_dialog(dialog: &Dialog) -> String {
    let quoted = |text: &str| format!("{:?}", clip(text, 500));
    match dialog.kind.as_str() {
        "beforeunload" => "Dialog open: the page asks whether to leave it, as changes may not be saved. \
                           Accept the dialog to leave, or dismiss it to stay."
            .into(),
        "prompt" if !dialog.default.is_empty() => {
            format!(
                "Dialog open: prompt {}, offering {}. Accept or dismiss it.",
                quoted(&dialog.message),
                quoted(&dialog.default)
            )
        }
        kind => format!("Dialog open: {kind} {}. Accept or dismiss it.", quoted(&dialog.message)),
    }
}
