//! Which frame element holds which of the browser's frames.

use futures::future::join_all;
use gate::Cx;
use protocol::{
    Ref, Result, error,
    page::view::{GetFraming, Placement},
};
use runtime::ports::Frame;

use crate::refs::with_refs;

/// A frame that is too busy to say where it stands is matched by its address.
const PLACEMENT_MS: u64 = 3_000;

/// The frames directly inside `parent`, with the refs of their elements. Those out of reach are not entered unless
/// `thorough`, so they are matched only where their address, or elimination, leaves no doubt.
pub(super) async fn children(cx: &Cx, parent: &Frame, thorough: bool) -> Result<Vec<(Ref, Frame)>> {
    let elements = with_refs(cx, parent, &GetFraming {}).await?;
    let mut frames = cx.env.ports.pages.frames(parent.tab).await?;
    frames.retain(|frame| frame.parent == Some(parent.id));
    let alone = frames.len() == 1 && elements.len() == 1;
    let place = async |frame: &Frame| {
        let mut placement = Placement::default();
        if !alone && (thorough || cx.may_show(frame).await) {
            // The answer is used for matching alone, and reaches no caller.
            placement = gate::placement(&cx.env, PLACEMENT_MS, frame).await.unwrap_or_default();
        }
        Placement { url: frame.url.clone(), ..placement }
    };
    let placements = join_all(frames.iter().map(place)).await;
    Ok(pair(elements, frames.into_iter().zip(placements).collect()))
}

/// Applies tests from the surest down. One makes a pair only if it fits no other element and no other frame.
fn pair<F>(mut elements: Vec<(Ref, Placement)>, mut frames: Vec<(F, Placement)>) -> Vec<(Ref, F)> {
    let tests: [fn(&Placement, &Placement) -> bool; 6] = [
        |element, frame| element.index.is_some() && element.index == frame.index,
        |element, frame| !element.name.is_empty() && element.name == frame.name,
        |element, frame| element.url == frame.url && element.size == frame.size,
        |element, frame| element.url == frame.url,
        |element, frame| element.size == frame.size && frame.size != (0, 0),
        |_, _| true,
    ];
    let mut pairs = Vec::new();
    for fits in tests {
        let mut at = 0;
        while let Some((target, element)) = elements.get(at) {
            let fitting: Vec<_> = (0..frames.len()).filter(|it| fits(element, &frames[*it].1)).collect();
            match fitting[..] {
                [only] if elements.iter().filter(|(_, other)| fits(other, &frames[only].1)).count() == 1 => {
                    pairs.push((*target, frames.remove(only).0));
                    elements.remove(at);
                }
                _ => at += 1,
            }
        }
    }
    pairs
}

/// The frame that holds `frame`, and the ref of its element there.
pub async fn frame_owner(cx: &Cx, frame: &Frame) -> Result<(Frame, Ref)> {
    let lost = || error!(StaleRef, "That frame's place in the page was not found. Look at the page again.");
    let parent = cx.env.ports.pages.frame(frame.tab, frame.parent.ok_or_else(lost)?).await?;
    let (owner, _) =
        children(cx, &parent, false).await?.into_iter().find(|(_, it)| it.id == frame.id).ok_or_else(lost)?;
    Ok((parent, owner))
}

/// The frame in the element `owner` of `parent`. It may be out of reach.
pub async fn frame_within(cx: &Cx, parent: &Frame, owner: Ref) -> Result<Option<Frame>> {
    Ok(children(cx, parent, false).await?.into_iter().find(|(it, _)| *it == owner).map(|(_, frame)| frame))
}

/// Whether a frame's URL fits a filter: its host or a parent domain, perhaps with a port and the start of a path.
/// A filter that merely occurs in the URL does not fit, or any site could pass for any other.
pub fn frame_matches(url: &str, filter: &str) -> bool {
    let filter = filter.trim();
    let filter = filter.split_once("://").map_or(filter, |(_, rest)| rest);
    let (authority, path) = filter.split_at(filter.find('/').unwrap_or(filter.len()));
    let Ok(url) = url::Url::parse(url) else { return false };
    let host = url.host_str().unwrap_or_default();
    let authority = authority.to_ascii_lowercase();
    let wanted =
        url.port_or_known_default().and_then(|port| authority.strip_suffix(&format!(":{port}"))).unwrap_or(&authority);
    (host == wanted || host.ends_with(&format!(".{wanted}"))) && url[url::Position::BeforePath..].starts_with(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_names_a_host() {
        let url = "https://js.pay.example:8443/card?from=bank.example";
        for filter in ["pay.example", "js.pay.example:8443/card", "https://JS.pay.example/"] {
            assert!(frame_matches(url, filter), "{filter}");
        }
        for filter in ["bank.example", "ay.example", "card", "pay.example/other", "pay.example:1"] {
            assert!(!frame_matches(url, filter), "{filter}");
        }
    }

    fn at(index: Option<u32>, url: &str) -> Placement {
        Placement { index, url: url.into(), ..Placement::default() }
    }

    #[test]
    fn pairs_by_index_then_address_then_elimination() {
        let elements = vec![
            (Ref(1), at(Some(0), "a")),
            (Ref(2), at(Some(1), "a")),
            (Ref(3), at(None, "b")),
            (Ref(4), at(None, "c")),
        ];
        let frames =
            vec![('w', at(None, "moved")), ('x', at(Some(1), "a")), ('y', at(None, "b")), ('z', at(Some(0), "a"))];
        assert_eq!(pair(elements, frames), [(Ref(1), 'z'), (Ref(2), 'x'), (Ref(3), 'y'), (Ref(4), 'w')]);
    }

    #[test]
    fn does_not_guess_between_twins() {
        let elements = vec![(Ref(1), at(None, "a")), (Ref(2), at(None, "a"))];
        assert_eq!(pair(elements, vec![('x', at(None, "a")), ('y', at(None, "a"))]), []);
    }
}
