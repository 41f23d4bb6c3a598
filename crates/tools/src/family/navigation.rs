//! Navigating, and working with tabs and windows.

use gate::{Cx, Declaration, Effect, Output, Role, Spec, Tool, declare};
use page::act::{self, Destination};
use protocol::{Result, TabId, Tier};
use runtime::notes::Family;
use schemars::JsonSchema;
use serde::Deserialize;

pub fn tools() -> Vec<Declaration> {
    vec![
        declare::<Navigate>(),
        declare::<GoBack>(),
        declare::<GoForward>(),
        declare::<NewTab>(),
        declare::<ListTabs>(),
        declare::<SwitchTab>(),
        declare::<CloseTab>(),
        declare::<GetWindowInfo>(),
        declare::<ResizeWindow>(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Navigate {
    url: String,
    /// discard unsaved edits
    #[serde(default)]
    force: bool,
}

impl Tool for Navigate {
    const SPEC: Spec = Spec::new("navigate", Effect::Navigate, "Load a URL in this tab.")
        .main("", &[("url", "url"), ("force", "force")]);

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::navigate(cx, &Destination::Url(self.url), self.force).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct Steps {
    #[schemars(range(min = 1, max = 10))]
    steps: Option<u32>,
    #[serde(default)]
    force: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
struct GoBack(Steps);

impl Tool for GoBack {
    const SPEC: Spec = Spec::new("go_back", Effect::Navigate, "Go back in history.").tier(Tier::Mid).main("", &[]);

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::navigate(cx, &Destination::Back(self.0.steps.unwrap_or(1)), self.0.force).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
struct GoForward(Steps);

impl Tool for GoForward {
    const SPEC: Spec =
        Spec::new("go_forward", Effect::Navigate, "Go forward in history.").tier(Tier::Mid).family(Family::Tabs);

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::navigate(cx, &Destination::Forward(self.0.steps.unwrap_or(1)), self.0.force).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct NewTab {
    url: String,
}

impl Tool for NewTab {
    const SPEC: Spec = Spec::new("new_tab", Effect::Navigate, "Open a URL in a background tab. You stay on yours.")
        .family(Family::Tabs);

    async fn run(self, cx: &Cx) -> Result<Output> {
        Ok(act::open_tab(cx, &self.url).await?.1)
    }
}

#[derive(Deserialize, JsonSchema)]
struct ListTabs {}

impl Tool for ListTabs {
    const SPEC: Spec = Spec::new("list_tabs", Effect::Read, "List open tabs.").tier(Tier::Mid).family(Family::Tabs);

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::list_tabs(cx).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct SwitchTab {
    tab: TabId,
}

impl Tool for SwitchTab {
    const SPEC: Spec = Spec::new("switch_tab", Effect::Navigate, "Work in another tab.").main("", &[("tab", "tab")]);

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::switch_tab(cx, self.tab).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct CloseTab {
    tab: TabId,
}

impl Tool for CloseTab {
    const SPEC: Spec = Spec::new("close_tab", Effect::Navigate, "Close a tab.")
        .tier(Tier::Mid)
        .role(Role::ClosesTab)
        .family(Family::Tabs);

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::close_tab(cx, self.tab).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct GetWindowInfo {}

impl Tool for GetWindowInfo {
    const SPEC: Spec =
        Spec::new("get_window_info", Effect::Read, "Window and viewport size.").ask().family(Family::Tabs);

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::window_info(cx).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct ResizeWindow {
    width: u32,
    height: u32,
    left: Option<i32>,
    top: Option<i32>,
}

impl Tool for ResizeWindow {
    const SPEC: Spec = Spec::new("resize_window", Effect::Navigate, "Set the outer window's size in pixels.")
        .tier(Tier::Full)
        .family(Family::Tabs);

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::resize_window(cx, (self.width, self.height), self.left, self.top).await
    }
}
