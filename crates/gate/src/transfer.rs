//! One request and its answer, with deadlines and a size limit. The rules are applied before it.

use futures::StreamExt;
use protocol::{Result, bail, error};
use runtime::ports::{HttpRequest, HttpResponse};

use crate::{Cx, state};

/// How long a server may stay silent, before its headers or within its body.
const STALL_MS: u64 = 30_000;
/// A body that only trickles, such as a stream of events, is given up on after this, and a second more for each 16 kB.
const BODY_MS: u64 = 20_000;
/// One that gives no length may never end. Only a download, which shows its progress, goes on past this.
const ENDLESS_MS: u64 = 30_000;
const LOCATION_DEADLINE_MS: u64 = 3_000;

/// Takes the bytes received, and the total where the server gave one.
pub(crate) type Progress = dyn Fn(u64, Option<u64>);

/// A whole answer, of any status.
#[derive(Clone, Debug)]
pub struct Fetched {
    pub status: u16,
    /// Where it came from, after any redirects.
    pub url: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub bytes: Vec<u8>,
    /// Whether the user's cookies were sent for it.
    pub cookies: bool,
}

impl Fetched {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn content_type(&self) -> &str {
        self.header("content-type").unwrap_or_default()
    }
}

impl Cx {
    /// A redirect is not followed, and comes back with its `location`.
    pub(crate) async fn send(
        &self,
        request: HttpRequest,
        limit: usize,
        progress: Option<&Progress>,
    ) -> Result<Fetched> {
        let (env, url, cookies, safe) = (&self.env, request.url.clone(), request.cookies, request.method == "GET");
        let location = state::raw(env).redirects.get().ok().map(|redirects| redirects.location(&url));
        let mut response = match env.within(STALL_MS, state::raw(env).http.send(request)).await {
            Some(response) => response?,
            None if safe => bail!(Timeout, "The server did not answer in {} s. Try again later.", STALL_MS / 1000),
            None => {
                bail!(OutcomeUnknown, "The server did not answer in {} s. Check whether it acted.", STALL_MS / 1000)
            }
        };
        if is_redirect(response.status) && response.header("location").is_none() {
            let seen = env.within(LOCATION_DEADLINE_MS, async { location?.await }).await.flatten();
            let hidden =
                || error!(Network, "The server redirected, and the browser hides where to. Open the URL in a tab.");
            response.headers.push(("location".into(), seen.ok_or_else(hidden)?));
        }
        let bytes = self.read_body(&mut response, limit, progress).await?;
        Ok(Fetched { status: response.status, url, headers: response.headers, bytes, cookies })
    }

    async fn read_body(
        &self,
        response: &mut HttpResponse,
        limit: usize,
        progress: Option<&Progress>,
    ) -> Result<Vec<u8>> {
        let total = response.header("content-length").and_then(|length| length.parse::<u64>().ok());
        let (mut bytes, start) = (Vec::new(), self.env.now());
        loop {
            let received = bytes.len() as u64;
            if received.max(total.unwrap_or(0)) > limit as u64 {
                bail!(
                    LimitExceeded,
                    "The response is larger than the limit of {limit} bytes. Ask for something smaller."
                );
            }
            let earned_ms = BODY_MS + received / 16;
            let allowed_ms = if total.is_none() && progress.is_none() { earned_ms.min(ENDLESS_MS) } else { earned_ms };
            let left_ms = (start + allowed_ms).saturating_sub(self.env.now());
            match self.env.within(left_ms.min(STALL_MS), response.body.next()).await {
                Some(None) => return Ok(bytes),
                Some(Some(chunk)) if left_ms > 0 => bytes.extend(chunk?),
                _ => bail!(
                    Timeout,
                    "The answer had not ended after {} s and {received} bytes. It has stalled, or is an endless stream.",
                    (self.env.now() - start) / 1000
                ),
            }
            progress.inspect(|progress| progress(bytes.len() as u64, total));
        }
    }
}

fn is_redirect(status: u16) -> bool {
    matches!(status, 301..=303 | 307 | 308)
}

pub(crate) fn redirect_of(fetched: &Fetched) -> Option<&str> {
    fetched.header("location").filter(|_| is_redirect(fetched.status))
}
