use async_trait::async_trait;
use protocol::Result;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Write {
    Put { key: String, value: String },
    Delete { key: String },
    DeletePrefix { prefix: String },
}

/// Ordered text keys with text values. [`Records`](crate::records::Records) adds types and versions.
#[async_trait(?Send)]
pub trait Store {
    async fn get(&self, key: &str) -> Result<Option<String>>;
    /// Every pair whose key starts with `prefix`, in the order of the keys.
    async fn scan(&self, prefix: &str) -> Result<Vec<(String, String)>>;
    /// The keys that [`Store::scan`] would give, without reading their values.
    async fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        Ok(self.scan(prefix).await?.into_iter().map(|(key, _)| key).collect())
    }
    /// Makes all the writes, in order, or none. Once it returns they survive the worker.
    async fn write(&self, writes: Vec<Write>) -> Result<()>;
}
