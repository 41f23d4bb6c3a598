use gate::{Cx, Effect, Output, Role, Spec, TargetArg, Tool};
use page::act::{self, Button, Direction, Pick};
use protocol::{Result, bail, files::FileData};
use schemars::JsonSchema;
use serde::Deserialize;

use super::spec;
use crate::{
    dev,
    family::gestures::{Held, held, ref_or_point, replace, required},
    files,
};

const DRAG_STEPS: u32 = 10;
const WAIT_MS: u64 = 10_000;
/// How long a page must be still for a wait without text to end.
const QUIET_MS: u64 = 500;
const SYNTHETIC: &str = "Input is synthetic, and a page that demands trusted events ignores it.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Click {
    /// e7, button "Save", "Delete" near "Kettle", textbox "To" in dialog, css=.row
    r#ref: Option<TargetArg>,
    /// Or a point of the last screenshot
    x: Option<f64>,
    y: Option<f64>,
    #[schemars(with = "Option<String>", extend("enum" = ["left", "right", "middle"]))]
    button: Option<Button>,
    /// 2 for a double click
    #[schemars(range(min = 1, max = 3))]
    count: Option<u32>,
    /// Such as Control or Shift
    #[schemars(with = "Option<String>")]
    modifiers: Option<Held>,
    /// true if it deletes, pays, sends or publishes
    #[serde(default)]
    grave: bool,
}

impl Tool for Click {
    const SPEC: Spec = spec("browser_click", Effect::Write, "Click an element. Returns what changed.")
        .in_firefox(SYNTHETIC)
        .role(Role::Clicks);

    fn target(&self) -> Option<&TargetArg> {
        self.r#ref.as_ref()
    }

    fn needs_same_page(&self) -> bool {
        self.x.is_some() || self.target().is_some_and(TargetArg::is_ref)
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        if self.grave {
            cx.expect_grave();
        }
        let count = self.count.unwrap_or(1).try_into().unwrap_or(u8::MAX);
        let pick = required(ref_or_point(self.r#ref, self.x, self.y)?)?;
        act::click(cx, &pick, self.button.unwrap_or_default(), count, held(self.modifiers)?).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hover {
    r#ref: TargetArg,
}

impl Tool for Hover {
    const SPEC: Spec = spec("browser_hover", Effect::Write, "Hover over an element.")
        .in_firefox("Scripts see the pointer, but CSS :hover does not apply.");

    fn target(&self) -> Option<&TargetArg> {
        Some(&self.r#ref)
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::hover(cx, &Pick::from(self.r#ref)).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Drag {
    from: TargetArg,
    to: TargetArg,
}

impl Tool for Drag {
    const SPEC: Spec = spec("browser_drag", Effect::Write, "Drag one ref onto another.")
        .in_firefox("Input is synthetic, and both ends must be in one frame.");

    fn target(&self) -> Option<&TargetArg> {
        Some(&self.from)
    }

    fn needs_same_page(&self) -> bool {
        self.to.is_ref() || self.target().is_some_and(TargetArg::is_ref)
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::drag(cx, &Pick::from(self.from), &Pick::from(self.to), DRAG_STEPS).await
    }
}

#[derive(Deserialize, JsonSchema)]
struct Field {
    r#ref: TargetArg,
    value: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fill {
    r#ref: Option<TargetArg>,
    value: Option<String>,
    /// Change only this passage
    replace: Option<String>,
    /// Several at once, in place of ref and value
    #[serde(default)]
    fields: Vec<Field>,
    /// Then submit the form
    #[serde(default)]
    submit: bool,
}

impl Tool for Fill {
    const SPEC: Spec = spec(
        "browser_fill",
        Effect::Write,
        "Set any control and read it back: text, Markdown for a rich editor, an option's label, an ISO date, or \
         true/false for a checkbox.",
    )
    .in_firefox(SYNTHETIC);

    fn target(&self) -> Option<&TargetArg> {
        self.r#ref.as_ref()
    }

    fn needs_same_page(&self) -> bool {
        self.fields.iter().any(|field| field.r#ref.is_ref()) || self.target().is_some_and(TargetArg::is_ref)
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let fields: Vec<_> = match (self.r#ref, self.value, self.fields.is_empty()) {
            (Some(target), Some(value), true) => match self.replace {
                Some(passage) => return replace(cx, &Pick::field(target), &passage, &value, self.submit).await,
                None => vec![(Pick::field(target), value)],
            },
            (None, None, false) if self.replace.is_none() => {
                self.fields.into_iter().map(|field| (Pick::field(field.r#ref), field.value)).collect()
            }
            _ => bail!(InvalidArgument, "Give either `ref` and `value`, or `fields`."),
        };
        act::fill(cx, &fields, self.submit).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Type {
    text: String,
    r#ref: Option<TargetArg>,
}

impl Tool for Type {
    const SPEC: Spec =
        spec("browser_type", Effect::Write, "Type at the caret, or at the end of a field.").in_firefox(SYNTHETIC);

    fn target(&self) -> Option<&TargetArg> {
        self.r#ref.as_ref()
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::type_text(cx, &self.r#ref.map_or(Pick::Focused, Pick::field), &self.text, false).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PressKey {
    key: String,
}

impl Tool for PressKey {
    const SPEC: Spec = spec(
        "browser_press_key",
        Effect::Write,
        "Press a key or a chord, such as Enter or Control+a, in the focused element.",
    )
    .in_firefox("Keys are synthetic, and Tab stays within its frame.");

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::press(cx, &self.key, 1).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Scroll {
    #[schemars(with = "Option<String>", extend("enum" = ["down", "up", "left", "right", "top", "bottom"]))]
    direction: Option<Direction>,
    /// A pane, or an element in it
    r#ref: Option<TargetArg>,
    /// Pixels
    amount: Option<f64>,
}

impl Tool for Scroll {
    const SPEC: Spec = spec("browser_scroll", Effect::Write, "Scroll the page or a pane.").role(Role::Scrolls);

    fn target(&self) -> Option<&TargetArg> {
        self.r#ref.as_ref()
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        // The agent may scroll a page that it only reads, but a client must not move one under the user's eyes.
        cx.allow_tab_change(cx.tab()?).await?;
        act::scroll(cx, self.r#ref.map(Pick::from).as_ref(), self.direction.unwrap_or_default(), self.amount).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Wait {
    text: Option<String>,
    /// Default 10000
    timeout_ms: Option<u64>,
}

impl Tool for Wait {
    const SPEC: Spec =
        spec("browser_wait", Effect::Read, "Wait for text to appear or, without text, for the page to settle.")
            .role(Role::Waits);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let timeout_ms = self.timeout_ms.unwrap_or(WAIT_MS);
        match &self.text {
            Some(text) => act::wait_for_text(cx, text, timeout_ms).await,
            None => act::wait_for_stable(cx, timeout_ms, QUIET_MS, true).await,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dialog {
    accept: bool,
    /// For a prompt
    text: Option<String>,
}

impl Tool for Dialog {
    const SPEC: Spec =
        spec("browser_dialog", Effect::Write, "Answer an open alert, confirm, prompt or leave-page dialog.")
            .in_firefox("Only dialogs that open during an action. Others are left to the user.")
            .role(Role::AnswersDialog);

    async fn run(self, cx: &Cx) -> Result<Output> {
        act::answer_dialog(cx, self.accept, self.text.as_deref()).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Upload {
    r#ref: TargetArg,
    #[expect(dead_code, reason = "the command line reads these, and sends `files` in their place")]
    paths: Vec<String>,
    #[schemars(skip)]
    files: Vec<FileData>,
}

impl Tool for Upload {
    const SPEC: Spec = spec("browser_upload", Effect::Write, "Attach files from inside --upload-root to a file input.")
        .not_in_batches();

    fn target(&self) -> Option<&TargetArg> {
        Some(&self.r#ref)
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        files::upload(cx, &Pick::from(self.r#ref), self.files).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Evaluate {
    /// An expression, or a function body
    code: String,
}

impl Tool for Evaluate {
    const SPEC: Spec =
        spec("browser_evaluate", Effect::Script, "Run JavaScript in the page, and return its value.").not_in_batches();

    async fn run(self, cx: &Cx) -> Result<Output> {
        dev::evaluate(cx, &self.code).await
    }
}
