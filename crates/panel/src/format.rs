//! Times and numbers, as the user should see them.

use serde_json::{Value, json};
use wasm_bindgen::JsValue;

use crate::{browser, i18n::language};

fn localised(value: &JsValue, options: &Value) -> String {
    let text = browser::invoke(value, "toLocaleString", &[language().tag.into(), browser::to_js(options)]);
    text.ok().and_then(|text| text.as_string()).unwrap_or_default()
}

fn number(value: f64, options: &Value) -> String {
    // Only a boxed number has properties to look up.
    localised(&browser::invoke(&js_sys::global(), "Object", &[value.into()]).unwrap_or_default(), options)
}

pub fn now() -> u64 {
    js_sys::Date::now() as u64
}

/// Milliseconds since the Unix epoch, without the date if it is today.
pub fn time(milliseconds: u64) -> String {
    let date = js_sys::Date::new(&(milliseconds as f64).into());
    let today = date.to_date_string() == js_sys::Date::new_0().to_date_string();
    let options =
        if today { json!({"timeStyle": "short"}) } else { json!({"dateStyle": "medium", "timeStyle": "short"}) };
    localised(&date, &options)
}

/// 1 is Monday.
pub fn weekday(day: u8) -> String {
    // The year 2024 began on a Monday.
    localised(&js_sys::Date::new_with_year_month_day(2024, 0, day.into()), &json!({"weekday": "short"}))
}

/// In the largest unit that divides it.
pub fn span(seconds: u32) -> String {
    let units = [("day", 86_400), ("hour", 3600), ("minute", 60)];
    let (unit, size) = units.into_iter().find(|(_, size)| seconds.is_multiple_of(*size)).unwrap_or(("second", 1));
    number((seconds / size).into(), &json!({"style": "unit", "unit": unit, "unitDisplay": "long"}))
}

/// The value of a `datetime-local` input.
pub fn local_input(milliseconds: u64) -> String {
    let at = js_sys::Date::new(&(milliseconds as f64).into());
    let (year, month, day) = (at.get_full_year(), at.get_month() + 1, at.get_date());
    format!("{year}-{month:02}-{day:02}T{:02}:{:02}", at.get_hours(), at.get_minutes())
}

pub fn parse_local_input(text: &str) -> Option<u64> {
    Some(js_sys::Date::parse(text)).filter(|time| *time >= 0.0).map(|time| time as u64)
}

pub fn count(value: u64) -> String {
    number(value as f64, &json!({"notation": "compact", "maximumFractionDigits": 1}))
}

pub fn dollars(value: f64) -> String {
    let digits = if value < 0.1 { 4 } else { 2 };
    number(value, &json!({"style": "currency", "currency": "USD", "maximumFractionDigits": digits}))
}

pub fn bytes(value: u64) -> String {
    let (unit, size) = match value.max(1).ilog2() {
        ..20 => ("kilobyte", 1 << 10),
        20..30 => ("megabyte", 1 << 20),
        _ => ("gigabyte", 1 << 30),
    };
    number(value as f64 / f64::from(size), &json!({"style": "unit", "unit": unit, "maximumFractionDigits": 1}))
}

/// The host of `url`, or all of it if it has none.
pub fn host(url: &str) -> String {
    web_sys::Url::new(url).map(|url| url.host()).ok().filter(|host| !host.is_empty()).unwrap_or_else(|| url.into())
}

/// The parts that are not empty, on one line.
pub fn joined(parts: &[&str]) -> String {
    parts.iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join(" · ")
}

pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default()
}
