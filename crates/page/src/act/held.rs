//! Requests of an action that the gate holds for the user to see.

use protocol::Result;

use super::action::{Action, PATIENCE_MS};

impl Action<'_> {
    /// Waits for the user's word on what is held, and for the page to settle again. Then tells the gate if the outcome
    /// of a request is in doubt.
    pub async fn await_held(&mut self) -> Result<()> {
        while self.cx.await_held().await? {
            self.settle(PATIENCE_MS).await;
        }
        let log = &self.monitor.log().action;
        let has_failed = log.navigation.failure.is_some() || log.navigation.status.is_some_and(|status| status >= 400);
        if has_failed || !log.failures.is_empty() || log.navigation.is_under_way() {
            self.cx.note_unanswered();
        }
        Ok(())
    }
}
