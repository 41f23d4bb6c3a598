//! One sender, any number of listeners.

use std::cell::RefCell;

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};

pub struct Hub<T>(RefCell<Vec<UnboundedSender<T>>>);

impl<T> Default for Hub<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Clone> Hub<T> {
    /// Receives everything sent from now on, until it is dropped.
    pub fn listen(&self) -> UnboundedReceiver<T> {
        let (sender, receiver) = unbounded();
        let mut listeners = self.0.borrow_mut();
        listeners.retain(|listener| !listener.is_closed());
        listeners.push(sender);
        receiver
    }

    pub fn send(&self, value: T) {
        self.0.borrow_mut().retain(|listener| listener.unbounded_send(value.clone()).is_ok());
    }
}
