//! Requests, from the debugger's `Network` events.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use protocol::TabId;
use runtime::ports::{Exchange, MAX_BODY_BYTES, Observation};
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use super::text;
use crate::debugger;

/// A stream never ends, and a page can open any number.
const MAX_OPEN: usize = 1_000;

pub struct Requests {
    tab: TabId,
    sink: Rc<dyn Fn(Observation)>,
    /// By id, with when each began on the browser's own clock, in seconds.
    open: RefCell<HashMap<String, (f64, Exchange)>>,
}

impl Requests {
    pub fn new(tab: TabId, sink: Rc<dyn Fn(Observation)>) -> Self {
        Self { tab, sink, open: RefCell::default() }
    }

    pub fn hear(&self, method: &str, params: &Value) {
        let id = text(&params["requestId"]);
        match method {
            "Network.requestWillBeSent" => {
                // A redirect reuses the id.
                self.answer(&id, &params["redirectResponse"]);
                self.end(&id, params).into_iter().for_each(|hop| (self.sink)(Observation::Network(hop.into())));
                self.begin(id, params);
            }
            "Network.responseReceived" => self.answer(&id, &params["response"]),
            "Network.loadingFinished" | "Network.loadingFailed" => {
                if let Some(exchange) = self.end(&id, params) {
                    self.finish(id, exchange);
                }
            }
            _ => {}
        }
    }

    fn begin(&self, id: String, params: &Value) {
        let request = &params["request"];
        let exchange = Exchange {
            time: params["wallTime"].as_f64().unwrap_or_default() * 1_000.0,
            method: text(&request["method"]),
            url: text(&request["url"]),
            kind: text(&params["type"]).to_ascii_lowercase(),
            request_headers: headers(&request["headers"]),
            request_body: request["postData"].as_str().filter(|body| body.len() <= MAX_BODY_BYTES).map(Into::into),
            document: text(&params["documentURL"]),
            ..Exchange::default()
        };
        let mut open = self.open.borrow_mut();
        if exchange.url.starts_with("http") && open.len() < MAX_OPEN {
            open.insert(id, (params["timestamp"].as_f64().unwrap_or_default(), exchange));
        }
    }

    fn answer(&self, id: &str, response: &Value) {
        if let Some((_, exchange)) = self.open.borrow_mut().get_mut(id) {
            exchange.status = response["status"].as_u64().map(|status| status as u16);
            exchange.response_headers = headers(&response["headers"]);
        }
    }

    fn end(&self, id: &str, params: &Value) -> Option<Exchange> {
        let (began, exchange) = self.open.borrow_mut().remove(id)?;
        Some(Exchange {
            duration_ms: (params["timestamp"].as_f64().unwrap_or(began) - began) * 1_000.0,
            bytes: params["encodedDataLength"].as_f64().unwrap_or_default() as u64,
            error: params["errorText"].as_str().map(Into::into),
            ..exchange
        })
    }

    /// The body is fetched now, because the debugger forgets it when the run ends.
    fn finish(&self, id: String, mut exchange: Exchange) {
        if !matches!(exchange.kind.as_str(), "fetch" | "xhr") || exchange.bytes > MAX_BODY_BYTES as u64 {
            return (self.sink)(Observation::Network(exchange.into()));
        }
        let (sink, answer) =
            (self.sink.clone(), debugger::start(self.tab, "Network.getResponseBody", json!({"requestId": id})));
        spawn_local(async move {
            let answer = answer.await.unwrap_or_default();
            let body =
                answer["body"].as_str().filter(|body| answer["base64Encoded"] == false && body.len() <= MAX_BODY_BYTES);
            exchange.response_body = body.map(Into::into);
            sink(Observation::Network(exchange.into()));
        });
    }
}

fn headers(object: &Value) -> Vec<(String, String)> {
    object.as_object().into_iter().flatten().map(|(name, value)| (name.clone(), text(value))).collect()
}
