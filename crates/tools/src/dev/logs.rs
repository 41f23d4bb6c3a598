//! Reading the console messages and the requests that were kept.

use std::collections::HashMap;

use gate::{Cx, Output};
use protocol::{Result, text::clip};
use runtime::ports::{ConsoleMessage, Exchange, Frame};
use schemars::JsonSchema;
use serde::Deserialize;

use super::watch::{self, BODY_CHARS};
use crate::files;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ConsoleQuery {
    /// log, info, warning, error, debug
    pub levels: Vec<String>,
    /// Only the last N ms
    pub since_ms: Option<f64>,
    pub limit: Option<usize>,
    pub clear: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkQuery {
    /// Substring
    pub url_pattern: String,
    pub methods: Vec<String>,
    pub status_min: Option<u32>,
    pub status_max: Option<u32>,
    /// Only the last N ms
    pub since_ms: Option<f64>,
    pub limit: Option<usize>,
    pub include_headers: bool,
    pub include_bodies: bool,
    pub body_max_chars: Option<usize>,
    pub clear: bool,
}

/// The earliest time that `since_ms` allows. It is an age, unless it is large enough to be a time itself.
fn earliest(cx: &Cx, since_ms: Option<f64>) -> f64 {
    since_ms.map_or(0.0, |ms| if ms > 1e12 { ms } else { cx.env.now() as f64 - ms })
}

/// Which documents the run may see. A tab's log outlasts its navigations, and includes its frames.
struct Reach<'a>(&'a Cx, HashMap<String, bool>);

impl Reach<'_> {
    async fn allows(&mut self, url: &str) -> Result<bool> {
        if let Some(&known) = self.1.get(url) {
            return Ok(known);
        }
        let allowed = url.starts_with("http")
            && self.0.may_show(&Frame { tab: self.0.tab()?, url: url.into(), ..Frame::default() }).await;
        self.1.insert(url.into(), allowed);
        Ok(allowed)
    }
}

impl ConsoleQuery {
    pub async fn answer(self, cx: &Cx) -> Result<Output> {
        cx.allow_read(&cx.top_frame().await?).await?;
        let log = watch::log(cx).await?;
        let earliest = earliest(cx, self.since_ms);
        let wanted = |message: &&ConsoleMessage| {
            let named = |level: &String| message.level.starts_with(&level.to_ascii_lowercase());
            message.time >= earliest && (self.levels.is_empty() || self.levels.iter().any(named))
        };
        let messages: Vec<_> = log.borrow().messages.iter().filter(wanted).cloned().collect();
        let (mut reach, mut entries) = (Reach(cx, HashMap::new()), Vec::new());
        for ConsoleMessage { level, text, place, document, .. } in &messages {
            if reach.allows(document).await? {
                let place = if place.is_empty() { String::new() } else { format!(" ({})", clip(place, 200)) };
                entries.push(format!("[{level}] {text}{place}"));
            }
        }
        if self.clear {
            log.borrow_mut().messages.clear();
        }
        Ok(present(cx, "console messages", &entries, messages.len(), self.limit.unwrap_or(100).min(200)))
    }
}

impl NetworkQuery {
    pub async fn answer(self, cx: &Cx) -> Result<Output> {
        cx.allow_read(&cx.top_frame().await?).await?;
        let log = watch::log(cx).await?;
        let earliest = earliest(cx, self.since_ms);
        let wanted = |exchange: &&Exchange| exchange.time >= earliest && self.matches(exchange);
        let exchanges: Vec<_> = log.borrow().exchanges.iter().filter(wanted).cloned().collect();
        let (mut reach, mut entries) = (Reach(cx, HashMap::new()), Vec::new());
        for exchange in &exchanges {
            if reach.allows(&exchange.document).await? {
                entries.push(self.describe(exchange, reach.allows(&exchange.url).await?));
            }
        }
        if self.clear {
            log.borrow_mut().exchanges.clear();
        }
        Ok(present(cx, "requests", &entries, exchanges.len(), self.limit.unwrap_or(50).min(100)))
    }

    fn matches(&self, exchange: &Exchange) -> bool {
        let statuses = self.status_min.unwrap_or(0)..=self.status_max.unwrap_or(u32::MAX);
        exchange.url.contains(&self.url_pattern)
            && statuses.contains(&exchange.status.unwrap_or(0).into())
            && (self.methods.is_empty()
                || self.methods.iter().any(|method| method.eq_ignore_ascii_case(&exchange.method)))
    }

    /// Another site's answer was fetched with the user's cookies, and the page itself may be unable to read it.
    fn describe(&self, exchange: &Exchange, in_reach: bool) -> String {
        let Exchange { method, url, kind, duration_ms, .. } = exchange;
        let outcome = [exchange.status.map(|status| status.to_string()), exchange.error.clone()];
        let outcome = outcome.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let mut lines = vec![format!(
            "{method} {} → {outcome} · {kind} · {} · {duration_ms:.0} ms",
            clip(url, 300),
            files::size(exchange.bytes)
        )];
        let sides = [
            ('>', &exchange.request_headers, &exchange.request_body),
            ('<', &exchange.response_headers, &exchange.response_body),
        ];
        for (arrow, headers, body) in sides.into_iter().take(if in_reach { 2 } else { 1 }) {
            let headers = headers.iter().filter(|_| self.include_headers);
            lines.extend(
                headers.map(|(name, value)| format!(" {arrow} {}: {}", name.to_ascii_lowercase(), clip(value, 300))),
            );
            let limit = self.body_max_chars.unwrap_or(5_000).min(BODY_CHARS);
            lines.extend(
                body.iter().filter(|_| self.include_bodies).map(|body| format!(" {arrow} body: {}", clip(body, limit))),
            );
        }
        if !in_reach && (self.include_headers || self.include_bodies) {
            lines.push(" < withheld: that site is outside this run's reach".into());
        }
        lines.join("\n")
    }
}

/// The newest entries that fit, oldest first. `matched` also counts those that are out of reach.
fn present(cx: &Cx, what: &str, entries: &[String], matched: usize, limit: usize) -> Output {
    let mut room = cx.session.result_chars.get();
    let fits = |(index, entry): &(usize, &String)| {
        room = room.saturating_sub(entry.chars().count() + 1);
        room > 0 || *index == 0
    };
    let shown = entries.iter().rev().take(limit).enumerate().take_while(fits).count();
    let mut lines = vec![match entries.len() {
        0 => format!("No such {what} so far. Reload the page to see those of its start."),
        all => format!("The last {shown} of {all} {what}:"),
    }];
    lines.extend_from_slice(&entries[entries.len() - shown..]);
    if matched > entries.len() {
        lines.push(format!("{} more came from sites outside this run's reach.", matched - entries.len()));
    }
    Output::text(lines.join("\n"))
}
