//! Answering a JavaScript dialog.

use gate::{Cx, DialogClearance, Output};
use protocol::{Result, bail};
use runtime::ports::Dialog;

use super::{
    action::{Action, PATIENCE_MS, STEP_MS},
    monitor::Monitor,
    navigate,
    report::Silence,
};

/// The dialog that blocks the call's tab, if there is one.
pub async fn open_dialog(cx: &Cx) -> Result<Option<Dialog>> {
    let dialog = Monitor::existing(&cx.env, cx.tab()?).and_then(|monitor| monitor.log().dialog.clone());
    if dialog.is_some() {
        cx.allow_read(&cx.top_frame().await?).await?;
    }
    Ok(dialog)
}

/// `text` answers a prompt. Without it, an accepted prompt gives the answer that it offered.
pub async fn answer_dialog(cx: &Cx, accept: bool, text: Option<&str>) -> Result<Output> {
    let (monitor, top) = (Monitor::of(cx)?, cx.top_frame().await?);
    let (dialog, leaving) = (monitor.log().dialog.clone(), monitor.log().leaving.clone());
    let Some(dialog) = dialog.or_else(|| leaving.as_ref().map(|_| navigate::leave_dialog())) else {
        bail!(NotFound, "No JavaScript dialog is known to be open. A dialog drawn by the page has buttons to click.");
    };
    let leaving = leaving.filter(|_| dialog.kind == "beforeunload");
    let clearance = cx.clear_dialog(&top, &dialog.message, accept, text).await?;
    let mut action = Action::outside(cx, &top)?;
    monitor.edit().leaving = None;
    if let Some(destination) = leaving {
        // The navigation is made afresh, so that it passes the gate and its redirects are fenced.
        action.answer(&dialog, &cx.clear_leaving(top.tab, false).await?, None).await?;
        drop(action);
        return match accept {
            true => navigate::leave_for(cx, &destination).await,
            false => Ok(Output::text("Stayed on the page.")),
        };
    }
    action.connect().await?;
    // The action that opened the dialog could not collect what else it set off.
    action.armed = true;
    action.answer(&dialog, &clearance, text).await?;
    action.settle(if accept { PATIENCE_MS } else { 0 }).await;
    let headline = format!("{} the {} dialog.", if accept { "Accepted" } else { "Dismissed" }, dialog.kind);
    Ok(action.report(&headline, Silence::Fine).await?.about(dialog.kind))
}

impl Action<'_> {
    /// Does nothing for a question that was only put to the page, with no dialog of the browser's.
    pub async fn answer(&mut self, dialog: &Dialog, clearance: &DialogClearance, text: Option<&str>) -> Result<()> {
        // Cleared first, since the page may open the next dialog before the browser acknowledges this answer.
        let Some(open) = self.monitor.edit().dialog.take() else { return Ok(()) };
        if open != *dialog {
            self.monitor.edit().dialog = Some(open);
            bail!(DialogOpen, "Another dialog has taken that one's place, so nothing was answered. Answer again.");
        }

        let answer = self.cx.answer_dialog(clearance, text.unwrap_or(&dialog.default));
        let answered = self.cx.env.within(STEP_MS, answer).await;
        self.acted_at = self.cx.env.now();
        answered.unwrap_or_else(|| bail!(OutcomeUnknown, "The browser did not confirm the answer. Look at the page."))
    }
}
