//! What an empty chat shows.

use leptos::prelude::*;
use protocol::Mode;

use crate::{
    app::{app, setting},
    i18n::{t, variant, variant_name},
    ui::*,
};

pub fn view() -> AnyView {
    let state = || {
        let is_closed = app().tab.read().as_ref().is_some_and(|tab| !tab.url.is_empty() && !tab.is_web_page());
        let only_asks = setting(|settings| settings.model().is_some_and(|model| model.is_built_in()));
        (app().chat.mode.get(), is_closed, only_asks)
    };
    keyed(state, |(mode, is_closed, only_asks)| {
        if only_asks && mode != Mode::Ask {
            let connect = button(t("models.add"), goes(format!("models/{}", crate::pages::NEW)));
            return div("welcome", parts![text("p", "", t("built_in.only_asks")), connect]);
        }
        let advice = if is_closed { t("welcome.closed_page") } else { variant("mode.about", mode) };
        let suggestions = (!is_closed).then(|| list(each(1..=3, |number| suggestion(mode, number))));
        let heading = text("h2", "", variant("welcome.title", mode));
        div("welcome", parts![heading, text("p", "", advice), suggestions, hint(t("welcome.tip"))])
    })
}

/// One that ends in an ellipsis is for the user to finish. The others are sent as they are.
fn suggestion(mode: Mode, number: u8) -> AnyView {
    let words = t(&format!("suggestion.{}.{number}", variant_name(mode)));
    let draft = app().chat.draft;
    let line = row(&words).opens(move || {
        draft.fill(words.trim_end_matches('…').into());
        if !words.ends_with('…') {
            draft.send();
        }
    });
    line.view()
}
