use async_trait::async_trait;
use futures::{StreamExt, stream};
use js_sys::{Array, Promise, Uint8Array};
use protocol::{Error, Result, error};
use runtime::ports::{Http, HttpRequest, HttpResponse};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, AbortSignal, Headers, ReadableStreamDefaultReader, ReferrerPolicy, Request, RequestCredentials,
    RequestInit, RequestRedirect, Response, ResponseType,
};

use crate::api;

#[wasm_bindgen]
extern "C" {
    fn fetch(request: &Request) -> Promise;
}

pub struct Fetch;

/// Ends the request when whoever waits for it lets go.
struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

#[async_trait(?Send)]
impl Http for Fetch {
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse> {
        let abort = AbortOnDrop(AbortController::new().map_err(api::thrown)?);
        // The browser's message would repeat a bad header's value, which may be a key.
        let prepared = prepare(&request, &abort.0.signal()).map_err(|_| {
            error!(
                InvalidArgument,
                "The browser refuses this request's URL, method, body or a header. Check each of them."
            )
        })?;
        let response: Response =
            JsFuture::from(fetch(&prepared)).await.map_err(|fault| unreachable(&request.url, &fault))?.unchecked_into();
        let redirect = response.type_() == ResponseType::Opaqueredirect;
        let reader = response.body().map(|body| body.get_reader().unchecked_into::<ReadableStreamDefaultReader>());
        Ok(HttpResponse {
            status: if redirect { 302 } else { response.status() },
            url: response.url(),
            headers: pairs(&response.headers()),
            body: stream::unfold((reader, abort), |(reader, abort)| async move {
                let chunk = read(reader.as_ref()?).await.transpose()?;
                let reader = reader.filter(|_| chunk.is_ok());
                Some((chunk, (reader, abort)))
            })
            .fuse()
            .boxed_local(),
        })
    }
}

fn prepare(request: &HttpRequest, signal: &AbortSignal) -> Result<Request, JsValue> {
    let headers = Headers::new()?;
    for (name, value) in &request.headers {
        headers.append(name, value)?;
    }
    let init = RequestInit::new();
    init.set_method(&request.method);
    init.set_headers(&headers);
    init.set_signal(Some(signal));
    init.set_referrer_policy(ReferrerPolicy::NoReferrer);
    init.set_credentials(if request.cookies { RequestCredentials::Include } else { RequestCredentials::Omit });
    init.set_redirect(if request.follow_redirects { RequestRedirect::Follow } else { RequestRedirect::Manual });
    if let Some(body) = &request.body {
        init.set_body(&Uint8Array::from(body.as_slice()));
    }
    Request::new_with_str_and_init(&request.url, &init)
}

fn pairs(headers: &Headers) -> Vec<(String, String)> {
    let pair = |entry: JsValue| api::get(&entry, "0").as_string().zip(api::get(&entry, "1").as_string());
    Array::from(headers).iter().filter_map(pair).collect()
}

async fn read(reader: &ReadableStreamDefaultReader) -> Result<Option<Vec<u8>>> {
    let step = JsFuture::from(reader.read()).await.map_err(|fault| {
        error!(Network, "The connection broke before the answer was complete ({}). Try again.", api::reason(&fault))
    })?;
    let value = api::get(&step, "value");
    Ok((!value.is_undefined()).then(|| value.unchecked_into::<Uint8Array>().to_vec()))
}

fn unreachable(url: &str, fault: &JsValue) -> Error {
    let origin = url::Url::parse(url).map_or_else(|_| url.into(), |url| url.origin().ascii_serialization());
    error!(
        Network,
        "Could not reach {origin} ({}). Check the address, and that the server is running.",
        api::reason(fault)
    )
}
