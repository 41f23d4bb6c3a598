//! Pairing with the bridge, its clients, and the tabs shared with them.

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    TabId,
    bridge::{BridgeStatus, GetBridge, LinkState, Pair, ShareTab, Unpair},
    safety::{AddPermission, ListPermissions, Permission, RevokePermission},
};
use serde_json::json;

use crate::{
    app::{self, app},
    browser,
    i18n::{t, tf, tn},
    ui::*,
};

pub fn view() -> AnyView {
    let status = load(
        || GetBridge {},
        |status| match status.state {
            LinkState::Unpaired => parts![pairing()],
            LinkState::Refused => parts![paired(status), pairing()],
            LinkState::Waiting | LinkState::Connected { .. } => parts![paired(status)],
        },
    );
    stack(parts![hint(t("bridge.about")), status])
}

fn pairing() -> AnyView {
    let (code, name) = (input(""), input(""));
    let fields = parts![
        field(t("bridge.code"), code).kind("password").required(),
        field(t("bridge.name"), name).hint(t("bridge.name_about")),
    ];
    let pair = form(fields, t("bridge.pair"), move || {
        let command = Pair { code: trimmed(code), name: trimmed(name) };
        async move { app::change(command).await.map(drop) }
    });
    section(
        t("bridge.pairing"),
        parts![text("p", "", t("bridge.run_this")), crate::markdown::markdown("```sh\ntabwright pair\n```"), pair],
    )
}

fn paired(status: BridgeStatus) -> AnyView {
    let (state, about) = match status.state {
        LinkState::Connected { port } => (badge(Tone::Good, t("bridge.connected")), format!("127.0.0.1:{port}")),
        LinkState::Refused => (badge(Tone::Bad, t("bridge.refused")), t("bridge.refused_about")),
        LinkState::Waiting | LinkState::Unpaired => {
            (badge(Tone::Plain, t("bridge.waiting")), t("bridge.waiting_about"))
        }
    };
    let clients =
        each(status.clients, |client| row(client.name).detail(tn("bridge.tabs", client.tabs.len() as u64)).view());
    let unpair = confirms(t("bridge.unpair_question"), t("bridge.unpair_about"), t("bridge.unpair"), sends(Unpair {}));
    stack(parts![
        list(parts![row(status.name).icon("terminal").detail(about).button(state)]),
        localhost(),
        section(t("bridge.clients"), parts![list_or(clients, t("bridge.no_clients"))]),
        section(t("bridge.shared"), parts![shared(status.shared_tabs)]),
        (!status.launched).then(|| button(t("bridge.unpair"), unpair)),
    ])
}

fn localhost() -> AnyView {
    load_quietly(
        || ListPermissions {},
        |permissions| {
            let permission = Permission::LocalhostForClients;
            let is_on = permissions.contains(&permission);
            let (allow, revoke) =
                (sends(AddPermission { permission: permission.clone() }), sends(RevokePermission { permission }));
            let changed = move |on| if on { allow() } else { revoke() };
            switch(t("bridge.localhost"), Some(t("bridge.localhost_about")), move || is_on, changed)
        },
    )
}

fn shared(ids: Vec<TabId>) -> AnyView {
    let open = RwSignal::new(Vec::new());
    spawn_local(async move { drop(open.try_set(browser::tabs(json!({})).await)) });
    dynamic(move || {
        let rows = each(open.get().into_iter().filter(|tab| ids.contains(&tab.id)), |tab| {
            let label = tf("common.remove_named", &[("name", &tab.title)]);
            let stop = icon_button("close", label, sends(ShareTab { tab: tab.id, shared: false }));
            row(tab.title).detail(crate::format::host(&tab.url)).button(stop).view()
        });
        list_or(rows, t("bridge.none_shared"))
    })
}

/// For the chat's header, once the browser is paired.
pub fn share_button() -> AnyView {
    load_quietly(
        || GetBridge {},
        |status| {
            let is_offered = status.state != LinkState::Unpaired && !app().build.get().read_only;
            keyed(
                || app().tab.read().as_ref().map(|tab| tab.id),
                move |tab| {
                    let tab = tab.filter(|_| is_offered)?;
                    let is_shared = status.shared_tabs.contains(&tab);
                    let label = if is_shared { t("bridge.unshare") } else { t("bridge.share") };
                    let toggle = icon_button("terminal", label, sends(ShareTab { tab, shared: !is_shared }));
                    Some(if is_shared { toggle.style("icon-only on") } else { toggle })
                },
            )
        },
    )
}
