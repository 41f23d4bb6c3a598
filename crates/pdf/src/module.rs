//! What the WebAssembly module exports. One instance reads one document.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::RefCell,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use wasm_bindgen::prelude::wasm_bindgen;

use crate::{Document, documents};

const MAX_MEMORY_BYTES: usize = 1 << 30;
const ALLOCATIONS_TO_OPEN: usize = 100_000_000;
const ALLOCATIONS_PER_PAGE: usize = 20_000_000;

thread_local!(static DOCUMENT: RefCell<Option<Document>> = const { RefCell::new(None) });

/// Returns the number of pages, or throws the name of a [`Fault`](crate::Fault).
#[wasm_bindgen]
pub fn open(bytes: &[u8]) -> Result<u32, String> {
    FUEL.store(ALLOCATIONS_TO_OPEN, Relaxed);
    let document = Document::open(bytes).map_err(|fault| format!("{fault:?}"))?;
    let pages = document.page_count();
    DOCUMENT.set(Some(document));
    Ok(pages)
}

#[wasm_bindgen]
pub fn title() -> String {
    DOCUMENT.with_borrow(|document| document.as_ref().map(Document::title).unwrap_or_default())
}

#[wasm_bindgen]
pub fn page(number: u32) -> Option<String> {
    FUEL.store(ALLOCATIONS_PER_PAGE, Relaxed);
    DOCUMENT.with_borrow_mut(|document| document.as_mut()?.page(number))
}

/// The file as Markdown. This and the next two throw the end of a sentence that begins with the file's name.
#[wasm_bindgen]
pub fn read(bytes: &[u8]) -> Result<String, String> {
    documents::read(bytes).map_err(|fault| fault.to_string())
}

/// The sheets, as JSON.
#[wasm_bindgen]
pub fn read_workbook(bytes: &[u8]) -> Result<String, String> {
    let sheets = documents::read_workbook(bytes).map_err(|fault| fault.to_string())?;
    Ok(serde_json::to_string(&sheets).expect("sheets are plain data"))
}

#[wasm_bindgen]
pub fn write_workbook(sheets: &str) -> Result<Vec<u8>, String> {
    documents::write_workbook(&serde_json::from_str::<Vec<_>>(sheets).expect("the background sends sheets"))
}

static FUEL: AtomicUsize = AtomicUsize::new(ALLOCATIONS_TO_OPEN);
static IN_USE: AtomicUsize = AtomicUsize::new(0);

/// The module shares the background's thread, and nothing can interrupt it. Parsing allocates all the time, so
/// counting allocations stops a file whose forms draw one another without end, and counting bytes stops one that
/// inflates to gigabytes. Either ends in a trap, like a panic.
struct Metered;

#[global_allocator]
static ALLOCATOR: Metered = Metered;

// SAFETY: every block comes from `System` and goes back to it, with the caller's layout.
#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if FUEL.fetch_sub(1, Relaxed) == 0
            || IN_USE.fetch_add(layout.size(), Relaxed) + layout.size() > MAX_MEMORY_BYTES
        {
            std::process::abort();
        }
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}
