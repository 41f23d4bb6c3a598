//! Debugging one's own application, with no right to run script.

use gate::{Cx, Effect, Output, Spec, Tool};
use protocol::{
    Result, bail,
    page::act::{GetViewport, Viewport},
};
use runtime::ports::{Emulation, Screen};
use schemars::JsonSchema;
use serde::Deserialize;

use super::spec;
use crate::dev::{ConsoleQuery, NetworkQuery, emulation};

const PHONE: Screen = Screen { width: 390, height: 844, pixel_ratio: 3.0, mobile: true };
const TABLET: Screen = Screen { width: 820, height: 1180, pixel_ratio: 2.0, mobile: true };
const DESKTOP: Screen = Screen { width: 1280, height: 800, pixel_ratio: 1.0, mobile: false };
const SIDES: std::ops::RangeInclusive<u32> = 100..=4_000;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Console {
    errors_only: bool,
    /// Then empty the log
    clear: bool,
}

impl Tool for Console {
    const SPEC: Spec = spec("browser_console", Effect::Read, "Console messages and uncaught errors.")
        .in_firefox("Has only the top frame's messages since its first use, and none of the browser's own.");

    async fn run(self, cx: &Cx) -> Result<Output> {
        let levels = Vec::from_iter(self.errors_only.then(|| "error".into()));
        ConsoleQuery { levels, clear: self.clear, ..ConsoleQuery::default() }.answer(cx).await
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Network {
    /// Part of it
    url: String,
    /// Add headers and bodies
    details: bool,
    clear: bool,
}

impl Tool for Network {
    const SPEC: Spec = spec("browser_network", Effect::Read, "The tab's requests since this tool's first use.");

    async fn run(self, cx: &Cx) -> Result<Output> {
        let Self { url, details, clear } = self;
        let query = NetworkQuery {
            url_pattern: url,
            include_headers: details,
            include_bodies: details,
            clear,
            ..NetworkQuery::default()
        };
        query.answer(cx).await
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Device {
    Phone,
    Tablet,
    Desktop,
    Off,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Scheme {
    Light,
    Dark,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Emulate {
    device: Option<Device>,
    width: Option<u32>,
    height: Option<u32>,
    color_scheme: Option<Scheme>,
}

impl Emulate {
    /// What the call does not name stays as it was.
    fn applied_to(&self, mut emulation: Emulation) -> Result<Emulation> {
        match self.device {
            Some(Device::Phone) => emulation.screen = Some(PHONE),
            Some(Device::Tablet) => emulation.screen = Some(TABLET),
            Some(Device::Desktop) => emulation.screen = Some(DESKTOP),
            Some(Device::Off) => emulation = Emulation::default(),
            None => {}
        }
        if [self.width, self.height].iter().flatten().any(|side| !SIDES.contains(side)) {
            bail!(InvalidArgument, "A width or a height is from {} to {} pixels.", SIDES.start(), SIDES.end());
        }
        if self.width.or(self.height).is_some() {
            let screen = emulation.screen.get_or_insert(DESKTOP);
            screen.width = self.width.unwrap_or(screen.width);
            screen.height = self.height.unwrap_or(screen.height);
        }
        if let Some(scheme) = self.color_scheme {
            emulation.color_scheme = Some(if matches!(scheme, Scheme::Dark) { "dark" } else { "light" }.into());
        }
        Ok(emulation)
    }
}

impl Tool for Emulate {
    const SPEC: Spec =
        spec("browser_emulate", Effect::Write, "Emulate a device, viewport or colour scheme in the tab.").chrome_only();

    async fn run(self, cx: &Cx) -> Result<Output> {
        let before = emulation::current(cx).await?;
        let wanted = self.applied_to(before.clone())?;
        let top = cx.top_frame().await?;
        cx.allow_act(&top).await?;
        emulation::set(cx, wanted.clone()).await?;
        let mut text = describe(&wanted, &cx.page(&top, &GetViewport {}).await?);
        if is_mobile(&before) != is_mobile(&wanted) {
            text += " Reload for the server to see the new user agent.";
        }
        Ok(Output::text(text))
    }
}

fn is_mobile(emulation: &Emulation) -> bool {
    emulation.screen.is_some_and(|screen| screen.mobile)
}

/// What was asked for, and what the page itself now measures.
fn describe(emulation: &Emulation, viewport: &Viewport) -> String {
    let screen = emulation.screen.map(|Screen { width, height, mobile, .. }| {
        format!("a {} of {width}×{height}", if mobile { "mobile touch screen" } else { "screen" })
    });
    let scheme = emulation.color_scheme.as_ref().map(|scheme| format!("the {scheme} colour scheme"));
    let parts: Vec<_> = screen.into_iter().chain(scheme).collect();
    let what = if parts.is_empty() { "nothing".into() } else { parts.join(" and ") };
    let mut text = format!("Emulating {what}. The page's viewport is {:.0}×{:.0}.", viewport.width, viewport.height);
    if emulation.screen.is_some_and(|screen| screen.mobile && viewport.width > f64::from(screen.width + 1)) {
        text += " It is scaled down to fit: it has no viewport <meta>, or its content overflows.";
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn after(calls: &[Value]) -> Result<Emulation> {
        let apply = |before, args: &Value| from_value::<Emulate>(args.clone()).unwrap().applied_to(before);
        calls.iter().try_fold(Emulation::default(), apply)
    }

    #[test]
    fn calls_add_up_until_one_turns_it_off() {
        let calls = [
            json!({"device": "phone"}),
            json!({"color_scheme": "dark"}),
            json!({"width": 320}),
            json!({"device": "off"}),
        ];
        let expected = Emulation { screen: Some(Screen { width: 320, ..PHONE }), color_scheme: Some("dark".into()) };
        assert_eq!((after(&calls[..3]), after(&calls)), (Ok(expected), Ok(Emulation::default())));
        assert!(after(&[json!({"height": 0})]).is_err());
    }
}
