//! Tells those who look on, such as a recording, what each call does.

use std::rc::Rc;

use async_trait::async_trait;
use protocol::{Result, TabId, input::Point, page::Target, workflows::Clicking};
use runtime::{Env, ports::Frame};

use crate::{Cx, Gesture, Output, state};

/// Something that the gate has cleared, and that is about to happen.
#[derive(Clone, Copy)]
pub enum Intent<'a> {
    Gesture {
        frame: &'a Frame,
        target: &'a Target,
        gesture: &'a Gesture,
    },
    /// How the click that was cleared last is made.
    Clicking(&'a Clicking),
    Navigate {
        url: &'a str,
    },
    /// `typed` says that it is given a text of the caller's.
    Dialog {
        message: &'a str,
        accept: bool,
        typed: bool,
    },
}

/// It only looks on: it can neither fail nor change a call.
#[async_trait(?Send)]
pub trait Observer {
    async fn before_call(&self, _cx: &Cx) {}
    async fn intend(&self, _cx: &Cx, _intent: Intent<'_>) {}
    /// A click is about to be made at this point of the top frame's viewport.
    async fn clicking(&self, _cx: &Cx, _at: Point) {}
    /// The call, or an action of it, has opened a tab.
    fn opened_tab(&self, _cx: &Cx, _tab: TabId) {}
    async fn after_call(&self, _cx: &Cx, _result: &Result<Output>) {}
}

/// Has `observer` told of every session's calls, after those that were added before it.
pub fn add(env: &Env, observer: impl Observer + 'static) {
    state::worker(env).observers.borrow_mut().push(Rc::new(observer));
}

impl Cx {
    pub(crate) fn observers(&self) -> Vec<Rc<dyn Observer>> {
        state::worker(&self.env).observers.borrow().clone()
    }

    pub(crate) async fn note_intent(&self, intent: Intent<'_>) {
        for observer in self.observers() {
            observer.intend(self, intent).await;
        }
    }

    pub async fn note_clicking(&self, clicking: &Clicking) {
        self.note_intent(Intent::Clicking(clicking)).await;
    }

    pub async fn note_click(&self, at: Point) {
        for observer in self.observers() {
            observer.clicking(self, at).await;
        }
    }
}
