//! Conversations and their runs: the loop, its context, its journal and its models.

pub mod chat;
pub mod context;
mod extension;
pub mod models;
mod run;
pub mod slash;
mod state;
pub mod tasks;
pub mod text_file;
mod traces;

use std::rc::Rc;

pub use chat::Chat;
pub use extension::{Extension, extend};
use gate::{Direct, DirectKey};
use runtime::{Env, Router};
pub use tasks::complete;

/// Routes this crate's commands and starts its listeners. It is called at each start of the worker.
pub fn install(env: &Rc<Env>, key: DirectKey, router: &mut Router) {
    state::worker(env).direct.get_or_init(|| key);
    chat::install(env, router);
    models::install(env, router);
    slash::install(router);
    traces::install(router);
    run::install(env);
}

/// For what the user asks for, or the machinery needs. Never use it for anything that a model chose.
pub fn direct(env: &Env) -> Direct<'_> {
    state::worker(env).direct.get().expect("the agent is installed when the worker starts").open(env)
}

/// Installs the agent in a test's world, on a gate that has no tools.
#[cfg(not(target_arch = "wasm32"))]
pub fn install_for_test(world: &runtime::testing::World) {
    let key = gate::install(&world.env, world.raw_ports(), &gate::registry::NO_TOOLS);
    state::worker(&world.env).direct.get_or_init(|| key);
}
