//! What the user has allowed for good, and the sites that are blocked.

use protocol::safety::{AddPermission, ListPermissions, Permission, RevokePermission};

use super::settings::setting_switch;
use crate::{
    app,
    i18n::{t, tf},
    ui::*,
};

pub fn view() -> AnyView {
    let listed = |blocked: bool, advice: &'static str| {
        load(
            || ListPermissions {},
            move |all| {
                let wanted =
                    all.into_iter().filter(|permission| matches!(permission, Permission::Block { .. }) == blocked);
                list_or(each(wanted, line), t(advice))
            },
        )
    };
    let site = input("");
    let block = form(
        parts![field(t("permissions.site"), site).required().placeholder("bank.example")],
        t("permissions.block"),
        move || {
            let permission = Permission::Block { site: trimmed(site) };
            async move { app::change(AddPermission { permission }).await.map(|_| clear_field(site)) }
        },
    );
    let engine = super::search_engine::view();
    stack(parts![
        section(t("permissions.allowed"), parts![listed(false, "permissions.none_allowed")]),
        section(
            t("permissions.blocked"),
            parts![listed(true, "permissions.none_blocked"), div("inline-form", parts![block])]
        ),
        section(t("permissions.network"), parts![setting_switch("allow_private_networks"), engine]),
    ])
}

fn line(permission: Permission) -> AnyView {
    let (name, about) = match &permission {
        Permission::Grant { site, act: true } => (site.clone(), t("permissions.act")),
        Permission::Grant { site, act: false } => (site.clone(), t("permissions.read")),
        Permission::Flow { from, to } => (to.clone(), tf("permissions.flow", &[("source", from)])),
        Permission::Search { host } => (host.clone(), t("permissions.search")),
        Permission::Waiver { site } => (site.clone(), t("permissions.waiver")),
        Permission::Block { site } => (site.clone(), String::new()),
        Permission::SkipPrompts => ("/dangerously-skip-permissions".into(), t("permissions.skipping")),
        Permission::LocalhostForClients => ("localhost".into(), t("bridge.localhost")),
    };
    let label = tf("common.remove_named", &[("name", &name)]);
    row(name).detail(about).button(icon_button("close", label, sends(RevokePermission { permission }))).view()
}
