//! Calling a tool that the page offers. Nothing shows what it will do, so it is judged as script is.

use protocol::{
    Result,
    page::offered::{CallOffered, Called},
};
use runtime::ports::Frame;
use serde_json::{Map, Value, json};

use crate::Cx;

/// Permission for one call, with the very input that the card showed.
pub struct PageToolClearance {
    frame: Frame,
    call: CallOffered,
}

impl Cx {
    pub async fn allow_page_tool(
        &self,
        frame: &Frame,
        name: &str,
        input: &Map<String, Value>,
    ) -> Result<PageToolClearance> {
        let input = json!(input).to_string();
        self.allow_script(frame, &format!("The page's own tool {}, with {input}", json!(name))).await?;
        Ok(PageToolClearance { frame: frame.clone(), call: CallOffered { name: name.into(), input } })
    }

    pub async fn call_page_tool(&self, clearance: PageToolClearance, deadline_ms: u64) -> Result<Called> {
        self.checked_call(deadline_ms, &clearance.frame, &clearance.call).await
    }
}
