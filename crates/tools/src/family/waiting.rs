//! Waiting for a page, and answering its dialogs.

use gate::{Cx, Declaration, Effect, Output, Role, Spec, TargetArg, Tool, declare};
use page::act;
use protocol::{Result, Tier};
use schemars::JsonSchema;
use serde::Deserialize;

const DEFAULT_TIMEOUT_MS: u64 = 5_000;

pub fn tools() -> Vec<Declaration> {
    vec![declare::<WaitForElement>(), declare::<WaitForStable>(), declare::<HandleDialog>()]
}

#[derive(Deserialize, JsonSchema)]
struct WaitForElement {
    selector: Option<String>,

    target: Option<TargetArg>,
    /// ms
    #[schemars(range(max = 120_000))]
    timeout: Option<u64>,
}

impl Tool for WaitForElement {
    const SPEC: Spec =
        Spec::new("wait_for_element", Effect::Read, "Wait until a CSS selector is visible.").role(Role::Waits).main(
            "Wait for a target, or \"text\", that takes long. Actions wait for the page already.",
            &[("target", "target"), ("timeout", "timeout")],
        );

    async fn run(self, cx: &Cx) -> Result<Output> {
        let timeout = self.timeout.unwrap_or(DEFAULT_TIMEOUT_MS);
        match (self.target, self.selector) {
            (Some(target), _) => act::wait_for_target(cx, target, timeout).await,
            (None, Some(selector)) => act::wait_for_element(cx, &selector, timeout).await,
            (None, None) => protocol::bail!(InvalidArgument, "Say what to wait for: a target or a selector."),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WaitForStable {
    /// ms
    timeout: Option<u64>,
    quiet_ms: Option<u64>,
    check_network: Option<bool>,
}

impl Tool for WaitForStable {
    const SPEC: Spec = Spec::new(
        "wait_for_stable",
        Effect::Read,
        "Wait until the page and its requests are quiet. Actions do so already.",
    )
    .ask()
    .tier(Tier::Mid)
    .role(Role::Waits);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let timeout = self.timeout.unwrap_or(DEFAULT_TIMEOUT_MS).min(20_000);
        act::wait_for_stable(
            cx,
            timeout,
            self.quiet_ms.unwrap_or(500).clamp(1, 3_000),
            self.check_network.unwrap_or(true),
        )
        .await
    }
}

#[derive(Deserialize, JsonSchema)]
struct HandleDialog {
    accept: bool,
    text: Option<String>,
}

impl Tool for HandleDialog {
    const SPEC: Spec =
        Spec::new("handle_dialog", Effect::Write, "Answer an open alert, confirm, prompt or leave-page dialog.")
            .in_firefox("Only dialogs that open during an action. Others are left to the user.")
            .role(Role::AnswersDialog)
            .main("", &[("accept", "accept"), ("text", "text")]);

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::answer_dialog(cx, self.accept, self.text.as_deref()).await
    }
}
