//! The ways in from outside the panel: the context menu on a selection, and the keyboard shortcuts.
//!
//! Only a listener that runs straight from the user's gesture may open the panel, so each shim does that itself.

use std::rc::Rc;

use agent::Chat;
use protocol::{Mode, Result, TabId, chat::Context};
use runtime::Env;
use serde_json::{Value, json};
use wasm_bindgen::{JsCast, JsValue};

use crate::api;

/// Each has a title and a request in `_locales`.
const MENU: [&str; 4] = ["explain", "summarise", "translate", "rewrite"];

pub fn install(env: &Rc<Env>) {
    for event in ["runtime.onInstalled", "runtime.onStartup"] {
        handle(env, event, |_, _| create_menu());
    }
    handle(env, "contextMenus.onClicked", ask_about_selection);
    handle(env, "commands.onCommand", run_shortcut);
}

/// No panel may be open to show a failure, so it becomes a notification.
fn handle<F: Future<Output = Result<()>> + 'static>(env: &Rc<Env>, event: &'static str, work: fn(Rc<Env>, Value) -> F) {
    let env = env.clone();
    api::on(event, move |args| {
        let (worker, work) = (env.clone(), work(env.clone(), args.iter().map(api::to_json).collect()));
        env.spawn(async move {
            if let Err(fault) = work.await {
                worker.ports.host.notify("Tabwright", &fault.message);
            }
        });
    });
}

fn message(name: &str, substitution: &str) -> String {
    let text = api::call_sync("i18n.getMessage", &[name.into(), substitution.into()]);
    text.ok().and_then(|text| text.as_string()).unwrap_or_default()
}

async fn create_menu() -> Result<()> {
    api::call("contextMenus.removeAll", &[]).await?;
    for id in MENU {
        let item = json!({"id": id, "title": message(&format!("menu_{id}"), ""), "contexts": ["selection"]});
        api::call_sync("contextMenus.create", &[api::to_js(&item)])?;
    }
    Ok(())
}

/// The arguments are the click and its tab.
async fn ask_about_selection(env: Rc<Env>, args: Value) -> Result<()> {
    let text = |name: &str| args[0][name].as_str().map(String::from);
    let (Some(item), Some(selection)) = (text("menuItemId"), text("selectionText")) else { return Ok(()) };
    let Some(chat) = chat_of(&env, &args[1]).await? else { return Ok(()) };
    let url = text("frameUrl").or_else(|| text("pageUrl")).unwrap_or_default();
    let request = message(&format!("request_{item}"), &language_name(env.settings().await?.language.clone()));
    chat.send(&request, vec![Context::Selection { text: selection, url }], false).await
}

/// The name of the user's language, as the requests of `_locales` would write it.
fn language_name(chosen: Option<String>) -> String {
    let browser = || api::call_sync("i18n.getUILanguage", &[]).ok()?.as_string();
    let tag = chosen.or_else(browser).unwrap_or_else(|| "en".into());
    let options = js_sys::Array::of2(&message("language", "").into(), &api::to_js(&json!({"type": "language"})));
    let class: js_sys::Function = api::get(&js_sys::global(), "Intl.DisplayNames").unchecked_into();
    let names = js_sys::Reflect::construct(&class, &options);
    names.ok().and_then(|names| api::invoke(&names, "of", &[JsValue::from(&tag)]).ok()?.as_string()).unwrap_or(tag)
}

/// The arguments are the shortcut's name and the active tab.
async fn run_shortcut(env: Rc<Env>, args: Value) -> Result<()> {
    let Some(chat) = chat_of(&env, &args[1]).await? else { return Ok(()) };
    match args[0].as_str() {
        Some("stop-run") => chat.stop(),
        Some("switch-mode") if !env.build.read_only => {
            chat.set_mode(if chat.session.mode.get() == Mode::Ask { Mode::Act } else { Mode::Ask }).await?;
        }
        _ => {}
    }
    Ok(())
}

/// A built-in viewer, such as that for PDFs, reports no tab, or -1.
async fn chat_of(env: &Rc<Env>, tab: &Value) -> Result<Option<Rc<Chat>>> {
    let tab = match tab["id"].as_f64().filter(|id| *id >= 0.0) {
        Some(id) => Some(id as TabId),
        None => env.ports.tabs.active().await?.map(|tab| tab.id),
    };
    let Some(tab) = tab else { return Ok(None) };
    let chat = Chat::of_tab(env, tab, false).await?;
    if !chat.is_busy() {
        chat.seat(tab).await?;
    }
    Ok(Some(chat))
}
