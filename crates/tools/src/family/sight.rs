//! Screenshots and GIFs.

use gate::{Cx, Declaration, Effect, Output, Role, Spec, TargetArg, Tool, declare};
use protocol::{Result, Tier, error};
use runtime::notes::Family;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sight::{self, GifAction, Shot};

pub fn tools() -> Vec<Declaration> {
    vec![declare::<Screenshot>(), declare::<GifCreator>()]
}

#[derive(Deserialize, JsonSchema)]
struct Screenshot {
    ref_id: Option<TargetArg>,
    #[serde(default, rename = "fullPage")]
    full_page: bool,
    /// Zoom to [x1,y1,x2,y2]
    region: Option<Vec<f64>>,
    /// Draw refs
    #[serde(default)]
    labels: bool,
}

impl Tool for Screenshot {
    const SPEC: Spec = Spec::new("screenshot", Effect::Read, "See the viewport, when text is not enough.")
        .ask()
        .tier(Tier::Mid)
        .role(Role::Looks)
        .main("", &[("target", "ref_id")]);

    fn target(&self) -> Option<&TargetArg> {
        self.ref_id.as_ref()
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let region = self.region.map(<[f64; 4]>::try_from).transpose();
        let region =
            region.map_err(|_| error!(InvalidArgument, "region takes four numbers: left, top, right, bottom."))?;
        let element = page::act::ref_of(cx, self.ref_id).await?;
        sight::screenshot(cx, &Shot { element, full_page: self.full_page, region, labels: self.labels }).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct GifCreator {
    action: GifAction,
    filename: Option<String>,
}

impl Tool for GifCreator {
    const SPEC: Spec = Spec::new("gif_creator", Effect::Write, "Record your actions as a GIF.")
        .tier(Tier::Full)
        .role(Role::Records)
        .family(Family::Media);

    async fn run(self, cx: &Cx) -> Result<Output> {
        sight::control_gif(cx, self.action, self.filename.as_deref()).await
    }
}
