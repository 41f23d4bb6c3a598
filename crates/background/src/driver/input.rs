//! Trusted input, through the `Input` domain of the DevTools protocol.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use async_trait::async_trait;
use futures::future::join_all;
use protocol::{
    Result, TabId, error,
    input::{Button, InputEvent, Key, Modifiers, Point},
};
use runtime::ports::Input;
use serde_json::{Value, json};

use crate::{api, debugger};

#[derive(Default)]
pub struct Trusted {
    drags: RefCell<HashMap<TabId, Rc<Drag>>>,
}

/// A drag in progress. If the page makes it an HTML drag, Chrome hands its data over instead of starting the system's
/// drag loop, and the rest must be sent as drag events.
struct Drag {
    data: Rc<RefCell<Option<Value>>>,
    entered: std::cell::Cell<bool>,
    _events: debugger::Subscription,
}

#[async_trait(?Send)]
impl Input for Trusted {
    async fn prepare(&self, tab: TabId) -> Result<()> {
        debugger::attach(tab).await
    }

    async fn send(&self, tab: TabId, events: &[InputEvent]) -> Result<()> {
        match events {
            [InputEvent::Drag(at)] => self.drag(tab, *at).await,
            [release @ InputEvent::Up(at, ..)] => self.release(tab, *at, release).await,
            _ => dispatch(tab, events).await,
        }
    }

    fn set_acting(&self, tab: TabId, on: bool) {
        super::replies::pause_documents(tab, on);
        api::fire(
            "debugger.sendCommand",
            &[json!({"tabId": tab}), json!("Page.setInterceptFileChooserDialog"), json!({"enabled": on})],
        );
        // This is how every action ends, a stopped one too, and the user's own drags must work again.
        if let Some(drag) = self.drags.borrow_mut().remove(&tab).filter(|_| !on) {
            for (method, params) in
                [("Input.cancelDragging", json!({})), ("Input.setInterceptDrags", json!({"enabled": false}))]
            {
                api::fire("debugger.sendCommand", &[json!({"tabId": tab}), json!(method), params]);
            }
            drop(drag);
        }
    }
}

impl Trusted {
    async fn drag(&self, tab: TabId, at: Point) -> Result<()> {
        let running = self.drags.borrow().get(&tab).cloned();
        let drag = match running {
            Some(drag) => drag,
            None => self.begin_drag(tab).await?,
        };
        if drag.data.borrow().is_none() {
            return dispatch(tab, &[InputEvent::Drag(at)]).await;
        }
        drag.send(tab, "dragOver", at).await
    }

    async fn begin_drag(&self, tab: TabId) -> Result<Rc<Drag>> {
        let data = Rc::new(RefCell::new(None));
        let slot = data.clone();
        let _events = debugger::subscribe(tab, move |method, params| {
            if method == "Input.dragIntercepted" {
                slot.replace(Some(params["data"].clone()));
            }
        });
        let drag = Rc::new(Drag { data, entered: false.into(), _events });
        self.drags.borrow_mut().insert(tab, drag.clone());
        debugger::start(tab, "Input.setInterceptDrags", json!({"enabled": true})).await?;
        Ok(drag)
    }

    async fn release(&self, tab: TabId, at: Point, event: &InputEvent) -> Result<()> {
        let drag = self.drags.borrow().get(&tab).cloned();
        match drag.filter(|drag| drag.data.borrow().is_some()) {
            Some(drag) => drag.send(tab, "drop", at).await,
            None => dispatch(tab, std::slice::from_ref(event)).await,
        }
    }
}

impl Drag {
    async fn send(&self, tab: TabId, kind: &str, at: Point) -> Result<()> {
        let data = self.data.borrow().clone();
        let first = (!self.entered.replace(true)).then_some(["dragEnter", "dragOver"]);
        for kind in first.into_iter().flatten().chain([kind]) {
            debugger::start(tab, "Input.dispatchDragEvent", json!({"type": kind, "x": at.x, "y": at.y, "data": data}))
                .await?;
        }
        Ok(())
    }
}

async fn dispatch(tab: TabId, events: &[InputEvent]) -> Result<()> {
    let (mut sent, mut held) = (Vec::new(), Modifiers::NONE);
    for event in events {
        let (method, mut params) = command(event);
        match event {
            InputEvent::KeyDown(key) | InputEvent::KeyUp(key) => held = key.modifiers,
            InputEvent::Text(_) => {}
            _ => params["modifiers"] = json!(held),
        }
        sent.push(debugger::start(tab, method, params));
    }
    let results = join_all(sent).await;
    match results.iter().position(Result::is_err).map(|index| (index, results[index].clone())) {
        Some((0, Err(fault))) if !fault.message.contains("Detached while") => Err(fault),
        Some(_) => Err(error!(OutcomeUnknown, "Chrome dropped the debugger during the input. Look at the page first.")),
        None => Ok(()),
    }
}

fn command(event: &InputEvent) -> (&'static str, Value) {
    match event {
        InputEvent::Move(at) => mouse("mouseMoved", *at, None, 0, 0),
        InputEvent::Drag(at) => mouse("mouseMoved", *at, Some(Button::Left), Button::Left.bit(), 0),
        InputEvent::Down(at, button, count) => mouse("mousePressed", *at, Some(*button), button.bit(), *count),
        InputEvent::Up(at, button, count) => mouse("mouseReleased", *at, Some(*button), 0, *count),
        InputEvent::KeyDown(key) => ("Input.dispatchKeyEvent", key_down(key)),
        InputEvent::KeyUp(key) => ("Input.dispatchKeyEvent", keyboard("keyUp", key)),
        InputEvent::Text(text) => ("Input.insertText", json!({"text": text})),
    }
}

fn mouse(kind: &str, at: Point, button: Option<Button>, buttons: u8, count: u8) -> (&'static str, Value) {
    let button = button.map_or(json!("none"), |button| json!(button));
    let force = if buttons == 0 { 0.0 } else { 0.5 };
    let params = json!({"type": kind, "x": at.x, "y": at.y, "button": button, "buttons": buttons, "clickCount": count, "force": force});
    ("Input.dispatchMouseEvent", params)
}

fn keyboard(kind: &str, key: &Key) -> Value {
    json!({"type": kind, "key": key.key, "code": key.code, "windowsVirtualKeyCode": key.key_code, "modifiers": key.modifiers})
}

fn key_down(key: &Key) -> Value {
    let enter = key.key == "Enter" && !key.modifiers.has_shortcut() && !key.modifiers.has(Modifiers::ALT);
    let text = key.character().or(enter.then_some('\r'));
    let mut params = keyboard(if text.is_some() { "keyDown" } else { "rawKeyDown" }, key);
    params["text"] = json!(text.map(String::from).unwrap_or_default());
    // On macOS these belong to the menu bar and not to the page, so they must be named. Elsewhere it does no harm.
    let undo = if key.modifiers.has(Modifiers::SHIFT) { "redo" } else { "undo" };
    let commands = [("a", "selectAll"), ("z", undo), ("y", "redo"), ("c", "copy"), ("x", "cut")];
    let commands = commands.iter().filter(|(letter, _)| key.is_shortcut(letter)).map(|(_, name)| (*name).to_owned());
    params["commands"] = commands.chain(key.mac_command().filter(|_| api::is_mac())).collect();
    params
}
