use leptos::prelude::*;
use protocol::safety::{DeleteSecret, ListSecrets, SaveSecret, SecretInfo, SecretKind};

use crate::{
    app, client, format,
    i18n::{t, variant, variant_name},
    ui::*,
};

pub fn view() -> AnyView {
    let secrets = load(|| ListSecrets {}, |secrets| list_or(each(secrets, line), t("secrets.empty")));
    let add = button(t("secrets.add"), || open_dialog(t("secrets.add"), editor)).icon("plus");
    stack(parts![hint(t("secrets.about")), secrets, add])
}

fn line(secret: SecretInfo) -> AnyView {
    let SecretInfo { name, origin, kind } = secret;
    row(&name)
        .detail(format::joined(&[&variant("secret", kind), &origin]))
        .button(copy_button(format!("{{{{secret:{name}}}}}")))
        .button(delete_button(&name, sends(DeleteSecret { name: name.clone(), origin: Some(origin.clone()) })))
        .view()
}

fn editor() -> AnyView {
    use SecretKind::*;
    let kinds =
        [Password, CardNumber, CardCode, OneTimeCode, ApiKey].map(|kind| (variant_name(kind), variant("secret", kind)));
    let (name, origin, kind, value) = (input(""), input(""), input(variant_name(Password)), input(""));
    let replaces = RwSignal::new(false);
    let fields = parts![
        field(t("common.name"), name).required().placeholder("shop-password"),
        field(t("secrets.origin"), origin)
            .required()
            .placeholder("https://shop.example")
            .hint(t("secrets.origin_about")),
        field(t("secrets.kind"), kind).choices(kinds.into()),
        field(t("secrets.value"), value).kind("password").required().hint(t("secrets.value_about")),
        check(t("secrets.replace"), None, replaces),
    ];
    form(fields, t("common.save"), move || {
        let (name, origin, kind, value) = (trimmed(name), trimmed(origin), trimmed(kind), value.get_untracked());
        let only_new = !replaces.get_untracked();
        async move {
            let info = SecretInfo { name, origin, kind: client::decode(kind.into())? };
            app::change(SaveSecret { info, value, only_new }).await.map(|_| close_dialog())
        }
    })
}
