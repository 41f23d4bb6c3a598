//! Opens the welcome page after an install.

use std::rc::Rc;

use protocol::Result;
use runtime::{Env, ports::Http};
use serde_json::json;

use crate::{api, bridge};

pub fn install(env: &Rc<Env>, http: Rc<dyn Http>) {
    let env = env.clone();
    api::on("runtime.onInstalled", move |args| {
        if args.first().is_some_and(|details| api::get(details, "reason") == "install") {
            let (worker, http) = (env.clone(), http.clone());
            env.spawn(async move {
                if let Err(error) = greet(&worker, http).await {
                    worker.ports.host.warn(&error.message);
                }
            });
        }
    });
}

/// A launched browser installs the extension at each start, so one that has a model is not greeted again.
async fn greet(env: &Env, http: Rc<dyn Http>) -> Result<()> {
    let is_attended = bridge::launch_file(http).await.map_or_else(|| !is_automated(), |launch| launch.welcome);
    if is_attended && env.settings().await?.model().is_none() {
        api::call("tabs.create", &[json!({"url": api::extension_url("welcome.html")})]).await?;
    }
    Ok(())
}

/// No one would see the page, and it would take the place of a program's active tab.
fn is_automated() -> bool {
    let navigator = api::get(&js_sys::global(), "navigator");
    api::get(&navigator, "webdriver").is_truthy()
        || api::get(&navigator, "userAgent").as_string().is_some_and(|agent| agent.contains("Headless"))
}
