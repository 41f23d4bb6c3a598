//! Captures, quote checks, citations and the reports built from them. Storage is left to the hosts.

pub mod attribution;
pub mod citations;
mod fold;
mod numbers;
pub mod passages;
pub mod quote;
pub mod report;
pub mod terms;

pub use fold::without_markup;
use protocol::evidence::{About, Capture};
use sha2::{Digest, Sha256};

/// The same text from the same URL has the same id, whenever and by whomever it is read.
pub fn id(url: &str, text: &str) -> String {
    let page = url.split('#').next().unwrap_or(url);
    let hash = Sha256::new().chain_update(page).chain_update([0]).chain_update(text).finalize();
    hash[..8].iter().fold(String::from("ev_"), |id, byte| format!("{id}{byte:02x}"))
}

pub fn capture(url: &str, title: &str, published: Option<&str>, text: &str, now: u64) -> Capture {
    let published = published.map(str::to_owned);
    Capture {
        about: About { id: id(url, text), url: url.into(), title: title.into(), captured: now, published },
        text: text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_follows_the_url_and_the_text_but_not_the_fragment() {
        let first = id("https://a.example/p", "text");
        assert_eq!(first.len(), 19);
        assert_eq!(first, id("https://a.example/p#top", "text"));
        assert_ne!(first, id("https://a.example/p", "text."));
        assert_ne!(first, id("https://a.example/pt", "ext"));
    }
}
