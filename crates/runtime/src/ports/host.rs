use std::any::Any;

use futures::future::LocalBoxFuture;

/// The worker stays alive until this is dropped.
pub type Awake = Box<dyn Any>;

pub trait Host {
    fn spawn(&self, task: LocalBoxFuture<'static, ()>);
    /// Fills `bytes` from a cryptographic source.
    fn random(&self, bytes: &mut [u8]);
    fn keep_awake(&self) -> Awake;
    /// Whether the chords are those of macOS.
    fn is_mac(&self) -> bool;
    /// Shows a system notification, where the build may.
    fn notify(&self, title: &str, message: &str);
    /// Notes a fault that nobody is waiting to hear of.
    fn warn(&self, message: &str);
}

pub trait Clock {
    /// Milliseconds since the Unix epoch.
    fn now(&self) -> u64;
    /// How many minutes the user's clock is ahead of UTC at that instant.
    fn utc_offset(&self, at: u64) -> i32;
    fn sleep(&self, ms: u64) -> LocalBoxFuture<'static, ()>;
    /// Sends [`Signal::Alarm`](crate::Signal::Alarm) at or after `when`, and wakes the worker for it. It replaces
    /// the alarm of that name, and `None` clears it. A browser restart may lose it.
    fn set_alarm(&self, name: &str, when: Option<u64>);
}
