//! Running the caller's script in the page's own world.

use gate::{Cx, Output, ScriptClearance};
use protocol::{Code, Result, bail, error, page::dev::RunScript, text::clip};
use runtime::ports::Frame;
use serde_json::{Value, json};

const MAX_CODE_CHARS: usize = 100_000;
const DEADLINE_MS: u64 = 15_000;
/// Calls a function, and gives its value or its exception as JSON.
const RUNNER: &str = include_str!("runner.js");

/// `code` is an expression, or the body of an async function.
pub async fn evaluate(cx: &Cx, code: &str) -> Result<Output> {
    if code.trim().is_empty() || code.chars().count() > MAX_CODE_CHARS {
        bail!(InvalidArgument, "The code must have from 1 to {MAX_CODE_CHARS} characters.");
    }
    let frame = cx.top_frame().await?;
    let clearance = cx.allow_script(&frame, code).await?;
    let call = if is_function(code) { "()" } else { "" };
    let (expression, body) =
        (format!("(\n{}\n){call}", code.trim_end().trim_end_matches(';')), format!("{{\n{code}\n}}"));
    // A form that does not parse runs nothing, so the other can be tried.
    for form in [expression, body] {
        let source = format!("{}(async () => {form})", RUNNER.trim_end().trim_end_matches(';'));
        let ran = cx.env.within(DEADLINE_MS, run(cx, &clearance, &frame, source)).await.ok_or_else(|| {
            error!(
                OutcomeUnknown,
                "The script did not end in {} s, and may still be running. Look at the page.",
                DEADLINE_MS / 1_000
            )
        })?;
        if let Some(answer) = ran? {
            return present(&answer);
        }
    }
    bail!(
        InvalidArgument,
        "The script did not start: it has a syntax error, or the page allows no script at all. Nothing ran."
    )
}

/// Other tools take `() => …`, so callers write it here too, and want its result.
fn is_function(code: &str) -> bool {
    let start: String = code.chars().filter(|character| !character.is_whitespace()).take(20).collect();
    start.strip_prefix("async").unwrap_or(&start).starts_with("()=>")
}

async fn run(cx: &Cx, clearance: &ScriptClearance, frame: &Frame, source: String) -> Result<Option<String>> {
    let result = match cx.evaluate(clearance, &source).await {
        Err(error) if error.code == Code::Unsupported => cx.page(frame, &RunScript { source }).await,
        result => result,
    };
    result.map_err(|error| match error.code {
        Code::PageGone => {
            error!(OutcomeUnknown, "The page went away while the script ran, so its value is lost. Look at the page.")
        }
        _ => error,
    })
}

fn present(answer: &str) -> Result<Output> {
    let answer: Value = serde_json::from_str(answer)
        .map_err(|_| error!(OutcomeUnknown, "The script ran, but its value is not JSON. Look at the page."))?;
    if let Some(thrown) = answer["thrown"].as_str() {
        bail!(NotApplied, "The script threw {}. Whatever it did before that stands.", clip(thrown, 1_000));
    }
    let text = match answer.get("value") {
        None => "undefined".into(),
        Some(Value::String(text)) if !text.is_empty() => text.clone(),
        Some(value) => value.to_string(),
    };
    Ok(Output { data: Some(json!({"value": answer["value"]})), ..Output::text(text) })
}
