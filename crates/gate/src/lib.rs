//! The gate: tool declarations, the dispatcher, and the checks that stand between a call and the browser.
//!
//! A tool is a struct of arguments that implements [`Tool`]. Every call passes [`dispatch()`], which hands the tool a
//! [`Cx`]. This crate alone holds the raw ports, so the methods of `Cx` are a tool's only way to pages and the network.
//! Each passes, asks the user, or fails with the reason. What it decides by is in `policy`.
//!
//! Whoever owns a session uses the functions exported here to say what the user typed, approved and shared.

mod action;
pub mod activity;
mod arguments;
pub mod browser;
pub mod captures;
mod cards;
pub mod clients;
mod consent;
mod cx;
mod direct;
pub mod dispatch;
mod fetch;
mod flow;
mod holding;
mod input;
mod ledger;
mod mark;
mod navigation;
pub mod observer;
mod offered;
mod pages;
pub mod permissions;
mod reach;
mod receipt;
pub mod registry;
mod replies;
mod schema;
mod search;
pub mod secrets;
mod spec;
mod state;
mod tabs;
mod target;
#[cfg(test)]
mod tests;
mod tool;
mod transfer;

use std::rc::Rc;

pub use action::{Clearance, DialogClearance, Gesture, ScriptClearance};
pub use cards::{expect_calls, expect_rows, rehearse, set_finder};
pub use cx::Cx;
pub use direct::{Direct, DirectKey};
pub use dispatch::{Call, dispatch};
pub use fetch::Fetch;
pub use input::TrustedInput;
pub use ledger::{
    act_for, approve_sites, begin_turn, begin_unprompted_turn, bring_in, forget, grant_for_run, history, inherit,
    note_private, note_typed, set_allow_api, was_stopped,
};
pub use mark::has_marked;
pub use navigation::Route;
pub use observer::Observer;
pub use offered::PageToolClearance;
pub use pages::{Probe, placement, probe, set_blocker};
pub use permissions::set_skip_prompts;
pub use policy::Source;
use protocol::Result;
pub use protocol::calls::Output;
pub use receipt::{has_acted, take_changes, take_unsent_change};
use registry::Registry;
use runtime::{Env, ports::RawPorts};
pub use search::Hit;
pub use secrets::{protect, scrub, scrub_from, scrub_json};
pub use spec::{Audience, Effect, Role, Spec, Standard};
pub use tabs::{is_clients_tab, share_tab, shared_tabs, tabs_of};
pub use target::TargetArg;
pub use tool::{Declaration, Opens, Outline, Tool, declare};
pub use transfer::Fetched;

/// Takes the raw ports into safe keeping, and starts the gate's listeners. The host calls it once, at each start of
/// the worker, and gives the key to nothing below the agent.
pub fn install(env: &Rc<Env>, raw: RawPorts, registry: &'static Registry) -> DirectKey {
    let worker = state::worker(env);
    assert!(worker.raw.set(raw).is_ok() && worker.registry.set(registry).is_ok(), "the gate is installed once");
    env.on_release(mark::remove_all);
    env.on_release(activity::end_run);
    env.on_release(async |_, session| drop(state::session(&session).lingering_watches.take()));
    env.on_signal(tabs::on_signal);
    DirectKey(())
}

impl Cx {
    /// After every call, on all that it returns.
    pub async fn screen_result(&self, result: Result<Output>) -> Result<Output> {
        let result = self.lower_fences(result).await;
        self.rest_marks();
        self.close_receipt(&result).await;
        let result = self.scrub_result(result).await;
        self.log_result(&result);
        result
    }
}
