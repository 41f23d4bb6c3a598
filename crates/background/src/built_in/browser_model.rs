//! The browser's own model, through the Prompt API. Each reply has a session of its own.

use async_trait::async_trait;
use futures::{
    StreamExt,
    stream::{self, LocalBoxStream},
};
use protocol::{Result, built_in::Availability};
use runtime::ports::BrowserModel;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

use super::call;
use crate::{api, debugger::within};

const AVAILABILITY_MS: u32 = 3000;

pub struct PromptApi;

/// Destroying it ends its reply.
struct Session(JsValue);

impl Drop for Session {
    fn drop(&mut self) {
        api::invoke(&self.0, "destroy", &[]).ok();
    }
}

#[async_trait(?Send)]
impl BrowserModel for PromptApi {
    async fn availability(&self) -> Availability {
        let said = within(AVAILABILITY_MS, call(&js_sys::global(), "LanguageModel.availability", &[])).await;
        match said.and_then(|said| said.ok()?.as_string()).as_deref() {
            Some("available") => Availability::Available,
            Some("downloadable" | "downloading") => Availability::Downloadable,
            _ => Availability::Unavailable,
        }
    }

    async fn reply(&self, messages: &[Value]) -> Result<LocalBoxStream<'static, Result<String>>> {
        let (earlier, last) = messages.split_at(messages.len().saturating_sub(1));
        let options = api::to_js(&json!({"initialPrompts": earlier}));
        let session = Session(call(&js_sys::global(), "LanguageModel.create", &[options]).await?);
        let text = api::invoke(&session.0, "promptStreaming", &[api::to_js(&json!(last))])?;
        let reader = api::invoke(&text, "getReader", &[])?;
        let next = |(reader, session): (JsValue, Session)| async move {
            let text = api::get(&call(&reader, "read", &[]).await?, "value").as_string();
            Ok(text.map(|text| (text, (reader, session))))
        };
        Ok(stream::try_unfold((reader, session), next).boxed_local())
    }
}
