//! Finding a day in the calendar that a field has opened.

use js_sys::{Date, JsString, RegExp};
use protocol::{
    Result,
    page::edit::{Day, DayStep, FindDay},
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs,
};
use wasm_bindgen::JsValue;
use web_sys::Element;

use super::aim;

const CELLS: &str = "[data-date],[data-day],[data-timestamp],[data-time],td[data-year],[aria-label],td[title]";
/// Fewer days than this are dates in the page, and no calendar.
const MIN_DAYS: usize = 28;
/// How far around its days a calendar's buttons may be.
const BUTTON_LEVELS: usize = 10;
const OF_OTHER_MONTH: &str = "[class*=MonthDay],[class*=outside],[class*=other-month],.old,.new";

pub fn find_day(FindDay { day }: FindDay) -> Result<DayStep> {
    let mut cells: Vec<(Element, Day)> = Vec::new();
    for cell in dom::query_all(CELLS)? {
        if let Some(shown) = day_of(&cell).filter(|_| !aim::boxes(&cell).is_empty() && dom::is_visible(&cell)) {
            cells.push((cell, shown));
        }
    }
    let Some((sample, shown)) = cells.last().filter(|_| cells.len() >= MIN_DAYS) else { return Ok(DayStep::None) };
    let fitting = cells.iter().filter(|(_, shown)| *shown == day).map(|(cell, _)| cell);
    let step = match fitting.min_by_key(|cell| js::is(cell, OF_OTHER_MONTH)) {
        Some(cell) => refs::of(cell).map(DayStep::Day),
        None => turner(sample, day > *shown).as_ref().and_then(refs::of).map(|button| DayStep::Turn(button, *shown)),
    };
    Ok(step.unwrap_or(DayStep::None))
}

/// The date of a cell that shows no more than its number.
fn day_of(cell: &Element) -> Option<Day> {
    let number: u32 = cell.text_content().filter(|_| cell.child_element_count() < 4)?.trim().parse().ok()?;
    let attribute = |name: &str| cell.get_attribute(name);
    if let (Some(year), Some(month)) = (attribute("data-year"), attribute("data-month")) {
        return Some(Day { year: year.parse().ok()?, month: month.parse::<u32>().ok()? + 1, day: number });
    }
    let hints = ["data-date", "data-day", "data-timestamp", "data-time", "aria-label", "title"];
    hints.into_iter().filter_map(attribute).flat_map(|hint| readings(&hint)).find(|day| day.day == number)
}

/// What a hint may mean: an ISO date, a time in milliseconds here or in Greenwich, or a date in words.
fn readings(hint: &str) -> Vec<Day> {
    if let Some(day) = hint.get(..10).and_then(Day::parse) {
        return vec![day];
    }
    let date = match hint.len() > 10 && hint.bytes().all(|byte| byte.is_ascii_digit()) {
        true => Date::new(&js_sys::parse_float(hint).into()),
        false => Date::new(&in_words(hint)),
    };
    if date.get_time().is_nan() {
        return Vec::new();
    }
    vec![
        Day { year: date.get_full_year(), month: date.get_month() + 1, day: date.get_date() },
        Day { year: date.get_utc_full_year(), month: date.get_utc_month() + 1, day: date.get_utc_date() },
    ]
}

/// `March 12, 2030` of `Choose Tuesday, March 12th, 2030`.
fn in_words(hint: &str) -> JsValue {
    let plain = JsString::from(hint).replace_by_pattern(&RegExp::new(r"(\d)(st|nd|rd|th)\b", ""), "$1");
    let found = plain.match_(&RegExp::new(r"(\d\d? [a-z]{3,}|[a-z]{3,} \d\d?),? \d{4}", "i"));
    found.map_or(JsValue::UNDEFINED, |found| found.prop("0"))
}

/// The nearest button that turns the calendar by a month.
fn turner(cell: &Element, onwards: bool) -> Option<Element> {
    let word = if onwards { "next" } else { "prev" };
    let selector = ["aria-label", "title", "class"].map(|name| format!("[{name}*={word} i]")).join(",");
    let turns_month = |button: &Element| {
        !js::is(button, "[aria-label*=year i],[title*=year i],[class*=year i],[class*=super]")
            && day_of(button).is_none()
            && !aim::boxes(button).is_empty()
            && dom::is_visible(button)
    };
    let mut around = js::ancestry(cell).take(BUTTON_LEVELS).take_while(|part| !js::is(part, "body,form,main"));
    around.find_map(|part| {
        js::items(&part.invoke("querySelectorAll", &[selector.as_str().into()])).into_iter().find(turns_month)
    })
}
