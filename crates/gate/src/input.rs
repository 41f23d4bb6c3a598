//! Sending input to a page, which takes a [`Clearance`].
//!
//! This is how a tool does it:
//!
//! ```
//! # use protocol::{Result, input::InputEvent, page::{Target, act::Synthesize}};
//! async fn click(cx: &gate::Cx, target: Target, events: Vec<InputEvent>) -> Result<()> {
//!     let frame = cx.top_frame().await?;
//!     let clearance = cx.clear_action(&frame, &target, &gate::Gesture::Click).await?;
//!     cx.input_to_page(&clearance, 1_000, &frame, &Synthesize { events }).await
//! }
//! ```
//!
//! It cannot make a clearance of its own:
//!
//! ```compile_fail,E0451
//! let clearance = gate::Clearance { text: String::new(), tab: 1 };
//! ```
//!
//! It cannot send trusted input without one:
//!
//! ```compile_fail,E0061
//! async fn click(input: gate::TrustedInput) {
//!     input.send(&[]).await;
//! }
//! ```
//!
//! It cannot pass synthetic input off as an ordinary page call:
//!
//! ```compile_fail,E0080
//! # use protocol::page::act::Synthesize;
//! fn click(cx: &gate::Cx) {
//!     let (frame, call) = (Default::default(), Synthesize { events: Vec::new() });
//!     drop(futures::executor::block_on(cx.page(&frame, &call)));
//! }
//! std::hint::black_box(click as fn(_));
//! ```
//!
//! And it cannot reach the port:
//!
//! ```compile_fail,E0609
//! fn port(cx: &gate::Cx) {
//!     cx.env.ports.input.get();
//! }
//! ```

use std::rc::Rc;

use protocol::{Result, TabId, input::InputEvent, page::PageCall};
use runtime::{
    Session,
    ports::{Frame, Input, InputScope},
};

use crate::{Clearance, Cx, state};

/// The browser's own input to one tab.
#[derive(Clone)]
pub struct TrustedInput {
    port: Rc<dyn Input>,
    tab: TabId,
    session: Rc<Session>,
}

impl TrustedInput {
    pub fn scope(&self) -> InputScope {
        self.port.scope()
    }

    /// As [`Input::prepare`].
    pub async fn prepare(&self) -> Result<()> {
        self.port.prepare(self.tab).await
    }

    /// As [`Input::set_acting`].
    pub fn set_acting(&self, on: bool) {
        self.port.set_acting(self.tab, on);
    }

    /// As [`Input::send`].
    pub async fn send(&self, clearance: &Clearance, events: &[InputEvent]) -> Result<()> {
        clearance.check(self.tab)?;
        count_input(&self.session);
        self.port.send(self.tab, events).await
    }
}

impl Cx {
    /// None where the browser has none.
    pub fn trusted_input(&self, tab: TabId) -> Option<TrustedInput> {
        Some(TrustedInput {
            port: state::raw(&self.env).input.get().ok().filter(|port| port.scope() != InputScope::Absent)?,
            tab,
            session: self.session.clone(),
        })
    }

    /// Makes a page call that stands in for the user's pointer or keyboard.
    pub async fn input_to_page<C: PageCall>(
        &self,
        clearance: &Clearance,
        deadline_ms: u64,
        frame: &Frame,
        call: &C,
    ) -> Result<C::Reply> {
        clearance.check(frame.tab)?;
        count_input(&self.session);
        self.checked_call(deadline_ms, frame, call).await
    }
}

pub(crate) fn count_input(session: &Session) {
    let inputs = &state::session(session).receipt.inputs;
    inputs.set(inputs.get() + 1);
}
