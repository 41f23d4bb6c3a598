//! Reads the text of a PDF, and of other [`documents`].
//!
//! The parser panics on some damaged files, so this crate is a WebAssembly module of its own, which the background
//! starts afresh for each document.

mod cjk;
mod columns;
pub mod documents;
mod layout;
#[cfg(target_arch = "wasm32")]
mod module;
mod repair;
mod simplify;

use pdf_extract::{Dictionary, Object, ObjectId, decode_text_string};

/// Why a file cannot be opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    NotPdf,
    Truncated,
    Encrypted,
    Damaged,
}

pub struct Document {
    inner: pdf_extract::Document,
    pages: Vec<ObjectId>,
}

impl Document {
    /// A file that is encrypted with the empty password, only to restrict printing or editing, opens.
    pub fn open(bytes: &[u8]) -> Result<Self, Fault> {
        let holds = |part: &[u8], mark: &[u8]| part.windows(mark.len()).any(|window| window == mark);
        if !holds(&bytes[..bytes.len().min(1024)], b"%PDF-") {
            return Err(Fault::NotPdf);
        }
        let complete = holds(&bytes[bytes.len().saturating_sub(1024)..], b"%%EOF");
        let broken = if complete { Fault::Damaged } else { Fault::Truncated };
        Self::load(bytes, broken).or_else(|fault| match fault {
            Fault::Damaged => Self::load(&repair::reindexed(bytes).ok_or(fault)?, fault),
            _ => Err(fault),
        })
    }

    fn load(bytes: &[u8], broken: Fault) -> Result<Self, Fault> {
        let mut inner = pdf_extract::Document::load_mem(bytes).map_err(|error| match error {
            pdf_extract::Error::Decryption(_) | pdf_extract::Error::InvalidPassword => Fault::Encrypted,
            _ => broken,
        })?;
        if inner.is_encrypted() {
            return Err(Fault::Encrypted);
        }
        let pages: Vec<_> = inner.page_iter().collect();
        if pages.is_empty() {
            return Err(broken);
        }
        simplify::shared_streams(&mut inner);
        simplify::glyph_widths(&mut inner);
        cjk::spell_out_encodings(&mut inner);
        Ok(Self { inner, pages })
    }

    pub fn page_count(&self) -> u32 {
        self.pages.len() as u32
    }

    pub fn title(&self) -> String {
        let info = self.inner.trailer.get_deref(b"Info", &self.inner).and_then(Object::as_dict);
        info.ok().and_then(|info| self.text_of(info, b"Title")).unwrap_or_default()
    }

    /// The text of a page, counted from 1, and then its filled form fields and notes. `None` if the page is damaged.
    pub fn page(&mut self, number: u32) -> Option<String> {
        let id = *self.pages.get(number.checked_sub(1)? as usize)?;
        simplify::page(&mut self.inner, id)?;
        let mut layout = layout::Layout::default();
        pdf_extract::output_doc_page(&self.inner, &mut layout, number).ok()?;
        let fields = self.inner.get_page_annotations(id).unwrap_or_default();
        let fields =
            fields.into_iter().filter_map(|annotation| self.note(annotation).or_else(|| self.field(annotation)));
        Some(std::iter::once(layout.finish()).chain(fields).collect::<Vec<_>>().join("\n").trim().into())
    }

    /// Text that was typed on the page, or a comment on a part of it.
    fn note(&self, annotation: &Dictionary) -> Option<String> {
        const HIDDEN_FLAGS: i64 = 1 << 1 | 1 << 5;
        if annotation.get(b"F").and_then(Object::as_i64).is_ok_and(|flags| flags & HIDDEN_FLAGS != 0) {
            return None;
        }
        let label = match self.text_of(annotation, b"Subtype")?.as_str() {
            "Widget" | "Link" | "Popup" => return None,
            "FreeText" => "typed on the page",
            _ => "comment",
        };
        Some(format!("[{label}] {}", self.text_of(annotation, b"Contents")?))
    }

    /// A widget's field is the widget itself or, where several share one, its parent.
    fn field(&self, widget: &Dictionary) -> Option<String> {
        const PASSWORD_FLAG: i64 = 1 << 13;
        self.text_of(widget, b"Subtype").filter(|kind| kind == "Widget")?;
        let parent = widget.get_deref(b"Parent", &self.inner).and_then(Object::as_dict);
        let field = if widget.has(b"T") { widget } else { parent.ok()? };
        let secret = field.get(b"Ff").and_then(Object::as_i64).is_ok_and(|flags| flags & PASSWORD_FLAG != 0);
        let unchecked = self.text_of(widget, b"AS").is_some_and(|state| state == "Off");
        let value = self.text_of(field, b"V").filter(|value| !secret && !unchecked && value != "Off")?;
        Some(format!("[form field] {}: {value}", self.text_of(field, b"T")?))
    }

    fn text_of(&self, dictionary: &Dictionary, key: &[u8]) -> Option<String> {
        let text = match dictionary.get_deref(key, &self.inner).ok()? {
            Object::Name(name) => String::from_utf8_lossy(name).into(),
            other => decode_text_string(other).ok()?,
        };
        Some(text.replace('\0', "").split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
    }
}
