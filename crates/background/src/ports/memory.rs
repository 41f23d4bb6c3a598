//! The store that lasts while the browser runs. Content scripts have no access to `storage.session`.

use async_trait::async_trait;
use protocol::{Error, Result, error};
use runtime::ports::{Store, Write};
use serde_json::{Map, Value, json};

use crate::api;

pub struct SessionStorage;

fn failed(fault: Error) -> Error {
    error!(Storage, "The browser's session storage failed: {}. Restart the browser.", fault.message)
}

#[async_trait(?Send)]
impl Store for SessionStorage {
    async fn get(&self, key: &str) -> Result<Option<String>> {
        Ok(api::call("storage.session.get", &[json!(key)]).await.map_err(failed)?[key].as_str().map(str::to_owned))
    }

    async fn scan(&self, prefix: &str) -> Result<Vec<(String, String)>> {
        let all = api::call("storage.session.get", &[Value::Null]).await.map_err(failed)?;
        let matching = all.as_object().into_iter().flatten().filter(|(key, _)| key.starts_with(prefix));
        let mut rows: Vec<_> =
            matching.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.into()))).collect();
        rows.sort();
        Ok(rows)
    }

    async fn write(&self, writes: Vec<Write>) -> Result<()> {
        // One `set` is atomic, and `set` with `remove` is not. So a deletion is first written as null.
        let mut changes = Map::new();
        for write in writes {
            match write {
                Write::Put { key, value } => drop(changes.insert(key, value.into())),
                Write::Delete { key } => drop(changes.insert(key, Value::Null)),
                Write::DeletePrefix { prefix } => {
                    changes.retain(|key, _| !key.starts_with(&prefix));
                    changes.extend(self.scan(&prefix).await?.into_iter().map(|(key, _)| (key, Value::Null)));
                }
            }
        }
        let deleted: Vec<&String> = changes.iter().filter(|(_, value)| value.is_null()).map(|(key, _)| key).collect();
        let (set, remove) = ([Value::Object(changes.clone())], [json!(deleted)]);
        // Both are sent before either is awaited, so that no other write comes between them.
        let tidy = async {
            if deleted.is_empty() { Ok(Value::Null) } else { api::call("storage.session.remove", &remove).await }
        };
        futures::try_join!(api::call("storage.session.set", &set), tidy).map(drop).map_err(failed)
    }
}
