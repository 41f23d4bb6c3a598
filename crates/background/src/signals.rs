//! Browser events, turned into the core's [`Signal`]s.

use std::rc::Rc;

use runtime::{Env, Signal, ports::Frame};
use wasm_bindgen::JsValue;

use crate::api;

pub fn install(env: &Rc<Env>) {
    relay(env, "tabs.onRemoved", |args| Some(Signal::TabRemoved(args.first()?.as_f64()? as i64)));
    relay(env, "alarms.onAlarm", |args| Some(Signal::Alarm(api::get(args.first()?, "name").as_string()?)));
    relay(env, "runtime.onMessage", page_notice);
}

fn relay(env: &Rc<Env>, event: &'static str, translate: fn(&[JsValue]) -> Option<Signal>) {
    let env = env.clone();
    api::on(event, move |args| translate(args).into_iter().for_each(|signal| env.signals.send(signal)));
}

fn page_notice(args: &[JsValue]) -> Option<Signal> {
    let [message, sender, ..] = args else { return None };
    let frame = Frame {
        tab: api::get(sender, "tab.id").as_f64()? as i64,
        id: api::get(sender, "frameId").as_f64()? as i64,
        parent: None,
        url: api::get(sender, "url").as_string()?,
        document: api::get(sender, "documentId").as_string(),
    };
    Some(Signal::Page { frame, notice: serde_json::from_str(&message.as_string()?).ok()? })
}
