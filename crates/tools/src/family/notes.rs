//! The scratchpad and the ledger of items.

use gate::{Cx, Declaration, Effect, Output, Spec, Tool, declare};
use protocol::{Result, bail, text::clip};
use runtime::notes::{Family, Row, Status};
use schemars::JsonSchema;
use serde::Deserialize;

const MAX_ROWS: usize = 1000;
const MAX_ROW_CHARS: usize = 1000;

pub fn tools() -> Vec<Declaration> {
    vec![declare::<ScratchpadWrite>(), declare::<ProgressUpdate>(), declare::<ProgressRead>()]
}

#[derive(Deserialize, JsonSchema)]
struct ScratchpadWrite {
    text: String,
    #[serde(default)]
    replace: bool,
}

impl Tool for ScratchpadWrite {
    const SPEC: Spec = Spec::new("scratchpad_write", Effect::Local, "Note a fact. Notes outlast old results.")
        .main("", &[("text", "text")]);

    async fn run(self, cx: &Cx) -> Result<Output> {
        cx.session.write_scratchpad(&self.text, self.replace)?;
        Ok(Output::text("Noted.").about(clip(&self.text, 60)))
    }
}

#[derive(Deserialize, JsonSchema)]
struct ProgressUpdate {
    items: Vec<Row>,
    #[serde(default)]
    reopen: bool,
}

impl Tool for ProgressUpdate {
    const SPEC: Spec = Spec::new("progress_update", Effect::Local, "Track the items of a repetitive task, by id.")
        .family(Family::Planning);

    async fn run(self, cx: &Cx) -> Result<Output> {
        if self.items.len() > MAX_ROWS {
            bail!(LimitExceeded, "The ledger holds {MAX_ROWS} items. Track fewer.");
        }
        let notes = &cx.session.notes;
        let mut ledger = notes.borrow().ledger.clone();
        for item in self.items {
            upsert(&mut ledger, item, self.reopen)?;
        }
        notes.borrow_mut().ledger = ledger;
        notes.borrow_mut().tracking = true;
        let counts = notes.borrow().counts();
        Ok(Output::text(format!("Items: {counts}.")).about(counts))
    }
}

fn upsert(ledger: &mut Vec<Row>, mut item: Row, reopen: bool) -> Result<()> {
    let at = ledger.iter().position(|row| row.id == item.id);
    if let Some(old) = at.map(|at| ledger[at].clone()) {
        if !old.status.is_open() && item.status.is_open() && !reopen {
            bail!(
                InvalidArgument,
                "Item \"{}\" is closed, so nothing was changed. Set reopen to redo it.",
                clip(&old.id, 40)
            );
        }
        let fields = old.fields.into_iter().chain(item.fields).reduce(|old, new| old.into_iter().chain(new).collect());
        let (label, url, action) = (item.label.or(old.label), item.url.or(old.url), item.action.or(old.action));
        item = Row { label, url, action, fields, ..item };
    }
    if item.line().chars().count() > MAX_ROW_CHARS || (at.is_none() && ledger.len() == MAX_ROWS) {
        bail!(
            LimitExceeded,
            "The ledger holds {MAX_ROWS} items of {MAX_ROW_CHARS} characters, so nothing was changed. Record less."
        );
    }
    match at {
        Some(at) => ledger[at] = item,
        None => ledger.push(item),
    }
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
struct ProgressRead {
    #[schemars(with = "Option<String>")]
    status: Option<Status>,
    limit: Option<usize>,
    #[serde(default)]
    offset: usize,
}

impl Tool for ProgressRead {
    // Rows hold text from pages, so reading them is not `Local`.
    const SPEC: Spec = Spec::new("progress_read", Effect::Read, "List tracked items.").family(Family::Planning);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let notes = &cx.session.notes;
        let notes = notes.borrow();
        let rows: Vec<_> =
            notes.ledger.iter().filter(|row| self.status.is_none_or(|status| row.status == status)).collect();
        let mut text = format!("Items: {}.", notes.counts());
        for (shown, row) in rows.iter().skip(self.offset).enumerate() {
            let line = row.line();
            if shown == self.limit.unwrap_or(50)
                || (shown > 0 && text.len() + line.len() > cx.session.result_chars.get())
            {
                let next = self.offset + shown;
                text = format!("{text}\n{} more, from offset {next}.", rows.len() - next);
                break;
            }
            text = format!("{text}\n{line}");
        }
        Ok(Output { sized: true, ..Output::text(text).about(notes.counts()) })
    }
}
