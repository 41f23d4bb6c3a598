//! The tools, one file for each family. A family lists its tools in `pub fn tools() -> Vec<Declaration>`.

mod browser;
mod checks;
mod content;
mod control;
mod dev;
mod files;
mod gestures;
mod inspect;
mod navigation;
mod network;
mod notes;
mod offered;
mod sight;
mod skills;
mod view;
mod waiting;

use gate::Declaration;
pub(crate) use network::Document;
pub use network::load_approved;

/// The agent's tools but those of Dev, in the order in which models see them.
pub fn general() -> Vec<Declaration> {
    let reading = [view::tools(), content::tools(), sight::tools(), inspect::tools()];
    let acting = [gestures::tools(), navigation::tools(), waiting::tools(), offered::tools()];
    let transfers = [network::tools(), files::tools()];
    let control = [checks::tools(), control::tools(), notes::tools(), skills::tools()];
    reading.into_iter().chain(acting).chain(transfers).chain(control).flatten().collect()
}

pub fn for_dev() -> Vec<Declaration> {
    dev::tools()
}

pub fn for_bridge() -> Vec<Declaration> {
    browser::tools().into_iter().chain(offered::for_bridge()).collect()
}
