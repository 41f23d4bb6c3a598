//! The tools of the bridge's clients. Each is a thin way into the implementation that the agent's tools use.
//!
//! Every client's model pays for this list on every turn, so its words are few. [`gate::clients`] adds `tab`.
//! Actions refuse unknown arguments, since a misspelt `tab` would turn one on another page.

mod act;
mod debug;
mod read;
mod tabs;

use gate::{Declaration, Effect, Spec, declare};

pub fn tools() -> Vec<Declaration> {
    vec![
        declare::<tabs::GetTabs>(),
        declare::<tabs::NewTab>(),
        declare::<tabs::SwitchTab>(),
        declare::<tabs::CloseTab>(),
        declare::<tabs::Navigate>(),
        declare::<read::Snapshot>(),
        declare::<read::Find>(),
        declare::<act::Click>(),
        declare::<act::Hover>(),
        declare::<act::Drag>(),
        declare::<act::Fill>(),
        declare::<act::Type>(),
        declare::<act::PressKey>(),
        declare::<act::Scroll>(),
        declare::<act::Wait>(),
        declare::<act::Dialog>(),
        declare::<act::Upload>(),
        declare::<read::Extract>(),
        declare::<read::Screenshot>(),
        declare::<debug::Console>(),
        declare::<debug::Network>(),
        declare::<debug::Emulate>(),
        declare::<act::Evaluate>(),
    ]
}

const fn spec(name: &'static str, effect: Effect, description: &'static str) -> Spec {
    Spec::new(name, effect, description).bridge()
}
