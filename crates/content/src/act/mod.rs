//! The steps of a gesture: the handlers of [`protocol::page::act`].

mod aim;
mod calendar;
mod clipboard;
mod code;
mod edit;
mod face;
mod field;
mod focus;
mod hooks;
mod leave;
mod locate;
mod nearest;
mod options;
mod page;
mod passage;
mod rich;
mod scroll;
mod select;
mod synthetic;
mod watch;

pub use aim::aim;
pub use calendar::find_day;
pub use edit::edit;
pub use field::read_fields;
pub use focus::focus;
pub use locate::{has_text, locate};
pub use nearest::find_nearest;
pub use options::find_option;
pub use page::{check_leave, peek_copy, traverse, viewport};
pub use passage::select_passage;
pub use rich::read_blocks;
pub use scroll::scroll;
pub use synthetic::{synthesize, turn_wheel};
pub use watch::{arm, check_hit, disarm};

/// Elements whose markup says that a press on them does something.
const CONTROLS: &str = "a[href],area[href],button,input,select,textarea,summary,[onclick],[role=button],[role=link],\
                        [role=checkbox],[role=radio],[role=switch],[role=tab],[role=option],[role^=menuitem],\
                        [role=treeitem],[role=combobox],[role=listbox],[role=radiogroup],[role=textbox],[role=slider],\
                        [role=spinbutton]";
