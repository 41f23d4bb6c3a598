use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
};

use async_trait::async_trait;
use protocol::{Error, Result, TabId, ids::TOP_FRAME, input::InputEvent};

use super::FakeBrowser;
use crate::ports::{Driver, Input, Stage, TabEvent, Tabs, Watching, Window};

type Report = Rc<dyn Fn(TabEvent)>;

/// Reports the events that a test makes up, and the loads of the fake browser's tabs.
pub struct FakeDriver {
    /// Whether each dialog was accepted, and with what text.
    pub dialog_answers: RefCell<Vec<(bool, String)>>,
    pub window: RefCell<Window>,
    /// Unless a test turns it off, a tab that is sent somewhere has loaded at once.
    pub loads_at_once: Cell<bool>,
    browser: Rc<FakeBrowser>,
    watchers: RefCell<Vec<(TabId, Weak<Report>)>>,
}

impl FakeDriver {
    pub(super) fn of(browser: &Rc<FakeBrowser>) -> Rc<Self> {
        let driver = Rc::new(Self {
            dialog_answers: RefCell::default(),
            window: RefCell::default(),
            loads_at_once: Cell::new(true),
            browser: browser.clone(),
            watchers: RefCell::default(),
        });
        let weak = Rc::downgrade(&driver);
        browser.on_navigate(move |tab, url| {
            if let Some(driver) = weak.upgrade().filter(|driver| driver.loads_at_once.get()) {
                driver.load(tab, url);
            }
        });
        driver
    }

    pub fn emit(&self, tab: TabId, event: TabEvent) {
        let watchers = self.watchers.borrow().clone();
        for report in watchers.iter().filter(|(watched, _)| *watched == tab).filter_map(|(_, it)| it.upgrade()) {
            report(event.clone());
        }
    }

    /// One stage of a navigation of the top frame.
    pub fn advance(&self, tab: TabId, url: &str, stage: Stage) {
        if stage == Stage::Committed {
            self.browser.set_url(tab, url);
        }
        if let Some(state) = self.browser.tabs.borrow_mut().iter_mut().find(|state| state.id == tab) {
            state.loading = matches!(stage, Stage::Started | Stage::Committed | Stage::Parsed);
        }
        self.emit(tab, TabEvent::Navigation { frame: TOP_FRAME, url: url.into(), stage });
    }

    /// A whole navigation, as when a link is followed.
    pub fn load(&self, tab: TabId, url: &str) {
        for stage in [Stage::Started, Stage::Committed, Stage::Parsed, Stage::Loaded] {
            self.advance(tab, url, stage);
        }
    }
}

#[async_trait(?Send)]
impl Driver for FakeDriver {
    fn watch(&self, tab: TabId, report: Report) -> Watching {
        let kept = Rc::new(report);
        self.watchers.borrow_mut().push((tab, Rc::downgrade(&kept)));
        Box::new(kept)
    }

    fn dialog_key(&self, _: TabId) -> Option<String> {
        None
    }

    async fn answer_dialog(&self, tab: TabId, accept: bool, text: &str) -> Result<()> {
        self.dialog_answers.borrow_mut().push((accept, text.into()));
        self.emit(tab, TabEvent::DialogClosed);
        Ok(())
    }

    /// A fake tab has no history, and a browser says nothing at the end of one.
    async fn step_history(&self, _: TabId, _: bool) -> Result<()> {
        Ok(())
    }

    async fn reload(&self, tab: TabId) -> Result<()> {
        self.load(tab, &self.browser.get(tab).await?.url);
        Ok(())
    }

    async fn window(&self, _: i64) -> Result<Window> {
        Ok(self.window.borrow().clone())
    }

    async fn resize_window(&self, _: i64, size: (u32, u32), left: Option<i32>, top: Option<i32>) -> Result<()> {
        let mut window = self.window.borrow_mut();
        (window.width, window.height) = (size.0.into(), size.1.into());
        window.left = left.map_or(window.left, i64::from);
        window.top = top.map_or(window.top, i64::from);
        Ok(())
    }
}

type Receiver = Rc<dyn Fn(TabId, &InputEvent)>;

/// Trusted input that is noted, and handed to whatever plays the page.
#[derive(Default)]
pub struct FakeInput {
    pub sent: RefCell<Vec<InputEvent>>,
    /// Why the tab cannot have trusted input, if a test says so.
    pub refusal: RefCell<Option<Error>>,
    receiver: RefCell<Option<Receiver>>,
}

impl FakeInput {
    pub fn deliver_to(&self, receiver: impl Fn(TabId, &InputEvent) + 'static) {
        self.receiver.replace(Some(Rc::new(receiver)));
    }
}

#[async_trait(?Send)]
impl Input for FakeInput {
    async fn prepare(&self, _: TabId) -> Result<()> {
        self.refusal.borrow().clone().map_or(Ok(()), Err)
    }

    async fn send(&self, tab: TabId, events: &[InputEvent]) -> Result<()> {
        self.prepare(tab).await?;
        self.sent.borrow_mut().extend_from_slice(events);
        if let Some(receiver) = self.receiver.borrow().clone() {
            for event in events {
                receiver(tab, event);
            }
        }
        Ok(())
    }

    fn set_acting(&self, _: TabId, _: bool) {}
}
