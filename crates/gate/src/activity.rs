//! The log of what was read, sent, done and refused, by site.

use std::{collections::HashMap, rc::Rc};

use policy::{Place, Site};
use protocol::{
    Code, Error, Event, Result,
    page::guard::Control,
    safety::{Activity, ActivityKind},
    text::clip,
};
use runtime::{Env, ports::Write};

use crate::{Cx, Output, state};

const MAX_ENTRIES: usize = 5_000;
const MAX_DETAIL_CHARS: usize = 500;
/// The log is trimmed after the first entry of a worker's life, and then at this interval.
const TRIM_EVERY: u32 = 500;

/// Newest first.
pub async fn list(env: &Env, site: Option<&str>) -> Result<Vec<Activity>> {
    Ok(entries(env, site).await?.into_iter().rev().map(|(_, entry)| entry).collect())
}

pub async fn clear(env: &Env, site: Option<&str>) -> Result<()> {
    let writes = match site {
        Some(_) => entries(env, site).await?.iter().map(|(key, _)| Write::delete::<Activity>(key)).collect(),
        None => vec![Write::delete_all::<Activity>("")],
    };
    env.disk().write(writes).await?;
    env.events.send(Event::changed("activity"));
    Ok(())
}

async fn entries(env: &Env, site: Option<&str>) -> Result<Vec<(String, Activity)>> {
    let site = site.map(Site::parse).transpose()?;
    let mut entries = env.disk().list::<Activity>("").await?;
    entries.retain(|(_, entry)| site.as_ref().is_none_or(|site| site.as_str() == entry.site));
    Ok(entries)
}

pub(crate) async fn end_run(_env: Rc<Env>, session: Rc<runtime::Session>) {
    state::session(&session).logged_reads.take();
}

/// Stores the entries that wait, all at once.
async fn flush(env: &Env) -> Result<()> {
    let worker = state::worker(env);
    let _writing = worker.log_writer.lock().await;
    let (mut writes, mut tabs, mut trims) = (Vec::new(), HashMap::new(), false);
    for (number, tab, mut entry) in worker.unwritten.take() {
        if let Some(id) = tab.filter(|id| !tabs.contains_key(id)) {
            tabs.insert(id, env.ports.tabs.get(id).await.ok());
        }
        let tab = tab.and_then(|id| tabs[&id].as_ref());
        if tab.is_some_and(|tab| tab.incognito) {
            continue;
        }
        if entry.site.is_empty() {
            let Some(place) = tab.and_then(|tab| Place::of_url(&tab.url)) else { continue };
            entry.site = place.site.to_string();
        }
        let detail = super::scrub_from(env, &format!("https://{}", entry.site), &entry.detail).await;
        entry.detail = clip(&detail, MAX_DETAIL_CHARS).into();
        writes.push(Write::put(&format!("{:014}-{number:08}", entry.time), &entry));
        trims |= number.is_multiple_of(TRIM_EVERY);
    }
    if writes.is_empty() {
        return Ok(());
    }
    env.disk().write(writes).await?;
    if trims {
        let all = env.disk().list::<Activity>("").await?;
        let oldest = &all[..all.len().saturating_sub(MAX_ENTRIES)];
        env.disk().write(oldest.iter().map(|(key, _)| Write::delete::<Activity>(key)).collect()).await?;
    }
    env.events.send(Event::changed("activity"));
    Ok(())
}

/// The first sentence of an error. A full stop inside quotation marks ends none.
fn what_happened(error: &Error) -> String {
    let quoted = error.message.find('”').unwrap_or(0);
    let end = error.message[quoted..].find(". ").map_or(error.message.len(), |end| quoted + end + 1);
    error.message[..end].replace("The user has", "You have")
}

impl Cx {
    pub(crate) fn log(&self, kind: ActivityKind, site: &Site, detail: &str) {
        if kind != ActivityKind::Read || state::session(&self.session).logged_reads.borrow_mut().insert(detail.into()) {
            self.write_log(kind, site.to_string(), detail);
        }
    }

    pub(crate) fn note_acting(&self, place: &Place) {
        self.call.acting_on.replace(Some(place.site.clone()));
    }

    pub(crate) fn note_concern(&self, place: &Place) {
        self.call.concerned.replace(Some(place.site.clone()));
    }

    pub(crate) fn note_control(&self, control: &Control) {
        self.call.controls.borrow_mut().push(format!("{} \"{}\"", control.role, clip(&control.name, 80)));
    }

    /// Only a call that succeeded, or may have, is logged as done. The log is the user's, so of an error it keeps what
    /// happened, and not the advice for the caller.
    pub(crate) fn log_result(&self, result: &Result<Output>) {
        let controls = self.call.controls.take().join(", ");
        use Code::*;
        match (result, self.call.acting_on.take()) {
            (Ok(output), Some(site)) if output.subject.is_empty() => self.log(ActivityKind::Done, &site, &controls),
            (Ok(output), Some(site)) => self.log(ActivityKind::Done, &site, &output.subject),
            (Err(error), Some(site)) if error.code == OutcomeUnknown => {
                self.log(ActivityKind::Done, &site, &format!("Perhaps: {controls} {}", what_happened(error)));
            }
            (Err(error), _)
                if matches!(error.code, PermissionDenied | ReadonlyRejected | TargetDenied | UrlRejected) =>
            {
                let site = self.call.concerned.take().map(|site| site.to_string()).unwrap_or_default();
                self.write_log(ActivityKind::Refused, site, &what_happened(error));
            }
            _ => {}
        }
    }

    fn write_log(&self, kind: ActivityKind, site: String, detail: &str) {
        let (env, tab, written) = (self.env.clone(), self.tab().ok(), &state::worker(&self.env).logged_entries);
        let number = written.replace(written.get().wrapping_add(1));
        let (session, tool) = (self.session.id.clone(), self.spec.name.into());
        let entry = Activity { time: env.now(), site, session, kind, tool, detail: detail.into() };
        state::worker(&env).unwritten.borrow_mut().push((number, tab, entry));
        self.env.spawn(async move {
            if let Err(error) = flush(&env).await {
                env.ports.host.warn(&error.to_string());
            }
        });
    }
}
