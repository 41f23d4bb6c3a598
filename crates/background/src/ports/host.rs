use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

use futures::{FutureExt, future::LocalBoxFuture};
use gloo::timers::{callback::Interval, future::TimeoutFuture};
use runtime::ports::{Awake, Clock, Host};
use serde_json::json;
use wasm_bindgen::JsCast;

use crate::api;

/// Chrome stops a worker after 30 s without an extension API call, even while a response is streaming.
const HEARTBEAT_MS: u32 = 20_000;

#[derive(Default)]
pub struct Worker {
    heartbeat: RefCell<Weak<Interval>>,
}

impl Host for Worker {
    fn spawn(&self, task: LocalBoxFuture<'static, ()>) {
        wasm_bindgen_futures::spawn_local(task);
    }

    fn random(&self, bytes: &mut [u8]) {
        let crypto: web_sys::Crypto = api::get(&js_sys::global(), "crypto").unchecked_into();
        crypto.get_random_values_with_u8_array(bytes).expect("the browser has a random source");
    }

    fn keep_awake(&self) -> Awake {
        let running = self.heartbeat.borrow().upgrade();
        Box::new(running.unwrap_or_else(|| {
            let beat = || api::fire("runtime.getPlatformInfo", &[]);
            // The worker may have been idle for most of its 30 s already.
            beat();
            let heartbeat = Rc::new(Interval::new(HEARTBEAT_MS, beat));
            self.heartbeat.replace(Rc::downgrade(&heartbeat));
            heartbeat
        }))
    }

    fn is_mac(&self) -> bool {
        api::is_mac()
    }

    fn notify(&self, title: &str, message: &str) {
        let icon = api::extension_url("icons/icon-128.png");
        api::fire(
            "notifications.create",
            &[json!({"type": "basic", "iconUrl": icon, "title": title, "message": message})],
        );
    }

    fn warn(&self, message: &str) {
        web_sys::console::warn_1(&message.into());
    }
}

impl Clock for Worker {
    fn now(&self) -> u64 {
        js_sys::Date::now() as u64
    }

    fn utc_offset(&self, at: u64) -> i32 {
        -js_sys::Date::new(&(at as f64).into()).get_timezone_offset() as i32
    }

    fn sleep(&self, ms: u64) -> LocalBoxFuture<'static, ()> {
        // A longer delay overflows `setTimeout`, which then fires at once.
        TimeoutFuture::new(ms.min(i32::MAX as u64) as u32).boxed_local()
    }

    fn set_alarm(&self, name: &str, when: Option<u64>) {
        match when {
            Some(when) => api::fire("alarms.create", &[json!(name), json!({"when": when})]),
            None => api::fire("alarms.clear", &[json!(name)]),
        }
    }
}
