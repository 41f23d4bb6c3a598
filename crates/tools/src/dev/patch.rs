//! Changes to a page that can be undone. The page's content module keeps them, so they end with its document.

use gate::{Cx, Output};
use page::act::Located;
use protocol::{
    Result, bail, error,
    ids::TOP_FRAME,
    page::dev::{AddCss, Change, PatchElement, Revert, facet},
    text::clip,
};
use runtime::ports::Frame;
use serde_json::json;

const MAX_CHARS: usize = 100_000;

/// An id names its frame, so that nothing need be stored here.
fn new_id(cx: &Cx, frame: &Frame) -> String {
    format!("p{}-{}", frame.id, &cx.env.random_id()[..6])
}

fn applied(id: String, what: String) -> Output {
    Output { data: Some(json!({"patchId": id})), ..Output::text(format!("patchId {id}: {what}")) }
}

pub async fn add_css(cx: &Cx, css: String) -> Result<Output> {
    if css.chars().count() > MAX_CHARS {
        bail!(LimitExceeded, "The CSS is longer than the limit of {MAX_CHARS} characters. Split it.");
    }
    let frame = cx.top_frame().await?;
    cx.allow_markup(&frame, &css).await?;
    let id = new_id(cx, &frame);
    let rules = cx.page(&frame, &AddCss { id: id.clone(), css }).await?;
    Ok(applied(id, format!("added {rules} rule(s), until the page is left.")))
}

pub async fn patch_element(cx: &Cx, Located { frame, target, .. }: Located, changes: Vec<Change>) -> Result<Output> {
    check(&changes)?;
    // The names reach the page too.
    cx.allow_markup(&frame, &Vec::from_iter(changes.iter().map(|(name, _)| name.as_str())).join(" ")).await?;
    for (name, value) in &changes {
        let Some(value) = value.as_ref().filter(|value| !value.is_empty()) else { continue };
        cx.allow_markup(&frame, value).await?;
        if name.strip_prefix(facet::ATTRIBUTE).is_some_and(is_script) {
            cx.allow_script(&frame, value).await?;
        }
    }
    let id = new_id(cx, &frame);
    let lines = cx.page(&frame, &PatchElement { id: id.clone(), target, changes }).await?;
    Ok(applied(id, lines))
}

fn is_script(attribute: &str) -> bool {
    let name = attribute.to_ascii_lowercase();
    name.starts_with("on") || name == "srcdoc"
}

fn check(changes: &[Change]) -> Result<()> {
    if changes.is_empty() {
        bail!(InvalidArgument, "The patch changes nothing. Give styles, classes or attributes.");
    }
    if changes.iter().map(|(name, value)| name.len() + value.as_ref().map_or(0, String::len)).sum::<usize>() > MAX_CHARS
    {
        bail!(LimitExceeded, "The patch is longer than the limit of {MAX_CHARS} characters. Split it.");
    }
    for (index, (name, value)) in changes.iter().enumerate() {
        if changes[..index].iter().any(|(earlier, _)| earlier.eq_ignore_ascii_case(name)) {
            bail!(InvalidArgument, "The patch names {} twice. Set it or remove it.", clip(&name[1..], 60));
        }
        // A URL's parser skips white space and control characters.
        let bare = value.iter().flat_map(|value| value.chars()).filter(|c| *c > ' ').collect::<String>();
        if bare.to_ascii_lowercase().contains("javascript:") {
            bail!(UrlRejected, "A patch cannot hold a javascript: URL. Use execute_js.");
        }
    }
    Ok(())
}

pub async fn revert(cx: &Cx, id: &str) -> Result<Output> {
    let frame = id.strip_prefix('p').and_then(|rest| rest.split_once('-')?.0.parse().ok());
    let frame = match frame.ok_or_else(|| {
        error!(InvalidArgument, "\"{}\" is not a patchId. Use one that a patch returned.", clip(id, 40))
    })? {
        TOP_FRAME => cx.top_frame().await?,
        frame => cx.env.ports.pages.frame(cx.tab()?, frame).await?,
    };
    Ok(Output::text(format!("Undid {id}: {}", cx.page(&frame, &Revert { id: id.into() }).await?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_contradictions_and_script_urls() {
        let set = |name: &str, value: &str| (name.to_owned(), Some(value.to_owned()));
        assert!(check(&[set(":color", "red"), set("@color", "red")]).is_ok());
        assert!(check(&[set(".open", ""), (".open".into(), None)]).unwrap_err().message.contains("open twice"));
        assert!(check(&[set("@href", " Java\nScript:go()")]).unwrap_err().message.contains("javascript:"));
    }
}
