use async_trait::async_trait;
use protocol::{Result, tables::Sheet};

/// Office and OpenDocument files, emails and archives. Each error is a sentence for a person, about "The file".
#[async_trait(?Send)]
pub trait Documents {
    /// The file as Markdown. What is neither a zip nor an Office file is taken to be an email.
    async fn read(&self, bytes: &[u8]) -> Result<String>;
    /// The visible sheets, each from its cell A1.
    async fn read_workbook(&self, bytes: &[u8]) -> Result<Vec<Sheet>>;
    /// An `.xlsx` file. Plain numbers become numbers, and all else stays text.
    async fn write_workbook(&self, sheets: &[Sheet]) -> Result<Vec<u8>>;
}
