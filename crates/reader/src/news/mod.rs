//! What a page has to tell that its view does not show.

mod documents;
mod loading;
pub mod messages;
pub mod text;

pub use documents::xml_source;
pub use loading::{stop_if_huge, was_stopped};
use protocol::{
    Result,
    page::news::{GetNews, ListPdfs, News},
};

pub fn news(_: GetNews) -> Result<News> {
    crate::view::activity::catch_up();
    Ok(News {
        passed: messages::take_passed(),
        loading: loading::loading(),
        stopped: was_stopped(),
        pdfs: documents::pdfs(),
    })
}

pub fn list_pdfs(_: ListPdfs) -> Result<Vec<String>> {
    Ok(documents::pdfs())
}
