//! Tool calls as MCP clients and `tabwright call` make them: what is offered, uploads, and the size of results.

pub mod budget;
mod uploads;

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use gate::{Declaration, Effect, Role, Spec};
use protocol::{Code, Error, Result, bail, calls::Output, error, text::clip};
use serde_json::Value;

use crate::{
    Exit,
    args::{Offer, ToolSet},
    client::Connection,
    hub::PatientCall,
};

pub struct Toolbox {
    pub connection: Connection,
    pub tools: Vec<&'static Declaration>,
    upload_root: Option<PathBuf>,
    patience: Option<Duration>,
}

impl Toolbox {
    pub fn new(connection: Connection, offer: &Offer) -> Result<Self, Exit> {
        let upload_root = offer.upload_root.as_deref().map(uploads::root).transpose().map_err(Exit::Usage)?;
        let tools = gate::clients::offered(app::registry(), offer.allow_js, offer.tools == ToolSet::All).collect();
        Ok(Self { connection, tools, upload_root, patience: None })
    }

    /// A call that takes longer is answered `PENDING`, and goes on.
    pub fn with_patience(self, patience: Option<Duration>) -> Self {
        Self { patience, ..self }
    }

    pub fn find(&self, name: &str) -> Result<&'static Declaration> {
        if let Some(tool) = self.tools.iter().find(|tool| tool.spec.name == name) {
            return Ok(tool);
        }
        match app::registry().find(name) {
            Some(tool) if tool.spec.effect == Effect::Script && name.starts_with("browser_") => {
                bail!(PermissionDenied, "{name} is switched off. Start tabwright with --allow-js to use it.")
            }
            Some(_) => bail!(PermissionDenied, "{name} is not offered. Start tabwright with --tools all to use it."),
            None => {
                let names: Vec<_> = self.tools.iter().map(|tool| tool.spec.name).collect();
                bail!(InvalidArgument, "There is no tool \"{}\". Use one of: {}.", clip(name, 64), names.join(", "))
            }
        }
    }

    pub async fn call(&self, name: &str, mut args: Value) -> Result<Output> {
        let Spec { effect, role, .. } = self.find(name)?.spec;
        uploads::attach(self.upload_root.as_deref(), name, &mut args)?;
        // Starting a browser counts against the client's time too.
        let start = Instant::now();
        self.connection.connect_now().await?;
        // A wait's caller has said how long it may take.
        let patience = self.patience.filter(|_| role != Role::Waits);
        let patience_ms = patience.map(|patience| patience.saturating_sub(start.elapsed()).as_millis() as u64);
        match self.connection.send(&PatientCall { tool: name.into(), args, patience_ms }).await {
            Ok(output) => budget::fit(&self.connection.home, output),
            Err(error) if error.code == Code::OutcomeUnknown && effect == Effect::Read => Err(lost_read()),
            Err(error) => Err(Error::new(error.code, clip(&error.message, budget::LIMIT_CHARS))),
        }
    }
}

/// A read changes nothing, so its outcome is not in doubt.
fn lost_read() -> Error {
    error!(NotConnected, "The connection to the browser was lost during the call. It only reads, so try it again.")
}
