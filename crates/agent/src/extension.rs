//! How code outside the loop takes part in every run.

use std::rc::Rc;

use async_trait::async_trait;
use runtime::Env;

use crate::{Chat, state};

#[async_trait(?Send)]
pub trait Extension {
    /// Trusted text that the model should have while it works at `url`. It is asked for before each model call, and
    /// a note is sent only if the model's context does not hold it already.
    async fn notes(&self, _chat: &Chat, _url: &str) -> Vec<String> {
        Vec::new()
    }

    /// A run starts, or is taken up again after a pause or a dead worker.
    async fn begin(&self, _chat: &Chat) {}

    /// Checks or rewrites a run's final answer.
    async fn answer(&self, _chat: &Chat, answer: String) -> String {
        answer
    }
}

pub fn extend(env: &Env, extension: impl Extension + 'static) {
    state::worker(env).extensions.borrow_mut().push(Rc::new(extension));
}

pub(crate) fn all(env: &Env) -> Vec<Rc<dyn Extension>> {
    state::worker(env).extensions.borrow().clone()
}
