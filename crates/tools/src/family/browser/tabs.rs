use gate::{Cx, Effect, Opens, Output, Role, Spec, Tool};
use page::act::{self, Destination};
use protocol::{Result, TabId, bail};
use schemars::JsonSchema;
use serde::Deserialize;

use super::spec;

#[derive(Deserialize, JsonSchema)]
pub struct GetTabs {}

impl Tool for GetTabs {
    const SPEC: Spec =
        spec("browser_get_tabs", Effect::Read, "List tabs. You may change only yours, and those the user has shared.")
            .tabless();

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::list_tabs(cx).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct NewTab {
    url: String,
}

impl Tool for NewTab {
    const SPEC: Spec = spec("browser_new_tab", Effect::Navigate, "Open a URL in a new background tab.").tabless();

    async fn run(self, cx: &Cx) -> Result<Output> {
        let (tab, output) = act::open_tab(cx, &self.url).await?;
        cx.session.tab.set(Some(tab));
        Ok(output)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SwitchTab {
    tab: TabId,
}

impl Tool for SwitchTab {
    const SPEC: Spec = spec("browser_switch_tab", Effect::Read, "Make a tab the default for your later calls.");

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::switch_tab(cx, self.tab).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CloseTab {}

impl Tool for CloseTab {
    const SPEC: Spec = spec("browser_close_tab", Effect::Navigate, "Close one of your tabs.").role(Role::ClosesTab);

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::close_tab(cx, cx.tab()?).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Navigate {
    /// A URL, or back, forward or reload
    #[schemars(required)]
    url: Option<String>,
    // Callers also write `{"back": true}`, which is as clear.
    #[schemars(skip)]
    back: Option<bool>,
    #[schemars(skip)]
    forward: Option<bool>,
    #[schemars(skip)]
    reload: Option<bool>,
}

impl Navigate {
    fn destination(&self) -> Result<Destination> {
        let flags = [(self.back, "back"), (self.forward, "forward"), (self.reload, "reload")];
        let flagged = flags.into_iter().filter(|(flag, _)| *flag == Some(true)).map(|(_, word)| word.to_owned());
        let given: Vec<_> = self.url.iter().filter(|url| !url.is_empty()).cloned().chain(flagged).collect();
        let [target] = &given[..] else {
            bail!(InvalidArgument, "Give one `url`: an address, back, forward or reload.")
        };
        Ok(match target.as_str() {
            "back" => Destination::Back(1),
            "forward" => Destination::Forward(1),
            "reload" => Destination::Reload,
            url => Destination::Url(url.into()),
        })
    }
}

impl Tool for Navigate {
    const SPEC: Spec = spec(
        "browser_navigate",
        Effect::Navigate,
        "Go to a URL, in a new tab if you have none. Returns the title, the URL and a short view.",
    );

    fn opens_tab(&self) -> Opens {
        if matches!(self.destination(), Ok(Destination::Url(_))) { Opens::UnlessOwn } else { Opens::Never }
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        match self.destination()? {
            Destination::Url(url) if cx.tab().is_err() => NewTab { url }.run(cx).await,
            destination => act::navigate(cx, &destination, true).await,
        }
    }
}
