use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use async_trait::async_trait;
use protocol::{
    FrameId, Result, TabId, error,
    page::{PageCall, view::Placement},
};

use crate::ports::{Frame, PageLink, Pages, Tab, TabControl, Tabs};

type Handler = Rc<dyn Fn(&Frame, &str) -> String>;
type Navigated = Rc<dyn Fn(TabId, &str)>;

/// A page takes this many refs whenever it is lent the counter.
const REFS_PER_LEASE: u64 = 100;

/// Tabs of one frame each, whose pages answer the calls that a test sets up.
#[derive(Default)]
pub struct FakeBrowser {
    pub tabs: RefCell<Vec<Tab>>,
    last_id: Cell<TabId>,
    handlers: RefCell<HashMap<&'static str, Handler>>,
    navigated: RefCell<Option<Navigated>>,
}

impl FakeBrowser {
    pub fn add_tab(&self, url: &str) -> TabId {
        let id = self.last_id.get() + 1;
        self.last_id.set(id);
        self.tabs.borrow_mut().push(Tab { id, url: url.into(), active: id == 1, ..Tab::default() });
        id
    }

    pub fn set_url(&self, id: TabId, url: &str) {
        if let Some(tab) = self.tabs.borrow_mut().iter_mut().find(|tab| tab.id == id) {
            tab.url = url.into();
        }
    }

    pub(super) fn on_navigate(&self, listener: impl Fn(TabId, &str) + 'static) {
        self.navigated.replace(Some(Rc::new(listener)));
    }

    pub fn answer<C: PageCall>(&self, answer: impl Fn(&Frame, C) -> Result<C::Reply> + 'static) {
        let handler = move |frame: &Frame, json: &str| {
            let call = serde_json::from_str(json).expect("the call is well formed");
            serde_json::to_string(&answer(frame, call)).expect("replies are plain data")
        };
        self.handlers.borrow_mut().insert(C::NAME, Rc::new(handler));
    }
}

#[async_trait(?Send)]
impl Tabs for FakeBrowser {
    async fn get(&self, id: TabId) -> Result<Tab> {
        let tab = self.tabs.borrow().iter().find(|tab| tab.id == id).cloned();
        tab.ok_or_else(|| error!(NotFound, "Tab {id} is closed."))
    }

    async fn list(&self) -> Result<Vec<Tab>> {
        Ok(self.tabs.borrow().clone())
    }

    async fn active(&self) -> Result<Option<Tab>> {
        Ok(self.tabs.borrow().iter().find(|tab| tab.active).cloned())
    }
}

#[async_trait(?Send)]
impl TabControl for FakeBrowser {
    async fn open(&self, url: &str) -> Result<Tab> {
        self.get(self.add_tab(url)).await
    }

    async fn navigate(&self, id: TabId, url: &str) -> Result<()> {
        self.set_url(id, url);
        if let Some(listener) = self.navigated.borrow().clone() {
            listener(id, url);
        }
        Ok(())
    }

    async fn activate(&self, id: TabId) -> Result<()> {
        self.tabs.borrow_mut().iter_mut().for_each(|tab| tab.active = tab.id == id);
        Ok(())
    }

    async fn close(&self, id: TabId) -> Result<()> {
        self.tabs.borrow_mut().retain(|tab| tab.id != id);
        Ok(())
    }
}

#[async_trait(?Send)]
impl Pages for FakeBrowser {
    async fn frame(&self, tab: TabId, id: FrameId) -> Result<Frame> {
        Ok(Frame { tab, id, url: self.get(tab).await?.url, ..Frame::default() })
    }

    async fn frames(&self, tab: TabId) -> Result<Vec<Frame>> {
        Ok(vec![self.frame(tab, protocol::ids::TOP_FRAME).await?])
    }
}

#[async_trait(?Send)]
impl PageLink for FakeBrowser {
    async fn placement(&self, _: &Frame) -> Result<Placement> {
        Ok(Placement::default())
    }

    async fn start(&self, _: &Frame) -> Result<()> {
        Ok(())
    }

    async fn tap(&self, _: &Frame) -> Result<()> {
        Ok(())
    }

    async fn send(&self, frame: &Frame, message: String) -> Result<String> {
        let (name, json) = message.split_once('\n').unwrap_or_default();
        let handler = self.handlers.borrow().get(name).cloned();
        if handler.is_none() && name == protocol::page::view::LEASED {
            let lease: serde_json::Value = serde_json::from_str(json).expect("the call is well formed");
            let inner = format!("{}\n{}", lease["name"].as_str().unwrap_or_default(), lease["call"]);
            let end = lease["next"].as_u64().unwrap_or_default() + REFS_PER_LEASE;
            return Ok(format!(r#"{{"Ok":[{end},{}]}}"#, self.send(frame, inner).await?));
        }
        Ok(handler.ok_or_else(|| error!(RestrictedPage, "This page does not answer {name}."))?(frame, json))
    }
}
