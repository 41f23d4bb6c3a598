use async_trait::async_trait;
use futures::{StreamExt, stream::LocalBoxStream};
use protocol::{Result, bail};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HttpRequest {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<Vec<u8>>,
    /// Whether the user's cookies go with it.
    pub cookies: bool,
    /// When false, a redirect is not sent, and comes back as status 302 with no body.
    pub follow_redirects: bool,
}

impl HttpRequest {
    /// A request with no cookies that follows no redirect.
    pub fn new(method: &str, url: impl Into<String>) -> Self {
        let (headers, body, cookies, follow_redirects) = Default::default();
        Self { method: method.into(), url: url.into(), headers, body, cookies, follow_redirects }
    }
}

pub struct HttpResponse {
    pub status: u16,
    /// Where the answer came from, after any redirects.
    pub url: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// Dropping it ends the request.
    pub body: LocalBoxStream<'static, Result<Vec<u8>>>,
}

impl HttpResponse {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The whole body. It stops reading as soon as that is longer than `limit` bytes.
    pub async fn bytes(&mut self, limit: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.body.next().await {
            bytes.extend(chunk?);
            if bytes.len() > limit {
                bail!(
                    LimitExceeded,
                    "The response is larger than the limit of {limit} bytes. Ask for something smaller."
                );
            }
        }
        Ok(bytes)
    }
}

/// Plain HTTP, with no rule applied and no deadline. Tools reach it through the gate alone.
#[async_trait(?Send)]
pub trait Http {
    /// Returns when the headers have arrived. Any status is a success here.
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse>;
}

/// Ollama refuses a request that names an extension as its origin.
#[async_trait(?Send)]
pub trait OriginRewrite {
    /// From now on, the extension's own requests to exactly this URL carry no `Origin`.
    async fn hide_origin(&self, url: &str);
}
