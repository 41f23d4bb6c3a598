//! A lasting connection to the content module of one document. In Chrome, a single message opens and closes a channel
//! of its own, which takes longer than most calls do.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use futures::channel::oneshot;
use js_sys::Array;
use runtime::ports::Frame;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::api;

pub enum Delivery {
    Answered(String),
    /// Nothing in the document listens, so the message had no effect.
    Unheard,
    Lost,
}

impl Delivery {
    /// From the browser's words for a failure.
    pub fn failed(reason: &str) -> Self {
        if reason.contains("Receiving end does not exist") { Self::Unheard } else { Self::Lost }
    }
}

struct Line {
    port: JsValue,
    sent: Cell<u32>,
    waiting: RefCell<HashMap<u32, oneshot::Sender<Delivery>>>,
}

// By the id of the document.
thread_local!(static LINES: RefCell<HashMap<String, Rc<Line>>> = RefCell::default());

/// Whether the document has answered, and has not gone since.
pub fn is_open(document: &str) -> bool {
    LINES.with_borrow(|lines| {
        lines.get(document).is_some_and(|line| line.sent.get() > line.waiting.borrow().len() as u32)
    })
}

pub async fn send(frame: &Frame, document: &str, message: &str) -> Delivery {
    let known = LINES.with_borrow(|lines| lines.get(document).cloned());
    let Some(line) = known.or_else(|| connect(frame, document)) else { return Delivery::Lost };
    let (number, (answer, answered)) = (line.sent.replace(line.sent.get().wrapping_add(1)), oneshot::channel());
    if api::invoke(&line.port, "postMessage", &[Array::of2(&number.into(), &message.into()).into()]).is_err() {
        return Delivery::Lost;
    }
    line.waiting.borrow_mut().insert(number, answer);
    answered.await.unwrap_or(Delivery::Lost)
}

fn connect(frame: &Frame, document: &str) -> Option<Rc<Line>> {
    let to = api::to_js(&json!({"documentId": document}));
    let port = api::call_sync("tabs.connect", &[(frame.tab as f64).into(), to]).ok()?;
    let line = Rc::new(Line { port, sent: Cell::new(0), waiting: RefCell::default() });
    let listen = |event: &str, handle: fn(&Line, JsValue) -> bool| {
        let (weak, document) = (Rc::downgrade(&line), document.to_owned());
        let listener = Closure::<dyn Fn(JsValue)>::new(move |given| {
            if let Some(line) = weak.upgrade().filter(|line| !handle(line, given)) {
                LINES.with_borrow_mut(|lines| lines.retain(|id, open| *id != document || !Rc::ptr_eq(open, &line)));
            }
        });
        api::invoke(&line.port, &format!("{event}.addListener"), &[listener.into_js_value()]).ok()
    };
    listen("onMessage", Line::hear)?;
    listen("onDisconnect", Line::end)?;
    LINES.with_borrow_mut(|lines| lines.insert(document.into(), line.clone()));
    Some(line)
}

impl Line {
    /// Tells whether the line is still of use. A module that has crashed answers with no text.
    fn hear(&self, message: JsValue) -> bool {
        let [number, text] = ["0", "1"].map(|at| api::get(&message, at));
        let waiting = number.as_f64().and_then(|number| self.waiting.borrow_mut().remove(&(number as u32)));
        waiting.map(|answer| answer.send(text.as_string().map_or(Delivery::Unheard, Delivery::Answered)));
        text.is_string()
    }

    fn end(&self, _port: JsValue) -> bool {
        let reason = api::get(&js_sys::global(), "chrome.runtime.lastError.message").as_string().unwrap_or_default();
        self.waiting.take().into_values().for_each(|answer| drop(answer.send(Delivery::failed(&reason))));
        false
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        api::invoke(&self.port, "disconnect", &[]).ok();
    }
}
