//! Room for the state of the crates above this one, whose types it cannot name.
//!
//! Each such crate lists all that it keeps in its own `state.rs`, as one plain struct for the worker and one for a
//! session. A struct has one scope, so asking for it in the other does not compile.

use std::{any::Any, cell::OnceCell};

/// What one crate keeps for as long as the worker lives.
pub trait WorkerState: Default + 'static {}

/// What one crate keeps for each session.
pub trait SessionState: Default + 'static {}

/// A list that only grows, so that its items can be borrowed for as long as it lives.
#[derive(Default)]
pub(crate) struct CrateStates {
    state: OnceCell<Box<dyn Any>>,
    rest: OnceCell<Box<CrateStates>>,
}

impl CrateStates {
    pub fn get<T: Default + 'static>(&self) -> &T {
        let state = self.state.get_or_init(|| Box::new(T::default()));
        state.downcast_ref().unwrap_or_else(|| self.rest.get_or_init(Box::default).get())
    }
}
