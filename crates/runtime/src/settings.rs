//! Reading and changing the user's settings.

use std::rc::Rc;

use protocol::{Result, settings::Settings};

use crate::Env;

impl Env {
    pub async fn settings(&self) -> Result<Rc<Settings>> {
        self.kept().await
    }

    pub async fn update_settings(&self, change: impl FnOnce(&mut Settings) -> Result<()>) -> Result<Rc<Settings>> {
        self.change_kept(change).await?;
        self.settings().await
    }
}
