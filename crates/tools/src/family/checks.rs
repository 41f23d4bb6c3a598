//! Checking a form before it is sent, and handing the tab to a person.

use std::pin::pin;

use futures::future::{Either, pending, select};
use gate::{Cx, Declaration, Effect, Output, Spec, Tool, declare};
use policy::Place;
use protocol::{
    Result, Tier, bail,
    page::guard::{Field, FindChallenge, InspectForm},
    prompts::{Answer, Handover, Question},
    text::clip,
};
use runtime::{Kind, notes::Family};
use schemars::JsonSchema;
use serde::Deserialize;

const POLL_MS: u64 = 1_000;
/// A login passes through pages that ask for nothing, so one quiet look is not yet its end.
const QUIET_LOOKS: u32 = 3;

pub fn tools() -> Vec<Declaration> {
    vec![declare::<VerifyForm>(), declare::<SolveCaptcha>()]
}

#[derive(Deserialize, JsonSchema)]
struct VerifyForm {
    /// Default: the focused or first form
    selector: Option<String>,
}

impl Tool for VerifyForm {
    const SPEC: Spec =
        Spec::new("verify_form", Effect::Read, "A form's real values, errors and destination, before you submit it.")
            .tier(Tier::Mid)
            .family(Family::Forms);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let frame = cx.top_frame().await?;
        let found = cx.page(&frame, &InspectForm { selector: self.selector }).await?;
        let fields: Vec<&Field> = found.fields.iter().filter(|field| field.kind != "hidden").collect();
        let heading = match &found.form {
            Some(form) if form.declared => format!("form: {} {}", form.method, form.action),
            Some(_) => "form: its markup names no destination".into(),
            None if fields.is_empty() => {
                bail!(NotFound, "There is no form or field here. One in a frame shows in the tree.")
            }
            None => "fields outside any form".into(),
        };
        let mut lines = vec![heading];
        for field in &fields {
            lines.push(line(field, &cx.scrub(&field.value).await));
        }
        lines.push(match fields.iter().filter(|field| !field.problem.is_empty()).count() {
            0 => "The browser finds no invalid field.".into(),
            invalid => format!("Invalid fields: {invalid}."),
        });
        let secrets = cx.secrets_for(&frame.url).await?;
        lines.extend((!secrets.is_empty()).then(|| format!("Saved for this site: {secrets}")));
        Ok(Output::text(lines.join("\n")).about(found.form.map(|form| form.action).unwrap_or_default()))
    }
}

fn line(field: &Field, value: &str) -> String {
    let label = if field.label.is_empty() { &field.name } else { &field.label };
    let target = field.target.map(|target| format!(" [{target}]")).unwrap_or_default();
    let state = match (field.kind.as_str(), value) {
        ("checkbox" | "radio", "") => "unchecked".into(),
        ("checkbox" | "radio", _) => "checked".into(),
        (_, "") => "empty".into(),
        _ => format!("value={:?}", clip(value, 1_000)),
    };
    let problem = if field.problem.is_empty() { String::new() } else { format!(" invalid: {}", field.problem) };
    format!(" {} {:?}{target} {state}{problem}", field.kind, clip(label, 120))
}

#[derive(Deserialize, JsonSchema)]
struct SolveCaptcha {
    /// captcha, login or second_factor
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl Tool for SolveCaptcha {
    const SPEC: Spec = Spec::new(
        "solve_captcha",
        Effect::Navigate,
        "Hand the tab to the user for a CAPTCHA, a login or a second factor, and wait.",
    )
    .tier(Tier::Mid)
    .family(Family::Forms);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let frame = cx.top_frame().await?;
        let seen = cx.page(&frame, &FindChallenge {}).await?;
        let reason = match self.kind.as_deref() {
            Some("login") => Handover::Login,
            Some("second_factor") => Handover::SecondFactor,
            Some(_) => Handover::Captcha,
            None => seen.unwrap_or(Handover::Captcha),
        };
        // A bridge client never takes the user's focus.
        if !matches!(cx.session.kind, Kind::Bridge { .. }) {
            cx.activate_tab(frame.tab).await?;
        }
        let site = Place::of_url(&frame.url).map(|place| place.site.to_string()).unwrap_or_default();
        let asked = cx.env.ask(&cx.session, Question::Handover { site: site.clone(), reason });
        let passed = async { if seen.is_some() { until_passed(cx).await } else { pending().await } };
        if let Either::Left((answer, _)) = select(pin!(asked), pin!(passed)).await
            && !matches!(answer, Answer::Once | Answer::Always)
        {
            bail!(PermissionDenied, "Nobody completed {}. Tell the user that the task needs it.", noun(reason));
        }
        let now = cx.env.ports.tabs.get(frame.tab).await?;
        let state = match challenge(cx).await {
            Ok(Some(left)) => format!("The page still shows {}.", noun(left)),
            Ok(None) => "No challenge shows now.".into(),
            Err(_) => "The page could not be checked.".into(),
        };
        let page = cx.describe_page(&now.url, &now.title).await;
        let text = format!("The user had the tab. {state} It is on {page}. Look at the page again.");
        Ok(Output { navigated: true, ..Output::text(text).about(site) })
    }
}

/// The user may pass through sites that are out of reach. Only the kind of challenge is learnt of those.
async fn challenge(cx: &Cx) -> Result<Option<Handover>> {
    gate::probe(&cx.env, 10 * POLL_MS, &cx.top_frame().await?, &FindChallenge {}).await
}

async fn until_passed(cx: &Cx) {
    let mut quiet = 0;
    while quiet < QUIET_LOOKS {
        cx.env.ports.clock.sleep(POLL_MS).await;
        // A sign-in that has moved to another site is not over, whatever that page shows.
        let at_home = async { cx.may_show(&cx.top_frame().await.ok()?).await.then_some(()) };
        quiet = if at_home.await.is_some() && challenge(cx).await == Ok(None) { quiet + 1 } else { 0 };
    }
}

fn noun(reason: Handover) -> &'static str {
    match reason {
        Handover::Captcha => "a CAPTCHA",
        Handover::Login => "a login",
        Handover::SecondFactor => "a second factor",
    }
}
