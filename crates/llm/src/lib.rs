//! Talking to model providers, without doing any I/O.
//!
//! [`Model::request`] turns a [`Chat`] into an HTTP request. A [`Decoder`] turns the bytes of the response into a
//! [`Reply`], and [`Failure::from_response`] explains a refusal. The caller moves the bytes.

mod adapt;
pub mod built_in;
mod constraint;
mod decoder;
pub mod detect;
mod failure;
mod frames;
mod headers;
mod known;
mod message;
mod model;
pub mod providers;
mod retry_after;
pub mod text_calls;
mod text_protocol;
mod think;
mod transcript;
mod wire;
mod wording;

pub use adapt::ImageLimit;
pub use decoder::{Decoder, Delta};
pub use failure::{Failure, Kind};
pub use message::{Call, Chat, Finish, Message, Reply, Tokens, Turn};
pub use model::{Model, Request};
