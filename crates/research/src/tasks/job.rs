//! A research task as it is stored, with all that resuming it needs.

use std::{cell::RefCell, collections::BTreeMap};

use protocol::{
    Event, Result,
    research::{Stage, Task},
};
use runtime::{Env, ports::Write, records::Record};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub task: Task,
    pub from_bridge: bool,
    /// Each URL that was read, or could not be, with the stage that tried it.
    pub tried: BTreeMap<String, Stage>,
    pub evidence: Vec<String>,
    /// What could not be done, for the report's notices.
    pub gaps: Vec<String>,
    /// The model's name and what it wrote.
    pub draft: Option<(String, String)>,
}

impl Record for Job {
    const TABLE: &'static str = "research";
    const VERSION: u32 = 1;
}

impl Job {
    pub fn note_read(&mut self, url: String, stage: Stage, outcome: Result<String>) {
        match outcome {
            Ok(id) if self.evidence.contains(&id) => {}
            Ok(id) => self.evidence.push(id),
            Err(fault) => self.note_gap(format!("{url} was not read. {}", fault.message)),
        }
        self.task.pages_read = self.evidence.len() as u32;
        self.tried.insert(url, stage);
    }

    pub fn note_gap(&mut self, gap: String) {
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    /// Stores it, and tells the clients.
    pub async fn save(env: &Env, job: &RefCell<Self>) -> Result<()> {
        let task = Box::new(job.borrow().task.clone());
        let write = Write::put(&task.id, &*job.borrow());
        env.disk().write(vec![write]).await?;
        env.events.send(Event::Research { task });
        Ok(())
    }
}
