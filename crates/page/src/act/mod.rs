//! One implementation for each gesture. Tools, the bridge and replays only differ in how they [`Pick`] a target.
//!
//! A gesture passes the gate, prepares its target, sends input, waits for the page to settle and reports what
//! happened. Each of those is an await of its own, so dropping the future leaves no later action.

mod action;
mod calendar;
mod choose;
mod described;
mod dialog;
mod editor;
mod expect;
mod fill;
mod held;
mod keys;
mod list;
mod log;
mod markup;
mod monitor;
mod navigate;
pub(crate) mod news;
mod pick;
mod pointer;
mod report;
mod scroll;
mod settle;
mod tabs;
#[cfg(test)]
mod tests;
mod wait;

pub use action::observe;
pub use described::Described;
pub use dialog::{answer_dialog, open_dialog};
pub use editor::select_text;
pub use fill::{fill, is_working_widget, replace_text, set_field, type_text};
pub use keys::press;
pub use monitor::shows_dialog;
pub(crate) use monitor::{Monitor, install};
pub use navigate::{Destination, navigate};
pub use pick::{Located, Pick, agreed, locate, note_screenshot, ref_of};
pub use pointer::{click, drag, hover};
pub use protocol::{
    input::{Button, Modifiers},
    page::{
        act::{Direction, TextMatch},
        edit::Selection,
    },
};
pub use scroll::{scroll, scroll_panes};
pub use tabs::{close_tab, list_tabs, open_tab, resize_window, switch_tab, window_info};
pub use wait::{wait_for_element, wait_for_stable, wait_for_target, wait_for_text};
