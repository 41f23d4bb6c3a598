//! The durable store. IndexedDB belongs to the extension's origin, which content scripts do not share; they can
//! read `storage.local`.

use std::rc::Rc;

use async_trait::async_trait;
use futures::lock::Mutex;
use idb::{Database, DatabaseEvent, Factory, KeyRange, ObjectStoreParams, Query, Transaction, TransactionMode};
use protocol::{Error, Result, bail, error};
use runtime::ports::{Store, Write};
use wasm_bindgen::JsValue;

const DATABASE: &str = "tabwright";
const RECORDS: &str = "records";

#[derive(Default)]
pub struct IndexedDb(Mutex<Option<Rc<Database>>>);

impl IndexedDb {
    async fn begin(&self, mode: TransactionMode) -> Result<Transaction, idb::Error> {
        let mut database = self.0.lock().await;
        // The browser closes the connection when its storage is cleared, so a failure is worth one more try.
        if let Some(Ok(transaction)) = database.as_ref().map(|open| open.transaction(&[RECORDS], mode)) {
            return Ok(transaction);
        }
        database.insert(Rc::new(open().await?)).transaction(&[RECORDS], mode)
    }

    async fn read(&self, key: &str) -> Result<Option<JsValue>, idb::Error> {
        self.begin(TransactionMode::ReadOnly).await?.object_store(RECORDS)?.get(JsValue::from(key))?.await
    }

    async fn read_all(&self, prefix: &str) -> Result<(Vec<JsValue>, Vec<JsValue>), idb::Error> {
        let store = self.begin(TransactionMode::ReadOnly).await?.object_store(RECORDS)?;
        let keys = store.get_all_keys(Some(starting_with(prefix)?), None)?.into_future();
        let values = store.get_all(Some(starting_with(prefix)?), None)?.into_future();
        Ok((keys.await?, values.await?))
    }

    async fn read_keys(&self, prefix: &str) -> Result<Vec<JsValue>, idb::Error> {
        let store = self.begin(TransactionMode::ReadOnly).await?.object_store(RECORDS)?;
        store.get_all_keys(Some(starting_with(prefix)?), None)?.await
    }

    async fn commit(&self, writes: Vec<Write>) -> Result<bool, idb::Error> {
        let transaction = self.begin(TransactionMode::ReadWrite).await?;
        let store = transaction.object_store(RECORDS)?;
        for write in writes {
            match write {
                Write::Put { key, value } => drop(store.put(&value.into(), Some(&key.into()))?),
                Write::Delete { key } => drop(store.delete(JsValue::from(key))?),
                Write::DeletePrefix { prefix } => drop(store.delete(starting_with(&prefix)?)?),
            }
        }
        Ok(transaction.commit()?.await?.is_committed())
    }
}

async fn open() -> Result<Database, idb::Error> {
    let mut request = Factory::new()?.open(DATABASE, Some(1))?;
    request.on_upgrade_needed(|event| {
        // If this fails, so does the first transaction, with the reason.
        event.database().and_then(|database| database.create_object_store(RECORDS, ObjectStoreParams::new())).ok();
    });
    request.await
}

fn starting_with(prefix: &str) -> Result<Query, idb::Error> {
    Ok(KeyRange::bound(&prefix.into(), &format!("{prefix}\u{ffff}").into(), None, None)?.into())
}

fn failed(fault: idb::Error) -> Error {
    error!(Storage, "The browser's storage failed: {fault}. Check that the disk has room, then try again.")
}

#[async_trait(?Send)]
impl Store for IndexedDb {
    async fn get(&self, key: &str) -> Result<Option<String>> {
        Ok(self.read(key).await.map_err(failed)?.and_then(|value| value.as_string()))
    }

    async fn scan(&self, prefix: &str) -> Result<Vec<(String, String)>> {
        let (keys, values) = self.read_all(prefix).await.map_err(failed)?;
        Ok(keys.iter().zip(&values).filter_map(|(key, value)| key.as_string().zip(value.as_string())).collect())
    }

    async fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        Ok(self.read_keys(prefix).await.map_err(failed)?.iter().filter_map(JsValue::as_string).collect())
    }

    async fn write(&self, writes: Vec<Write>) -> Result<()> {
        if !self.commit(writes).await.map_err(failed)? {
            bail!(Storage, "The browser refused to store this, so nothing changed. Check that the disk has room.");
        }
        Ok(())
    }
}
