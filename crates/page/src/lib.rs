//! A tab as one page: its frames stitched together, its refs, and what has changed in it.

pub mod act;
mod blobs;
mod changes;
mod digest;
mod find;
mod frames;
mod look;
mod refs;
mod shown;
mod state;
pub mod steps;
mod stitch;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;
mod view;

pub use blobs::read_blob;
pub use changes::{Effect, Quiet, Quieted, begin_action, effect, wait_quiet};
pub use digest::forget_shown;
pub use find::{Chooser, find, find_in_snapshot, set_chooser};
pub use frames::{frame_matches, frame_owner, frame_within};
pub use look::offers;
pub use refs::{frame_in_tab, frame_of, present_refs, with_refs};
pub use shown::last_shown;
pub use view::{Filter, Form, View, frame_view, printed_view, short_view, view};

/// Starts this crate's listeners. It is called at each start of the worker.
pub fn install(env: &std::rc::Rc<runtime::Env>) {
    refs::forget_closed_tabs(env);
    act::install(env);
}
