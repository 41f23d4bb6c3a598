use async_trait::async_trait;
use protocol::Result;

/// Why the PDF module gave no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PdfFault {
    NotPdf,
    Truncated,
    Encrypted,
    Damaged,
    /// It panicked, or ran out of its budget. That instance is unusable.
    Crashed,
}

pub trait OpenPdf {
    fn page_count(&self) -> u32;
    fn title(&self) -> String;
    /// Pages count from 1.
    fn page(&self, number: u32) -> Result<String, PdfFault>;
}

#[async_trait(?Send)]
pub trait PdfReader {
    /// Opens the file in a new instance of the module. The outer error is a failure to load the module.
    async fn open(&self, bytes: &[u8]) -> Result<Result<Box<dyn OpenPdf>, PdfFault>>;
}
