//! The panel's text: its messages in each language, Markdown, and what it makes of typed and untrusted strings.

pub mod blanks;
pub mod i18n;
pub mod markdown;
pub mod marks;
pub mod table;
pub mod typed;
pub mod untrusted;
