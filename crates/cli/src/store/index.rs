//! What the full-text index is given. SQLite's own tokenizers cannot find a Chinese word inside a sentence, so texts
//! and queries are split into terms here, and SQLite only looks those up.

use std::collections::BTreeSet;

use protocol::{
    Result, bail,
    text::{is_cjk, terms_pairing},
};

const MAX_QUERY_TERMS: usize = 64;

/// Stored indexes pair Chinese and Japanese characters alone.
fn terms(text: &str) -> Vec<String> {
    terms_pairing(text, is_cjk)
}

/// The text's terms, and then each of its Chinese or Japanese characters once, for queries of one character.
pub fn indexed(text: &str) -> String {
    let mut indexed = terms(text).join(" ");
    for character in text.chars().filter(|character| is_cjk(*character)).collect::<BTreeSet<_>>() {
        indexed.extend([' ', character]);
    }
    indexed
}

/// An FTS5 expression for texts that hold every term. Terms are letters and digits alone, so none can be syntax.
pub fn expression(query: &str) -> Result<String> {
    let terms: BTreeSet<_> = terms(query).into_iter().map(|term| format!("\"{term}\"")).collect();
    if terms.len() > MAX_QUERY_TERMS {
        bail!(LimitExceeded, "A query holds at most {MAX_QUERY_TERMS} words. Use fewer.");
    }
    Ok(Vec::from_iter(terms).join(" "))
}
