//! Messages, ids and error codes shared by every part of Tabwright, one module for each topic.
//!
//! There are two conversations. Clients (the panel and the bridge) send [`Command`]s to the background and receive
//! [`Event`]s from it. The background sends [`page::PageCall`]s to the content module in a frame.

pub mod adapters;
pub mod bridge;
pub mod built_in;
pub mod calls;
pub mod chat;
pub mod csv;
pub mod error;
pub mod event;
pub mod evidence;
pub mod files;
pub mod ids;
pub mod input;
pub mod memory;
pub mod models;
pub mod page;
pub mod panel;
pub mod prompts;
pub mod receipt;
pub mod research;
pub mod safety;
pub mod schedules;
pub mod search;
pub mod settings;
pub mod skills;
pub mod tables;
pub mod text;
pub mod traces;
pub mod wire;
pub mod workflows;

pub use error::{Code, Error, Result};
pub use event::Event;
pub use ids::{FrameId, Ref, SessionId, TabId};
pub use settings::{Browser, Mode, Tier};
pub use wire::Command;
