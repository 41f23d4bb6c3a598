use std::rc::Rc;

use async_trait::async_trait;
use futures::channel::oneshot;
use policy::commit::request::Request;
use protocol::{Result, TabId};

use super::Watching;

pub enum Passage {
    Free,
    /// It leaves once this receives. If the sender is dropped, it never does.
    Held(oneshot::Receiver<()>),
}

pub type Sieve = Rc<dyn Fn(Request) -> Passage>;

/// Seeing a page's requests before they leave.
#[async_trait(?Send)]
pub trait Holds {
    /// Passes each of the tab's requests for a document or for data through `sieve`, until the result is dropped. Those
    /// that are still held then never leave.
    async fn watch(&self, tab: TabId, sieve: Sieve) -> Result<Watching>;
}
