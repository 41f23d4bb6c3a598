//! Modes, grants, data flows and URL rules, as pure decisions.
//!
//! Nothing here asks, stores or sends. A [`Judge`] looks at what the user has allowed ([`Standing`]) and at what a
//! session has done ([`Ledger`]), and gives a [`Verdict`]. The `gate` crate carries it out.

pub mod address;
pub mod approve;
pub mod commit;
mod judge;
pub mod keys;
mod ledger;
pub mod mentions;
pub mod mode;
mod rule;
pub mod secrets;
mod site;
mod standing;
pub mod tabs;
pub mod urls;

pub use judge::{Judge, Verdict};
pub use ledger::{FREE_LINKS, Ledger, Level, Provenance, Source};
pub use rule::Rule;
pub use site::{Place, Site};
pub use standing::Standing;
