//! The refs of this document.
//!
//! Numbers come from the background, which lends the tab's counter for the length of one call. Each ref remembers
//! the role and name that were last shown apart from those last seen, so that an element that a page has recycled
//! for other content is stale until the caller has been told.

use std::cell::RefCell;

use ax::{
    Role,
    line::hash,
    name::{flatten, name_as},
};
use protocol::{Error, Ref, Result, error, page::Target};
use web_sys::Element;

use crate::{
    dom::{self, El, raw::Numbers},
    redrawn, timer,
};

#[derive(Clone, Copy, PartialEq)]
struct Identity {
    role: Role,
    name: u32,
}

impl Identity {
    /// A tooltip names a row or a pane for want of a name, and may tell a time or a size. What is drawn says more.
    fn of(element: &Element, role: Role, name: &str) -> Self {
        let is_tooltip = !role.is_control()
            && !name.is_empty()
            && element.get_attribute("title").is_some_and(|title| flatten(&title) == name);
        let drawn = is_tooltip.then(|| name_as(&El::new(element), Role::Clickable).0);
        // Some tabs spell out in their name that they are the chosen one.
        let name = ["(selected)", "(current)"]
            .iter()
            .find_map(|state| name.strip_suffix(state))
            .map_or(name, str::trim_ascii_end);
        Self { role, name: hash(drawn.as_deref().unwrap_or(name)) }
    }

    /// Some lists make a button of the item that has the focus, and of no other.
    fn still_means(self, now: Self) -> bool {
        let is_pressed = |role| matches!(role, Role::Button | Role::Clickable);
        self == now || (self.name == now.name && is_pressed(self.role) && is_pressed(now.role))
    }
}

struct Entry {
    number: u32,
    element: Element,
    shown: Identity,
    seen: Identity,
    /// The leases in which it was first and last seen.
    first_seen: u32,
    last_seen: u32,
    /// What the page was about when it was first seen.
    topic: u32,
}

struct Table {
    /// In the order of their numbers.
    entries: Vec<Entry>,
    /// From elements to numbers. The second is for [`Role::More`], which names a place rather than an element.
    numbers: [Numbers; 2],
    /// The next number, while the counter is lent.
    next: Option<u32>,
    /// At this size, the elements that have left the document are let go.
    sweep_at: usize,
    /// Counts the leases.
    lease: u32,
    /// Found once in a lease.
    topic: Option<u32>,
}

const MIN_SWEEP: usize = 256;

thread_local!(static TABLE: RefCell<Table> = RefCell::new(Table {
    entries: Vec::new(),
    numbers: [Numbers::weak(), Numbers::weak()],
    next: None,
    sweep_at: MIN_SWEEP,
    lease: 0,
    topic: None,
}));

impl Table {
    fn entry(&mut self, target: Ref) -> Option<&mut Entry> {
        let at = self.entries.binary_search_by_key(&target.0, |entry| entry.number).ok()?;
        self.entries.get_mut(at)
    }

    /// Tells whether any were dropped.
    fn retain(&mut self, keep: &dyn Fn(&Entry) -> bool) -> bool {
        let before = self.entries.len();
        let numbers = &self.numbers;
        self.entries.retain(|entry| {
            let keep = keep(entry);
            if !keep {
                numbers[usize::from(entry.seen.role == Role::More)].delete(&entry.element);
            }
            keep
        });
        self.entries.len() < before
    }
}

/// Sets the counter to `next`, once no other call holds it, until [`end_lease`].
pub async fn lease(next: u32, known: u32) {
    while TABLE.with_borrow(|table| table.next.is_some()) {
        timer::sleep(5).await;
    }
    let forgot = TABLE.with_borrow_mut(|table| {
        table.next = Some(next.max(1));
        table.lease += 1;
        table.topic = None;
        if table.entries.len() >= table.sweep_at {
            table.retain(&|entry| entry.element.is_connected());
            table.sweep_at = MIN_SWEEP.max(table.entries.len() * 2);
        }
        table.entries.last().is_some_and(|last| last.number >= known) && table.retain(&|entry| entry.number < known)
    });
    if forgot {
        crate::view::activity::distrust();
    }
}

/// Returns the first number that is still unused.
pub fn end_lease() -> u32 {
    TABLE.with_borrow_mut(|table| table.next.take()).unwrap_or_default()
}

/// Notes what a walk saw. Outside a lease, an element without a ref gets none.
pub fn see(element: &Element, role: Role, name: &str) -> Option<Ref> {
    let seen = Identity::of(element, role, name);
    TABLE.with_borrow_mut(|table| {
        let numbers = &table.numbers[usize::from(role == Role::More)];
        match numbers.get(element) {
            0 => {
                let number = table.next?;
                numbers.set(element, number);
                table.next = Some(number + 1);
                let topic = *table.topic.get_or_insert_with(redrawn::topic);
                let lease = table.lease;
                table.entries.push(Entry {
                    number,
                    element: element.clone(),
                    shown: seen,
                    seen,
                    first_seen: lease,
                    last_seen: lease,
                    topic,
                });
                Some(Ref(number))
            }
            number => {
                let lease = table.lease;
                let entry = table.entry(Ref(number))?;
                entry.seen = seen;
                entry.last_seen = lease;
                Some(Ref(number))
            }
        }
    })
}

pub fn existing(element: &Element) -> Option<Ref> {
    Some(Ref(TABLE.with_borrow(|table| table.numbers[0].get(element)))).filter(|target| target.0 > 0)
}

/// The ref of an element that the caller is about to be told of, as it is now. A new one can be given only within a
/// [`lease`].
pub fn of(element: &Element) -> Option<Ref> {
    let (role, name) = identify(element, existing(element).and_then(role));
    let target = see(element, role, &name)?;
    mark_shown(&[target]);
    Some(target)
}

/// The role that the ref was last seen in.
pub fn role(target: Ref) -> Option<Role> {
    TABLE.with_borrow_mut(|table| table.entry(target).map(|entry| entry.seen.role))
}

/// Whether an element is a handle depends on the pointer and the layout, so it is taken to stay one.
fn identify(element: &Element, was: Option<Role>) -> (Role, String) {
    let role = dom::role(element);
    let as_handle = was.map(|was| if was == Role::Button { Role::Clickable } else { was });
    let role = as_handle.filter(|was| was.is_handle() && !role.is_control()).unwrap_or(role);
    (role, name_as(&El::new(element), role).0)
}

pub fn renamed() -> Vec<Ref> {
    TABLE.with_borrow(|table| {
        table.entries.iter().filter(|entry| entry.seen != entry.shown).map(|entry| Ref(entry.number)).collect()
    })
}

pub fn mark_shown(refs: &[Ref]) {
    TABLE.with_borrow_mut(|table| {
        for target in refs {
            if let Some(entry) = table.entry(*target) {
                entry.shown = entry.seen;
            }
        }
    });
}

fn lookup(target: Ref) -> Result<(Element, Identity)> {
    let found = TABLE.with_borrow_mut(|table| table.entry(target).map(|entry| (entry.element.clone(), entry.shown)));
    match found {
        Some((element, shown)) if element.is_connected() => Ok((element, shown)),
        Some((old, shown)) => Ok((carry_over(target, &old, shown).ok_or_else(|| gone(target))?, shown)),
        None => Err(gone(target)),
    }
}

/// Gives the ref to the control that the page has drawn in its element's place, if there is one.
fn carry_over(target: Ref, old: &Element, shown: Identity) -> Option<Element> {
    let (topic, last_seen) =
        TABLE.with_borrow_mut(|table| table.entry(target).map(|entry| (entry.topic, entry.last_seen)))?;
    let is_namesake = |element: &Element| {
        let (role, name) = identify(element, Some(shown.role));
        shown == Identity::of(element, role, &name)
    };
    let new = redrawn::successor(old, topic, is_namesake)?;
    let own_ref = existing(&new);
    TABLE.with_borrow_mut(|table| {
        // One that stood beside the old is its twin, and no successor.
        if own_ref.and_then(|own| table.entry(own)).is_some_and(|entry| entry.first_seen <= last_seen) {
            return None;
        }
        if own_ref.is_none() {
            table.numbers[0].set(&new, target.0);
        }
        table.entry(target)?.element = new.clone();
        Some(new)
    })
}

fn gone(target: Ref) -> Error {
    error!(StaleRef, "{target} is not on the page any more. Look at the page again for current refs.")
}

/// The element of a ref, whatever it has become.
pub fn element(target: Ref) -> Result<Element> {
    Ok(lookup(target)?.0)
}

pub fn present(call: protocol::page::view::PresentRefs) -> Result<Vec<Ref>> {
    Ok(call.refs.into_iter().filter(|target| element(*target).is_ok()).collect())
}

/// The element to act on. That of a ref must still have the role and the name that were last shown.
pub fn resolve(target: &Target) -> Result<Element> {
    match *target {
        Target::Ref(target) => unchanged(target),
        Target::Focused => dom::focused().ok_or_else(|| error!(NotFound, "Nothing has the focus. Give a ref.")),
        Target::Point { x, y } => dom::at_point(x, y).ok_or_else(|| {
            error!(NotFound, "Nothing is at {}, {}. Give a point inside the viewport, or a ref.", x as i32, y as i32)
        }),
    }
}

fn unchanged(target: Ref) -> Result<Element> {
    let (element, shown) = lookup(target)?;
    if shown.role == Role::More {
        return Ok(element);
    }
    let (role, name) = identify(&element, Some(shown.role));
    if shown.still_means(Identity::of(&element, role, &name)) {
        return Ok(element);
    }
    let now = if dom::is_visible(&element) {
        ax::print::head(role, &protocol::text::clip(&name, 80), None)
    } else {
        "hidden".into()
    };
    Err(error!(StaleRef, "{target} has changed since it was shown, and is now {now}. Look at the page again."))
}
