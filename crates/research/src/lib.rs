//! Answers that can be checked: citations in Ask, the evidence commands, and deep research.

mod citing;
mod gather;
mod library;
mod slash;
mod state;
mod tasks;
#[cfg(test)]
mod tests;
mod writing;

use std::rc::Rc;

use protocol::research::{ListProfiles, ProfileName, Route};
use runtime::{Env, Router};

/// Routes this crate's commands. The host calls it at each start of the worker.
pub fn install(env: &Rc<Env>, router: &mut Router) {
    agent::extend(env, citing::Citing);
    agent::slash::register(env, &[slash::RESEARCH]);
    library::install(router);
    tasks::install(env, router);
    writing::install(router);
    router.on(async |_, Route { text }| Ok(catalog::routing::route(&text)));
    router.on(async |_, _: ListProfiles| {
        Ok(catalog::profiles::all().iter().map(|p| ProfileName { id: p.id.clone(), title: p.title.clone() }).collect())
    });
}
