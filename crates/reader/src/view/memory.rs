//! Walks the document, going over only what has changed since the last walk.

use std::{cell::RefCell, rc::Rc};

use ax::{
    Role,
    line::Line,
    walk::{Block, Host, Memory, Options, Probe, Walk},
};
use protocol::Ref;
use wasm_bindgen::JsCast;
use web_sys::Element;

use super::{
    activity::{self, Reach},
    circumstances::Circumstances,
    restless,
};
use crate::{
    dom::{self, El, passwords, raw::Numbers},
    refs, timer,
};

const PROBES: [Probe; 3] = [Probe::Sight, Probe::Field, Probe::Scroll];
/// The page gets a turn after this much walking.
const SLICE_MS: f64 = 60.0;
const NODES_PER_STEP: u32 = 500;
const GROWTH_BYTES: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct Page {
    pub lines: Rc<Vec<Line>>,
    pub partial: bool,
}

struct Kept {
    page: Option<Page>,
    /// Those in which the page was walked afresh for a view, and whether its lines were located.
    circumstances: Option<(Circumstances, bool)>,
    blocks: Vec<Option<Block>>,
    /// From elements to their places in `blocks`, plus one.
    places: Numbers,
    /// The blocks of removed elements pile up, so at this many the next walk starts afresh.
    max_blocks: usize,
    /// For each probe, from elements to what it last read.
    readings: [Numbers; 3],
}

thread_local!(static KEPT: RefCell<Kept> = RefCell::new(Kept {
    page: None,
    circumstances: None,
    blocks: Vec::new(),
    places: Numbers::weak(),
    max_blocks: 0,
    readings: PROBES.map(|_| Numbers::strong()),
}));

struct Keeper {
    /// What has changed in a way that reaches its whole subtree.
    touched: Option<Numbers>,
    /// Whether the walk stands for the whole page, and so is worth remembering.
    keeps: bool,
    any_restless: bool,
}

impl Host<El> for Keeper {
    fn ref_for(&mut self, element: &El, role: Role, name: &str) -> Ref {
        refs::see(element.web(), role, name).unwrap_or(Ref(0))
    }

    fn recall(&mut self, element: &El) -> Memory {
        if self.touched.as_ref().is_none_or(|touched| touched.get(element.web()) == Reach::Subtree as u32) {
            return Memory::Restyled;
        }
        KEPT.with_borrow(|kept| {
            let place = (kept.places.get(element.web()) as usize).wrapping_sub(1);
            kept.blocks.get(place).cloned().flatten().map_or(Memory::Nothing, Memory::Unchanged)
        })
    }

    fn remember(&mut self, element: &El, block: Block) {
        if self.keeps {
            KEPT.with_borrow_mut(|kept| {
                match kept.blocks.get_mut((kept.places.get(element.web()) as usize).wrapping_sub(1)) {
                    Some(slot) => *slot = Some(block),
                    None => {
                        kept.blocks.push(Some(block));
                        kept.places.set(element.web(), kept.blocks.len() as u32);
                    }
                }
            });
        }
    }

    fn forget(&mut self, element: &El) {
        if self.keeps {
            KEPT.with_borrow_mut(|kept| kept.forget(element.web()));
        }
    }

    fn watch(&mut self, element: &El, probe: Probe) {
        if self.keeps {
            let reading = probe.read(element);
            KEPT.with_borrow(|kept| kept.readings[probe as usize].set(element.web(), reading));
        }
    }

    fn is_restless(&mut self, element: &El) -> bool {
        self.any_restless && restless::is_noise(element.web())
    }
}

impl Kept {
    fn forget(&mut self, element: &Element) {
        if let Some(slot) = self.blocks.get_mut((self.places.get(element) as usize).wrapping_sub(1)) {
            *slot = None;
        }
    }
}

/// Finds what has changed without a mutation: values, scroll offsets, and what CSS alone shows or hides.
pub fn poll() {
    activity::catch_up();
    for probe in PROBES {
        let readings: Numbers = KEPT.with_borrow(|kept| kept.readings[probe as usize].share());
        for element in readings.keys().iter().map(JsCast::unchecked_into::<Element>) {
            if !element.is_connected() {
                readings.delete(&element);
                continue;
            }
            let reading = probe.read(&El::new(&element));
            if readings.get(&element) != reading {
                readings.set(&element, reading);
                activity::restyle(&element);
                if probe == Probe::Sight {
                    super::looks::note_sight(&element);
                }
                // A hidden control may be drawn by a label that stands anywhere.
                ax::Element::labels(&El::new(&element))
                    .iter()
                    .for_each(|label| activity::touch(label.web(), Reach::Subtree));
                if !restless::is_restless(&element) {
                    activity::moved();
                }
            }
        }
    }
}

/// Forgets the blocks that hold something touched. Returns what was touched, unless nothing can be kept.
fn invalidate() -> Option<Numbers> {
    let touched = activity::touched()
        .filter(|_| KEPT.with_borrow(|kept| kept.page.is_some() && kept.blocks.len() <= kept.max_blocks))?;
    let climbed = Numbers::strong();
    for element in touched.keys().iter().map(JsCast::unchecked_into::<Element>) {
        for ancestor in std::iter::successors(Some(element), |it| dom::parent(it)).take_while(|it| !climbed.has(it)) {
            climbed.set(&ancestor, 1);
            KEPT.with_borrow_mut(|kept| kept.forget(&ancestor));
        }
    }
    Some(touched)
}

/// The page as it is now, rebuilt only where it has changed.
pub async fn current() -> Page {
    poll();
    let touched = invalidate();
    match KEPT.with_borrow(|kept| kept.page.clone()) {
        Some(page) if touched.as_ref().is_some_and(|touched| touched.size() == 0) => page,
        _ => keep(Options { incremental: touched.is_some(), ..Options::default() }, touched).await,
    }
}

/// The page as it is now, with nothing taken on trust.
pub async fn afresh() -> Page {
    activity::catch_up();
    keep(Options::default(), None).await
}

/// As [`afresh`], but with no walk if nothing has changed that the last one could depend on. Its lines may be located
/// without `locate`.
pub async fn certain(locate: bool) -> Page {
    activity::catch_up();
    let is_untouched = || activity::touched().is_some_and(|touched| touched.size() == 0);
    let (page, known) = KEPT.with_borrow_mut(|kept| (kept.page.clone(), kept.circumstances.take()));
    if let (Some(page), Some((circumstances, located))) = (page, known)
        && (located || !locate)
        && is_untouched()
        && circumstances.hold()
    {
        poll();
        if is_untouched() {
            KEPT.with_borrow_mut(|kept| kept.circumstances = Some((circumstances, located)));
            return page;
        }
    }
    let (page, circumstances) = Circumstances::around(keep(Options { locate, ..Options::default() }, None)).await;
    KEPT.with_borrow_mut(|kept| kept.circumstances = circumstances.map(|it| (it, locate)));
    page
}

async fn keep(options: Options, touched: Option<Numbers>) -> Page {
    activity::reset();
    KEPT.with_borrow_mut(|kept| {
        (kept.page, kept.circumstances) = (None, None);
        if !options.incremental {
            (kept.blocks, kept.places) = (Vec::new(), Numbers::weak());
        }
    });
    let page = run(dom::document().document_element(), false, options, touched, true).await;
    KEPT.with_borrow_mut(|kept| {
        kept.page = Some(page.clone());
        if !options.incremental {
            kept.max_blocks = 2 * kept.blocks.len() + 200;
        }
    });
    page
}

/// The page as [`current`] would give it, but for new refs, with nothing remembered. `None` if that would take a
/// whole walk of a large page.
pub async fn preview() -> Option<Page> {
    const CHEAP_LINES: usize = 1_000;
    let touched = invalidate();
    let page = KEPT.with_borrow(|kept| kept.page.clone())?;
    match &touched {
        Some(touched) if touched.size() == 0 => return Some(page),
        None if page.lines.len() > CHEAP_LINES => return None,
        _ => {}
    }
    let options = Options { incremental: touched.is_some(), ..Options::default() };
    Some(run(dom::document().document_element(), false, options, touched, false).await)
}

/// A part of the page, with nothing remembered.
pub async fn part(root: Option<Element>, onwards: bool, options: Options) -> Page {
    activity::catch_up();
    run(root, onwards, options, None, false).await
}

async fn run(root: Option<Element>, onwards: bool, options: Options, touched: Option<Numbers>, keeps: bool) -> Page {
    let Some(root) = root else { return Page::default() };
    dom::read_page_colour();
    dom::hover::doubt();
    passwords::note_all();
    let mut keeper = Keeper { touched, keeps, any_restless: restless::any() };
    let mut walk = Walk::new(&El::new(&root), onwards, options, &mut keeper);
    let mut slice_began = timer::now();
    while !walk.advance(NODES_PER_STEP, &mut keeper) {
        // The allocator would grow the memory 64 KB at a time, and the JavaScript form copies all of it each time.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(GROWTH_BYTES)));
        if timer::now() - slice_began > SLICE_MS {
            timer::give_way().await;
            slice_began = timer::now();
        }
    }
    let (lines, partial) = walk.finish();
    Page { lines: Rc::new(lines), partial }
}
