//! Noticing a model that goes round in circles.

use std::collections::{HashMap, VecDeque};

use gate::Effect;
use llm::Call;
use protocol::{Result, bail, calls::Output};
use serde_json::Value;

use crate::context::digest;

const WINDOW: usize = 6;
const MAX_WARNINGS: u32 = 8;
const MAX_FAILURES: u32 = 3;

#[derive(Default)]
pub struct Watch {
    /// Each recent call together with its result: the same call with a new result, such as "next page", is progress.
    recent: VecDeque<u32>,
    warnings: u32,
    clean: u32,
    /// By tool and target, since an action last worked.
    failures: HashMap<u32, u32>,
}

impl Watch {
    /// A warning for the model, or the error that ends the run.
    pub fn observe(&mut self, call: &Call, effect: Effect, result: &Result<Output>) -> Result<Option<&'static str>> {
        let failures = self.count_failure(call, effect, result.is_ok());
        if let Some(fault) = result.as_ref().err().filter(|_| failures == MAX_FAILURES) {
            bail!(
                LimitExceeded,
                "The run was stopped because the same call failed three times ({fault}) Tell it another way to go, or do that step yourself."
            );
        }
        let outcome = result.as_ref().map(|output| {
            (timeless(&output.text), output.images.iter().map(|image| &image.base64).collect::<Vec<_>>())
        });
        let repeated = self.repeats(digest((&call.name, canonical(&call.args), outcome.ok())));
        (self.warnings, self.clean) = if repeated {
            (self.warnings + 1, 0)
        } else {
            (if self.clean > 0 { 0 } else { self.warnings }, self.clean + 1)
        };
        if self.warnings == MAX_WARNINGS {
            bail!(
                LimitExceeded,
                "The run was stopped because the model kept repeating itself. Tell it another way to go, or try a stronger model."
            );
        }
        Ok(match (failures, repeated) {
            (2.., _) => Some("This has failed twice, and a third time ends the run. Try another way, or end the task."),
            (_, true) => Some("You are repeating yourself, and nothing changes. Try another way, or end the task."),
            _ => None,
        })
    }

    fn count_failure(&mut self, call: &Call, effect: Effect, worked: bool) -> u32 {
        let target = digest((&call.name, canonical(&call.args)));
        if !worked {
            return *self.failures.entry(target).and_modify(|count| *count += 1).or_insert(1);
        }
        self.failures.retain(|failed, _| *failed != target && !effect.mutates());
        0
    }

    /// Three of a kind among the latest, or two that take turns.
    fn repeats(&mut self, identity: u32) -> bool {
        self.recent.push_front(identity);
        self.recent.truncate(WINDOW);
        let alternates = self.recent.len() >= 4 && self.recent[0] == self.recent[2] && self.recent[1] == self.recent[3];
        alternates || self.recent.iter().filter(|earlier| **earlier == identity).count() >= 3
    }
}

/// Arguments without the differences that change nothing: their order, a few pixels, the spelling of a URL or a ref.
fn canonical(args: &Value) -> Vec<(&String, String)> {
    let value = |key: &str, value: &Value| match (key, value.as_f64(), value.as_str()) {
        ("x" | "y", Some(pixels), _) => (pixels / 5.0).round().to_string(),
        ("url", _, Some(url)) => url.split('#').next().unwrap_or(url).trim_end_matches('/').replace("://www.", "://"),
        ("ref_id", _, Some(name)) => {
            name.parse::<protocol::Ref>().map_or_else(|_| name.into(), |name| name.to_string())
        }
        _ => value.to_string(),
    };
    let mut fields: Vec<_> =
        args.as_object().into_iter().flatten().map(|(key, field)| (key, value(key, field))).collect();
    fields.sort();
    fields
}

/// Without durations, as in "no change after 512 ms".
fn timeless(text: &str) -> Vec<&str> {
    text.split_inclusive(" ms")
        .map(|part| {
            part.strip_suffix(" ms")
                .map_or(part, |part| part.trim_end_matches(|c: char| c.is_ascii_digit() || c == ','))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use protocol::error;
    use serde_json::json;

    use super::*;

    /// For each call: `.` if it passes, `w` for a warning, `!` for the end of the run.
    fn verdicts(calls: impl Iterator<Item = (Value, Result<Output>)>) -> String {
        let mut watch = Watch::default();
        calls
            .map(|(args, result)| {
                watch
                    .observe(&Call::new("scroll", args), Effect::Write, &result)
                    .map_or('!', |warning| if warning.is_some() { 'w' } else { '.' })
            })
            .collect()
    }

    #[test]
    fn repeats_are_warned_of_and_then_stopped() {
        let stuck = (0..10).map(|n| (json!({"x": 100 + n % 2}), Ok(Output::text(format!("no change after {n} ms")))));
        assert_eq!(verdicts(stuck), "..wwwwwww!");
        assert_eq!(verdicts((0..5).map(|n| (json!({"n": n % 2}), Ok(Output::default())))), "...ww");
    }

    #[test]
    fn the_same_call_with_new_results_is_progress() {
        assert_eq!(verdicts((0..12).map(|n| (json!({}), Ok(Output::text(format!("rows {n}")))))), ".".repeat(12));
    }

    #[test]
    fn a_third_failure_on_one_target_stops_the_run() {
        let urls = ["https://a.example/x", "https://b.example/", "https://www.a.example/x/", "https://a.example/x#top"];
        assert_eq!(verdicts(urls.into_iter().map(|url| (json!({"url": url}), Err(error!(Network, "No."))))), "..w!");
    }
}
