//! The whole application: it puts the tools and commands of every crate together, and holds what belongs to no feature,
//! which is the settings, backup, memory, most slash commands and the bridge's link.

mod backup;
mod backup_file;
pub mod bridge;
mod commands;
mod memory;
#[cfg(test)]
mod run_tests;
mod slash;
mod standing_notes;
mod state;
#[cfg(test)]
mod tests;

use std::{rc::Rc, sync::LazyLock};

use gate::registry::Registry;
use runtime::{Env, Router, ports::RawPorts};

/// Every tool. Models see them in this order, so a change to it spoils prompt caches.
pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
        let families = [
            tools::family::general(),
            memory::tools(),
            workflows::tools(),
            schedules::tools(),
            tools::family::for_dev(),
            tools::family::for_bridge(),
            bridge::tools(),
        ];
        Registry::new(families.into_iter().flatten().collect())
    });
    &REGISTRY
}

/// Starts every crate's listeners, and returns the routes of all commands. The host calls it at each start of the
/// worker.
pub fn install(env: &Rc<Env>, raw: RawPorts) -> Router {
    let mut router = Router::default();
    let key = gate::install(env, raw, registry());
    page::install(env);
    tools::install(env);
    agent::install(env, key, &mut router);
    standing_notes::install(env);

    // This is the order in which `/help` lists their commands.
    agent::slash::register(env, slash::conversation::COMMANDS);
    research::install(env, &mut router);
    agent::slash::register(env, slash::switches::COMMANDS);
    schedules::install(env, &mut router);
    workflows::install(env, &mut router);
    agent::slash::register(env, slash::capture::COMMANDS);

    router.on(slash::send);
    backup::install(env, &mut router);
    bridge::install(&mut router);
    commands::basics::install(&mut router);
    commands::calls::install(&mut router);
    commands::catalog::install(&mut router);
    commands::panel::install(&mut router);
    commands::safety::install(&mut router);
    memory::install(&mut router);
    router
}
