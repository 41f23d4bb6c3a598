use std::{cell::RefCell, collections::BTreeMap};

use async_trait::async_trait;
use protocol::Result;

use crate::ports::{Store, Write};

#[derive(Default)]
pub struct MemoryStore(pub RefCell<BTreeMap<String, String>>);

#[async_trait(?Send)]
impl Store for MemoryStore {
    async fn get(&self, key: &str) -> Result<Option<String>> {
        Ok(self.0.borrow().get(key).cloned())
    }

    async fn scan(&self, prefix: &str) -> Result<Vec<(String, String)>> {
        let rows = self.0.borrow();
        let matching = rows.range(prefix.to_owned()..).take_while(|(key, _)| key.starts_with(prefix));
        Ok(matching.map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    async fn write(&self, writes: Vec<Write>) -> Result<()> {
        let mut rows = self.0.borrow_mut();
        for write in writes {
            match write {
                Write::Put { key, value } => drop(rows.insert(key, value)),
                Write::Delete { key } => drop(rows.remove(&key)),
                Write::DeletePrefix { prefix } => rows.retain(|key, _| !key.starts_with(&prefix)),
            }
        }
        Ok(())
    }
}
