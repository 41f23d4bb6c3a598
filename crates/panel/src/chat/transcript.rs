//! The scrolling list of entries.

use leptos::{html, prelude::*};
use wasm_bindgen::{JsValue, closure::Closure};

use super::{entry, welcome};
use crate::{
    app::{app, set_if_changed},
    browser::ResizeObserver,
    i18n::{t, tn},
    ui::*,
};

/// Within this many pixels of the end, the user is following it.
const NEAR_END: i32 = 24;

pub fn view() -> AnyView {
    let chat = app().chat;
    let scroller = NodeRef::<html::Div>::new();
    let to_end = move || {
        if let Some(scroller) = scroller.try_get_untracked().flatten().filter(|_| chat.following.get_untracked()) {
            scroller.set_scroll_top(scroller.scroll_height());
        }
    };
    // The browser reports a new size after layout, so following the end forces no layout of its own.
    Effect::new(move || {
        let Some(scroller) = scroller.get() else { return };
        let resized: JsValue = Closure::<dyn Fn()>::new(to_end).into_js_value();
        let observer = ResizeObserver::new(&resized);
        observer.observe(&scroller);
        scroller.first_element_child().iter().for_each(|content| observer.observe(content));
    });
    Effect::new(move || {
        chat.following.track();
        to_end();
    });
    let mut last_top = 0;
    let on_scroll = move |event| {
        let scroller: web_sys::Element = event_target(&event);
        let top = scroller.scroll_top();
        // Growth alone also moves the end away. Only scrolling up lets go of it.
        if scroller.scroll_height() - top - scroller.client_height() < NEAR_END {
            set_if_changed(chat.following, true);
        } else if top < last_top {
            set_if_changed(chat.following, false);
        }
        last_top = top;
    };
    let latest = dynamic(move || {
        let follow = move || chat.following.set(true);
        (!chat.following.get()).then(|| icon_button("down", t("chat.latest"), follow).style("icon-only latest"))
    });
    view! {
        <div class="transcript-frame">
            <div class="transcript" role="log" aria-live="off" aria-label=t("chat.conversation") tabindex="0"
                node_ref=scroller on:scroll=on_scroll>
                {div("entries", parts![earlier(), keyed(move || chat.id.get(), |_| lines()), state()])}
            </div>
            {latest}
        </div>
    }
    .into_any()
}

fn lines() -> AnyView {
    let chat = app().chat;
    let drawn = move || chat.lines.get();
    view! { <For each=drawn key=|line| line.seq children=entry::view /> }.into_any()
}

fn earlier() -> AnyView {
    let chat = app().chat;
    dynamic(move || {
        let hidden = chat.hidden.get();
        let show = move || chat.show_earlier();
        (hidden > 0).then(|| button(tn("chat.earlier", hidden as u64), show).style("quiet earlier"))
    })
}

/// What stands in for entries: a failure, a wait or a welcome.
fn state() -> AnyView {
    let chat = app().chat;
    let state = move || (chat.failure.get(), chat.id.read().is_some(), chat.lines.read().is_empty());
    keyed(state, move |state| match state {
        (Some(error), ..) => Some(error_box(&error, Some(button(t("common.retry"), move || chat.reload())))),
        (None, false, _) => Some(waiting(t("chat.opening"))),
        (None, true, is_empty) => is_empty.then(welcome::view),
    })
}
