//! Typed, versioned records over a [`Store`].
//!
//! A record is stored under `TABLE/key` as the JSON `{"v": VERSION, "data": …}`. One that is damaged, or that a
//! later version wrote, gives an error and is left as it is.

use protocol::{Error, Result, error};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    Env,
    ports::{Store, Write},
};

pub trait Record: Serialize + DeserializeOwned {
    const TABLE: &'static str;
    /// Raise it, and add a step to `migrate`, when what is stored can no longer be read as it stands.
    const VERSION: u32;

    /// Turns the data of version `_from` into that of the next version.
    fn migrate(_from: u32, data: Value) -> Value {
        data
    }
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    v: u32,
    data: T,
}

impl Write {
    pub fn put<R: Record>(key: &str, record: &R) -> Self {
        let value = serde_json::to_string(&Envelope { v: R::VERSION, data: record }).expect("records are plain data");
        Self::Put { key: path::<R>(key), value }
    }

    pub fn delete<R: Record>(key: &str) -> Self {
        Self::Delete { key: path::<R>(key) }
    }

    pub fn delete_all<R: Record>(prefix: &str) -> Self {
        Self::DeletePrefix { prefix: path::<R>(prefix) }
    }
}

fn path<R: Record>(key: &str) -> String {
    format!("{}/{key}", R::TABLE)
}

/// Reads a stored value, migrating it in memory.
pub fn decode<R: Record>(text: &str) -> Result<R> {
    let data = upgrade(R::TABLE, text, R::VERSION, R::migrate)?;
    serde_json::from_value(data).map_err(|fault| damaged(R::TABLE, &fault))
}

/// Whether the text is no record at all, of any table or version.
pub fn is_damaged(text: &str) -> bool {
    serde_json::from_str::<Envelope<serde::de::IgnoredAny>>(text).is_err()
}

fn upgrade(table: &str, text: &str, version: u32, migrate: fn(u32, Value) -> Value) -> Result<Value> {
    let Envelope { v, data } = serde_json::from_str(text).map_err(|fault| damaged(table, &fault))?;
    if v > version {
        return Err(error!(Storage, "A newer Tabwright wrote the stored {table} (format {v}). Update the extension."));
    }
    Ok((v..version).fold(data, |data, from| migrate(from, data)))
}

fn damaged(table: &str, fault: &serde_json::Error) -> Error {
    error!(Storage, "A record of the stored {table} is damaged: {fault}. Delete it, or restore a backup.")
}

#[derive(Clone, Copy)]
pub struct Records<'a>(&'a dyn Store);

impl Env {
    /// Records that last until they are deleted.
    pub fn disk(&self) -> Records<'_> {
        Records(&*self.ports.disk)
    }

    /// Records that outlast the worker but not the browser, as tab ids do.
    pub fn memory(&self) -> Records<'_> {
        Records(&*self.ports.memory)
    }
}

impl Records<'_> {
    pub async fn get<R: Record>(self, key: &str) -> Result<Option<R>> {
        self.0.get(&path::<R>(key)).await?.as_deref().map(decode).transpose()
    }

    /// The records whose keys start with `prefix`, in the order of their keys.
    pub async fn list<R: Record>(self, prefix: &str) -> Result<Vec<(String, R)>> {
        let rows = self.0.scan(&path::<R>(prefix)).await?;
        rows.into_iter().map(|(key, text)| Ok((key[R::TABLE.len() + 1..].to_owned(), decode(&text)?))).collect()
    }

    /// As [`Records::list`], but one that cannot be read does not hide the others.
    pub async fn list_each<R: Record>(self, prefix: &str) -> Result<Vec<(String, Result<R>)>> {
        let rows = self.0.scan(&path::<R>(prefix)).await?;
        Ok(rows.into_iter().map(|(key, text)| (key[R::TABLE.len() + 1..].to_owned(), decode(&text))).collect())
    }

    pub async fn put<R: Record>(self, key: &str, record: &R) -> Result<()> {
        self.write(vec![Write::put(key, record)]).await
    }

    pub async fn delete<R: Record>(self, key: &str) -> Result<()> {
        self.write(vec![Write::delete::<R>(key)]).await
    }

    /// Makes all the writes, or none.
    pub async fn write(self, writes: Vec<Write>) -> Result<()> {
        self.0.write(writes).await
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Note {
        lines: Vec<String>,
    }

    impl Record for Note {
        const TABLE: &'static str = "notes";
        const VERSION: u32 = 2;

        fn migrate(_from: u32, data: Value) -> Value {
            json!({"lines": [data["text"]]})
        }
    }

    #[test]
    fn older_records_are_migrated() {
        assert_eq!(decode(r#"{"v":1,"data":{"text":"a"}}"#), Ok(Note { lines: vec!["a".into()] }));
    }

    #[test]
    fn newer_and_damaged_records_are_refused_by_name() {
        assert!(decode::<Note>(r#"{"v":3,"data":{}}"#).unwrap_err().message.contains("A newer Tabwright"));
        assert!(decode::<Note>(r#"{"v":2,"da"#).unwrap_err().message.contains("notes is damaged"));
    }
}
