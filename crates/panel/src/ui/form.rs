use std::{future::Future, rc::Rc};

use futures::{FutureExt, future::LocalBoxFuture};
use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};
use protocol::{Code, Error, Result};

use super::{dynamic, error_box};
use crate::{browser, i18n::tf};

/// Fields and a button. While `submit` runs the form is busy; if it fails, the error shows and the fields stay.
///
/// `submit` should read its signals before it first waits, as the form may be gone afterwards.
pub fn form<F>(fields: Vec<AnyView>, label: String, submit: impl Fn() -> F + 'static) -> AnyView
where
    F: Future<Output = Result<()>> + 'static,
{
    erased(fields, label, Rc::new(move || submit().boxed_local()))
}

fn erased(fields: Vec<AnyView>, label: String, submit: Rc<dyn Fn() -> LocalBoxFuture<'static, Result<()>>>) -> AnyView {
    let busy = RwSignal::new(false);
    let failure = RwSignal::new(None::<Error>);
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        if busy.get_untracked() {
            return;
        }
        busy.set(true);
        failure.set(None);
        let (work, form) = (submit(), event.target());
        spawn_local(async move {
            let error = work.await.err();
            if let Some(form) = form.filter(|_| error.is_some()) {
                // The error makes the form longer, which could push it and the button out of sight.
                let nearest = browser::to_js(&serde_json::json!({"block": "nearest"}));
                browser::later(0, move || drop(browser::invoke(&form, "lastElementChild.scrollIntoView", &[nearest])));
            }
            failure.try_set(error);
            busy.try_set(false);
        });
    };
    view! {
        <form class="stack" on:submit=send>
            {fields}
            {dynamic(move || failure.get().map(|error| error_box(&error, None)))}
            <button type="submit" class="button primary" aria-busy=move || busy.get().to_string()>{label}</button>
        </form>
    }
    .into_any()
}

/// The number in a field, or none if it is empty. `label` names the field in the error.
pub fn optional_number<T: std::str::FromStr>(label: &str, text: &str) -> Result<Option<T>> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let key = if display::typed::number::<f64>(text).is_some() { "error.not_whole" } else { "error.not_a_number" };
    display::typed::number(text).map(Some).ok_or_else(|| Error::new(Code::InvalidArgument, tf(key, &[("name", label)])))
}

pub fn optional_text(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
