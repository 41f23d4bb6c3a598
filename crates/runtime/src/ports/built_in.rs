use async_trait::async_trait;
use futures::stream::LocalBoxStream;
use protocol::{Result, built_in::Availability};
use serde_json::Value;

/// What the browser tells of the computer. Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Computer {
    pub memory: Option<u64>,
    pub free_disk: Option<u64>,
    pub cores: u32,
    /// A graphics card that the engine can use, and not one in software.
    pub gpu: bool,
}

/// llama.cpp inside the extension, with one file of weights that is kept in numbered pieces.
#[async_trait(?Send)]
pub trait Engine {
    async fn computer(&self) -> Computer;
    /// The size of each piece, up to the first that is missing.
    async fn pieces(&self) -> Result<Vec<u64>>;
    /// Stores the whole piece or none of it. A full disk is `LIMIT_EXCEEDED`.
    async fn write(&self, piece: usize, bytes: Vec<u8>) -> Result<()>;
    async fn read(&self, piece: usize) -> Result<Vec<u8>>;
    /// Frees the disk and the memory that the weights take.
    async fn remove(&self) -> Result<()>;
    /// Loads the weights with `options` if need be, and streams the events of a Chat Completions request. An error
    /// holds the engine's own words. Dropping the stream ends the reply.
    async fn reply(&self, options: Value, request: Value) -> Result<LocalBoxStream<'static, Result<Value>>>;
}

/// The model that some browsers bring.
#[async_trait(?Send)]
pub trait BrowserModel {
    async fn availability(&self) -> Availability;
    /// Streams the text that follows `messages`, each a `{role, content}`. Too many are `LIMIT_EXCEEDED`.
    async fn reply(&self, messages: &[Value]) -> Result<LocalBoxStream<'static, Result<String>>>;
}
