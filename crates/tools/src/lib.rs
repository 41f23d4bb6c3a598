//! The families of tools, and what they are built on: files, screenshots, Dev, reading and skills.
//!
//! A tool is declared in a file of [`family`].

pub mod dev;
pub mod family;
pub mod files;
pub mod read;
pub mod sight;
pub mod skills;
mod state;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use runtime::Env;

/// Starts this crate's listeners. It is called at each start of the worker.
pub fn install(env: &Rc<Env>) {
    dev::install(env);
    dev::emulation::install(env);
    gate::observer::add(env, sight::Recorder);
    gate::dispatch::set_run_time_tools(env, skills::start);
}
