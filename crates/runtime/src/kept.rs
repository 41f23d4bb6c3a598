//! Changing a stored record under a lock, and keeping those in memory of which there is only one.

use std::{any::Any, cell::RefCell, collections::HashMap, rc::Rc};

use futures::lock::Mutex;
use protocol::{Event, Result};

use crate::{
    Env,
    records::{Record, Records},
};

const KEY: &str = "main";

/// The only record of its table, read often and changed seldom, such as the settings.
pub trait Kept: Record + Clone + Default + PartialEq + 'static {
    /// The topic of the event that announces a change.
    const TOPIC: &'static str = Self::TABLE;

    fn store(env: &Env) -> Records<'_> {
        env.disk()
    }
}

#[derive(Default)]
pub(crate) struct KeptRecords {
    /// By table.
    pub copies: RefCell<HashMap<&'static str, Rc<dyn Any>>>,
    /// Held from the reading of a record until its change is stored.
    writing: Mutex<()>,
}

impl KeptRecords {
    fn copy<R: Kept>(&self) -> Option<Rc<R>> {
        self.copies.borrow().get(R::TABLE)?.clone().downcast().ok()
    }
}

impl Env {
    pub async fn kept<R: Kept>(&self) -> Result<Rc<R>> {
        if let Some(record) = self.kept.copy() {
            return Ok(record);
        }
        let stored = Rc::new(R::store(self).get::<R>(KEY).await?.unwrap_or_default());
        // A change that was made meanwhile is newer.
        let record = self.kept.copy().unwrap_or(stored);
        self.kept.copies.borrow_mut().insert(R::TABLE, record.clone());
        Ok(record)
    }

    /// Keeps the change only if it succeeds and can be stored.
    pub async fn change_kept<R: Kept, T>(&self, change: impl FnOnce(&mut R) -> Result<T>) -> Result<T> {
        let _turn = self.kept.writing.lock().await;
        let before = self.kept::<R>().await?;
        let mut record = (*before).clone();
        let outcome = change(&mut record)?;
        if record != *before {
            R::store(self).put(KEY, &record).await?;
            self.kept.copies.borrow_mut().insert(R::TABLE, Rc::new(record));
            self.events.send(Event::changed(R::TOPIC));
        }
        Ok(outcome)
    }

    /// Changes one of a table's records on the disk, where `None` is no record, and announces it under the table's
    /// name. A change that fails stores nothing.
    pub async fn change_record<R: Record, T>(
        &self,
        key: &str,
        change: impl FnOnce(&mut Option<R>) -> Result<T>,
    ) -> Result<T> {
        let _turn = self.kept.writing.lock().await;
        let mut record = self.disk().get(key).await?;
        let outcome = change(&mut record)?;
        match &record {
            Some(record) => self.disk().put(key, record).await?,
            None => self.disk().delete::<R>(key).await?,
        }
        self.events.send(Event::changed(R::TABLE));
        Ok(outcome)
    }
}
