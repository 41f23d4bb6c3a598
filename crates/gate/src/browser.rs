//! What a call can have the browser do besides input: tabs, windows, dialogs, pictures and the developer tools. Each
//! takes its clearance, or makes its own check.

use std::rc::Rc;

use protocol::{
    Result, TabId,
    page::{Rect, act::Traverse},
};
use runtime::{
    Env,
    ports::{ConsoleMessage, Emulation, Frame, Listener, Observation, Picture, TabEvent, Watch, Watching, Window},
};

use crate::{Cx, DialogClearance, Route, ScriptClearance, pages::call_page, state::raw};

/// Reports what happens in a tab until the result is dropped. None where the browser cannot tell.
pub fn watch_tab(env: &Env, tab: TabId, report: Rc<dyn Fn(TabEvent)>) -> Option<Watching> {
    Some(raw(env).driver.get().ok()?.watch(tab, report))
}

/// Where the content module stands in for dialogs, what it names a watched tab by.
pub fn dialog_key(env: &Env, tab: TabId) -> Option<String> {
    raw(env).driver.get().ok()?.dialog_key(tab)
}

pub async fn window(env: &Env, window: i64) -> Result<Window> {
    raw(env).driver.get()?.window(window).await
}

pub async fn decode_picture(env: &Env, bytes: &[u8]) -> Result<Box<dyn Picture>> {
    raw(env).camera.get()?.decode(bytes).await
}

/// A blank tab that a call has opened. It is closed when this is dropped, unless it is kept.
pub struct NewTab {
    env: Rc<Env>,
    pub id: TabId,
    kept: bool,
}

impl NewTab {
    pub fn keep(mut self) -> TabId {
        self.kept = true;
        self.id
    }

    pub async fn close(mut self) {
        self.kept = true;
        raw(&self.env).tabs.close(self.id).await.ok();
    }
}

impl Drop for NewTab {
    fn drop(&mut self) {
        if !self.kept {
            let (env, tab) = (self.env.clone(), self.id);
            self.env.spawn(async move { drop(raw(&env).tabs.close(tab).await) });
        }
    }
}

impl Cx {
    /// Opens a blank tab in the background, in which [`Cx::travel`] can then load the route.
    pub async fn open_tab_for(&self, _route: &Route) -> Result<NewTab> {
        let id = raw(&self.env).tabs.open("about:blank").await?.id;
        Ok(NewTab { env: self.env.clone(), id, kept: false })
    }

    /// Leaves a tab that was opened for reading in front of the user, and makes it the session's, if it shows a site
    /// that they named in their conversation. Otherwise the tab closes. Returns whether it was kept.
    pub async fn hand_over(&self, tab: NewTab, url: &str) -> Result<bool> {
        let Some(place) = policy::Place::of_url(url).filter(|_| self.session.kind == runtime::Kind::Chat) else {
            return Ok(false);
        };
        if !self.judge(|judge| judge.is_named(&place.site)).await? {
            return Ok(false);
        }
        let tab = tab.keep();
        self.session.tab.set(Some(tab));
        self.activate_tab(tab).await.map(|()| true)
    }

    /// Sends the tab on its way, and does not wait for the page.
    pub async fn start_loading(&self, tab: TabId, route: &Route) -> Result<()> {
        raw(&self.env).tabs.navigate(tab, route.url()).await
    }

    /// Opens a tab in place of a pop-up that the browser refused.
    pub async fn open_popup(&self, url: &str) -> Result<TabId> {
        self.allow_popup(url).await?;
        Ok(raw(&self.env).tabs.open(url).await?.id)
    }

    /// Any question is asked first. The future that it gives closes the tab.
    pub async fn close_tab(&self, tab: TabId) -> Result<impl Future<Output = Result<()>>> {
        self.allow_close(tab).await?;
        Ok(raw(&self.env).tabs.close(tab))
    }

    /// Brings the tab and its window to the front.
    pub async fn activate_tab(&self, tab: TabId) -> Result<()> {
        raw(&self.env).tabs.activate(tab).await
    }

    pub async fn reload_tab(&self, tab: TabId) -> Result<()> {
        self.allow_write(tab).await?;
        raw(&self.env).driver.get()?.reload(tab).await
    }

    /// Asks the page to go `delta` steps through its history. Leaving a page needs no grant for it.
    pub async fn traverse(&self, deadline_ms: u64, top: &Frame, delta: i32) -> Result<()> {
        self.allow_write(top.tab).await?;
        call_page(&self.env, deadline_ms, top, &Traverse { delta }).await
    }

    /// One step through the tab's history, as the browser's own buttons take it.
    pub async fn step_history(&self, tab: TabId, back: bool) -> Result<()> {
        self.allow_write(tab).await?;
        raw(&self.env).driver.get()?.step_history(tab, back).await
    }

    pub async fn resize_window(&self, tab: TabId, size: (u32, u32), left: Option<i32>, top: Option<i32>) -> Result<()> {
        self.allow_write(tab).await?;
        let window = self.env.ports.tabs.get(tab).await?.window;
        raw(&self.env).driver.get()?.resize_window(window, size, left, top).await
    }

    pub async fn answer_dialog(&self, clearance: &DialogClearance, text: &str) -> Result<()> {
        crate::input::count_input(&self.session);
        raw(&self.env).driver.get()?.answer_dialog(clearance.tab, clearance.accept, text).await
    }

    /// A picture of the tab whose top frame this is. The caller covers its secrets.
    pub async fn capture(&self, top: &Frame, area: Option<Rect>) -> Result<Box<dyn Picture>> {
        self.allow_read(top).await?;
        raw(&self.env).camera.get()?.capture(top.tab, area).await
    }

    /// As [`Inspector::evaluate`](runtime::ports::Inspector::evaluate).
    pub async fn evaluate(&self, clearance: &ScriptClearance, source: &str) -> Result<Option<String>> {
        raw(&self.env).inspector.get()?.evaluate(clearance.tab, source).await
    }

    /// Passes the console messages and requests of the call's tab to `sink`. Each names its document, and the caller
    /// shows only those that are in reach.
    pub async fn watch_logs(&self, sink: Rc<dyn Fn(Observation)>) -> Result<Watch> {
        raw(&self.env).inspector.get()?.watch(self.tab()?, sink).await
    }

    /// As [`Inspector::emulate`](runtime::ports::Inspector::emulate), for the call's tab.
    pub async fn emulate(&self, emulation: &Emulation) -> Result<Watch> {
        self.allow_write(self.tab()?).await?;
        raw(&self.env).inspector.get()?.emulate(self.tab()?, emulation).await
    }

    /// The messages that [`Cx::watch_logs`] has missed, where the browser does not report them as they come.
    pub async fn missed_messages(&self) -> Result<Vec<ConsoleMessage>> {
        Ok(raw(&self.env).inspector.get()?.catch_up(self.tab()?).await)
    }

    /// As [`Inspector::listeners`](runtime::ports::Inspector::listeners).
    pub async fn listeners(&self, frame: &Frame, marker: &str, ancestors: bool) -> Result<Vec<Listener>> {
        self.allow_read(frame).await?;
        raw(&self.env).inspector.get()?.listeners(frame.tab, marker, ancestors).await
    }
}
