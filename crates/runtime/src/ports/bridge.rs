use async_trait::async_trait;
use protocol::{Result, TabId};

pub trait Sockets {
    /// Starts to connect a WebSocket. A failure shows as its closing.
    fn open(&self, url: &str) -> Result<Box<dyn Socket>>;
}

/// Dropping it closes the connection.
#[async_trait(?Send)]
pub trait Socket {
    /// The next text message, or the code with which the connection closed.
    async fn receive(&self) -> Result<String, u16>;
    /// The text is lost if the connection is not open.
    fn send(&self, text: &str);
    fn close(&self, code: u16);
}

pub trait Focus {
    /// Until the result is dropped, a tab that a client's page opens does not stay in front of the user's.
    fn guard(&self) -> Box<dyn std::any::Any>;
}

#[async_trait(?Send)]
pub trait TabGroups {
    /// Adds tabs to `group`, or to a new one called `title` if there is no such group. Returns the group.
    async fn gather(&self, tabs: &[TabId], group: Option<i64>, title: &str) -> Result<i64>;
}
