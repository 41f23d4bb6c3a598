use std::cell::{Cell, RefCell};

use async_trait::async_trait;
use futures::{
    StreamExt,
    stream::{self, LocalBoxStream},
};
use protocol::{Result, error};
use serde_json::{Value, json};

use crate::ports::{Computer, Engine};

#[derive(Default)]
pub struct FakeEngine {
    pub computer: Cell<Computer>,
    pub pieces: RefCell<Vec<Vec<u8>>>,
    /// How many pieces fill the disk.
    pub room: Cell<Option<usize>>,
    /// The options and the request of each reply.
    pub jobs: RefCell<Vec<(Value, Value)>>,
    /// What it fails with, the last first, before it says `answer`.
    pub faults: RefCell<Vec<&'static str>>,
    pub answer: Cell<&'static str>,
}

#[async_trait(?Send)]
impl Engine for FakeEngine {
    async fn computer(&self) -> Computer {
        self.computer.get()
    }

    async fn pieces(&self) -> Result<Vec<u64>> {
        Ok(self.pieces.borrow().iter().map(|piece| piece.len() as u64).collect())
    }

    async fn write(&self, piece: usize, bytes: Vec<u8>) -> Result<()> {
        if self.room.get() == Some(piece) {
            return Err(error!(LimitExceeded, "No space is left."));
        }
        let mut pieces = self.pieces.borrow_mut();
        assert_eq!(piece, pieces.len(), "pieces are written in order");
        pieces.push(bytes);
        Ok(())
    }

    async fn read(&self, piece: usize) -> Result<Vec<u8>> {
        Ok(self.pieces.borrow()[piece].clone())
    }

    async fn remove(&self) -> Result<()> {
        self.pieces.take();
        Ok(())
    }

    async fn reply(&self, options: Value, request: Value) -> Result<LocalBoxStream<'static, Result<Value>>> {
        self.jobs.borrow_mut().push((options, request));
        let event = match self.faults.borrow_mut().pop() {
            Some(said) => Err(error!(Provider, "{said}")),
            None => Ok(json!({"choices": [{"delta": {"content": self.answer.get()}, "finish_reason": "stop"}]})),
        };
        Ok(stream::iter([event]).boxed_local())
    }
}
