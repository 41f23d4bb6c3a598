//! Refs for the parts that a short view leaves out.

use ax::{
    Role,
    calls::{GetPlaces, Place},
};
use protocol::{Ref, Result};
use web_sys::Element;

use crate::{dom, refs};

pub fn places(call: GetPlaces) -> Result<Vec<Option<Ref>>> {
    Ok(call.places.into_iter().map(find).collect())
}

/// The element, then its ancestors.
fn lineage(target: Ref) -> Option<Vec<Element>> {
    Some(std::iter::successors(Some(refs::element(target).ok()?), |it| dom::parent(it)).collect())
}

fn find(place: Place) -> Option<Ref> {
    match place {
        Place::Around { first, last, role } => {
            let others = lineage(last)?;
            let mut shared = lineage(first)?.into_iter().filter(|it| others.contains(it));
            let holder = match role {
                // A frame's own element is in another document.
                Some(Role::Iframe) => shared.find(|it| it.local_name() == "body")?,
                _ => shared.find(|it| role.is_none_or(|role| dom::role(it) == role))?,
            };
            refs::existing(&holder).or_else(|| refs::of(&holder))
        }
        Place::Onwards { last, next } => {
            let others = lineage(last)?;
            let item = lineage(next)?.into_iter().take_while(|it| !others.contains(it)).last()?;
            refs::see(&item, Role::More, "")
        }
    }
}
