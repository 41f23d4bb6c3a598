use std::cell::{Cell, RefCell};

use async_trait::async_trait;
use protocol::Result;

use crate::ports::{Download, DownloadState, Downloads, OpenPdf, PdfFault, PdfReader};

/// A downloads folder in which each file is complete at once.
#[derive(Default)]
pub struct FakeDownloads {
    /// Oldest first, each with its bytes.
    pub files: RefCell<Vec<(Download, Vec<u8>)>>,
}

#[async_trait(?Send)]
impl Downloads for FakeDownloads {
    async fn list(&self, limit: u32) -> Result<Vec<Download>> {
        Ok(self.files.borrow().iter().rev().take(limit as usize).map(|(download, _)| download.clone()).collect())
    }

    async fn get(&self, id: i64) -> Result<Option<Download>> {
        Ok(self.files.borrow().iter().map(|(download, _)| download).find(|download| download.id == id).cloned())
    }

    async fn start(&self, name: &str, bytes: &[u8]) -> Result<i64> {
        let mut files = self.files.borrow_mut();
        let (id, size) = (files.len() as i64 + 1, bytes.len() as u64);
        let download = Download {
            id,
            path: format!("/downloads/{name}"),
            state: DownloadState::Complete,
            received: size,
            total: Some(size),
            ..Download::default()
        };
        files.push((download, bytes.into()));
        Ok(id)
    }
}

/// Finds the same pages in any file that starts as a PDF does.
#[derive(Default)]
pub struct FakePdfReader {
    pub pages: RefCell<Vec<Result<String, PdfFault>>>,
    /// How often a file has been opened.
    pub opened: Cell<u32>,
}

struct Pages(Vec<Result<String, PdfFault>>);

#[async_trait(?Send)]
impl PdfReader for FakePdfReader {
    async fn open(&self, bytes: &[u8]) -> Result<Result<Box<dyn OpenPdf>, PdfFault>> {
        if !bytes.starts_with(b"%PDF") {
            return Ok(Err(PdfFault::NotPdf));
        }
        self.opened.set(self.opened.get() + 1);
        Ok(Ok(Box::new(Pages(self.pages.borrow().clone()))))
    }
}

impl OpenPdf for Pages {
    fn page_count(&self) -> u32 {
        self.0.len() as u32
    }

    fn title(&self) -> String {
        String::new()
    }

    fn page(&self, number: u32) -> Result<String, PdfFault> {
        self.0[number as usize - 1].clone()
    }
}
