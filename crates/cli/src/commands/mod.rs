//! The commands that are not servers of a protocol, one file each.

pub mod call;
pub mod doctor;
pub mod lists;
pub mod pair;
mod progress;
pub mod reference;
pub mod run;
pub mod serve;
pub mod session;
pub mod workflow;
