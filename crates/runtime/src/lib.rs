//! What a worker and a session hold: the ports, stored records, prompts, and fakes of the ports for tests.

mod env;
pub mod hub;
mod kept;
pub mod notes;
pub mod ports;
mod prompts;
pub mod records;
mod router;
mod session;
mod settings;
mod state;
mod tables;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;
mod waiting;
mod watchdog;

pub use env::{Env, Signal};
pub use kept::Kept;
pub use router::Router;
pub use session::{Kind, Session};
pub use state::{SessionState, WorkerState};
pub use watchdog::Watchdog;
