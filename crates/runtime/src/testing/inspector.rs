use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

use async_trait::async_trait;
use protocol::{Result, TabId};

use crate::ports::{ConsoleMessage, Emulation, Inspector, Listener, Observation, Watch};

type Sink = Rc<dyn Fn(Observation)>;

/// Developer tools that see what a test makes up.
#[derive(Default)]
pub struct FakeInspector {
    /// Those that were evaluated. None has a value.
    pub scripts: RefCell<Vec<String>>,
    /// Those of every element.
    pub listeners: RefCell<Vec<Listener>>,
    /// The last that was asked for.
    pub emulation: RefCell<Emulation>,
    sinks: RefCell<Vec<(TabId, Weak<Sink>)>>,
}

impl FakeInspector {
    pub fn emit(&self, tab: TabId, observation: Observation) {
        let sinks = self.sinks.borrow().clone();
        for sink in sinks.iter().filter(|(watched, _)| *watched == tab).filter_map(|(_, sink)| sink.upgrade()) {
            sink(observation.clone());
        }
    }
}

#[async_trait(?Send)]
impl Inspector for FakeInspector {
    async fn watch(&self, tab: TabId, sink: Sink) -> Result<Watch> {
        let kept = Rc::new(sink);
        self.sinks.borrow_mut().push((tab, Rc::downgrade(&kept)));
        Ok(Box::new(kept))
    }

    async fn catch_up(&self, _: TabId) -> Vec<ConsoleMessage> {
        Vec::new()
    }

    async fn emulate(&self, _: TabId, emulation: &Emulation) -> Result<Watch> {
        self.emulation.replace(emulation.clone());
        Ok(Box::new(()))
    }

    async fn evaluate(&self, _: TabId, source: &str) -> Result<Option<String>> {
        self.scripts.borrow_mut().push(source.into());
        Ok(None)
    }

    async fn listeners(&self, _: TabId, _: &str, _: bool) -> Result<Vec<Listener>> {
        Ok(self.listeners.borrow().clone())
    }
}
