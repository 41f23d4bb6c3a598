//! Handlers of the commands that need no module of their own, one file for each topic.

pub mod basics;
pub mod calls;
pub mod catalog;
pub mod panel;
pub mod safety;
