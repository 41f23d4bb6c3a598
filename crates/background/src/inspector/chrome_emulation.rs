//! Another screen, device or colour scheme for a tab, through the Chrome DevTools Protocol.

use std::{
    cell::RefCell,
    collections::HashMap,
    rc::{Rc, Weak},
};

use protocol::{Result, TabId};
use runtime::ports::{Emulation, Screen, Watch};
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use crate::{
    api,
    debugger::{self, Subscription},
};

thread_local!(static HOLDS: RefCell<HashMap<TabId, Weak<Hold>>> = RefCell::default());

/// Keeps the debugger on the tab, since emulation ends with its session.
struct Hold {
    tab: TabId,
    emulation: Rc<RefCell<Emulation>>,
    _subscription: Subscription,
}

impl Hold {
    fn new(tab: TabId) -> Rc<Self> {
        let emulation = Rc::new(RefCell::new(Emulation::default()));
        let wanted = emulation.clone();
        let subscription = debugger::subscribe(tab, move |method, params| {
            if method == debugger::DETACHED && params["reason"] != debugger::CANCELLED_BY_USER {
                let emulation = wanted.borrow().clone();
                spawn_local(async move { drop(apply(tab, &emulation).await) });
            }
        });
        let hold = Rc::new(Self { tab, emulation, _subscription: subscription });
        HOLDS.with_borrow_mut(|holds| holds.insert(tab, Rc::downgrade(&hold)));
        hold
    }
}

impl Drop for Hold {
    /// Others may keep the session, so its end cannot be relied on.
    fn drop(&mut self) {
        HOLDS.with_borrow_mut(|holds| holds.remove(&self.tab));
        for (method, params) in commands(&Emulation::default()) {
            let sent = debugger::start(self.tab, method, params);
            spawn_local(async move { drop(sent.await) });
        }
    }
}

pub async fn start(tab: TabId, emulation: &Emulation) -> Result<Watch> {
    let hold = HOLDS.with_borrow(|holds| holds.get(&tab)?.upgrade()).unwrap_or_else(|| Hold::new(tab));
    apply(tab, emulation).await?;
    hold.emulation.replace(emulation.clone());
    Ok(Box::new(hold))
}

async fn apply(tab: TabId, emulation: &Emulation) -> Result<()> {
    for (method, params) in commands(emulation) {
        debugger::send(tab, method, params).await?;
    }
    Ok(())
}

fn commands(emulation: &Emulation) -> [(&'static str, Value); 4] {
    let mobile = emulation.screen.is_some_and(|screen| screen.mobile);
    let metrics = match emulation.screen {
        Some(Screen { width, height, pixel_ratio, mobile }) => (
            "Emulation.setDeviceMetricsOverride",
            json!({"width": width, "height": height, "deviceScaleFactor": pixel_ratio, "mobile": mobile}),
        ),
        None => ("Emulation.clearDeviceMetricsOverride", json!({})),
    };
    // An empty value lifts an override.
    let scheme =
        json!({"name": "prefers-color-scheme", "value": emulation.color_scheme.as_deref().unwrap_or_default()});
    [
        metrics,
        ("Emulation.setTouchEmulationEnabled", json!({"enabled": mobile})),
        ("Emulation.setUserAgentOverride", json!({"userAgent": if mobile { mobile_agent() } else { String::new() }})),
        ("Emulation.setEmulatedMedia", json!({"features": [scheme]})),
    ]
}

/// What this version of the browser calls itself on Android.
fn mobile_agent() -> String {
    let own = api::get(&api::get(&js_sys::global(), "navigator"), "userAgent").as_string().unwrap_or_default();
    let products = own.split_once(')').map_or("", |(_, products)| products);
    format!("Mozilla/5.0 (Linux; Android 10; K){}", products.replace(" Safari/", " Mobile Safari/"))
}
