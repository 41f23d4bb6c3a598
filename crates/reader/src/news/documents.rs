//! Documents that are not HTML, whose text a walk of the page does not reach.

use web_sys::Element;

use crate::{
    dom,
    js::{self, Dynamic},
};

const PDF: &str = "application/pdf";
const MAX_PDFS: usize = 5;
const DRAWN_NAMESPACES: [&str; 2] = ["http://www.w3.org/1999/xhtml", "http://www.w3.org/2000/svg"];

/// The addresses of the PDFs that the page shows inside itself.
pub fn pdfs() -> Vec<String> {
    let document = dom::document();
    if document.content_type() == PDF {
        return Vec::new();
    }
    let holders = document.query_selector_all("embed,object,iframe,frame");
    let mut urls: Vec<String> = Vec::new();
    for holder in holders.iter().flat_map(dom::elements) {
        if let Some(url) = pdf_in(&holder).filter(|url| !urls.contains(url) && dom::is_visible(&holder)) {
            urls.push(url);
        }
    }
    urls.truncate(MAX_PDFS);
    urls
}

fn pdf_in(holder: &Element) -> Option<String> {
    let inner = holder.prop("contentDocument");
    if inner.is_object() && inner.string("URL") != "about:blank" {
        return (inner.string("contentType") == PDF).then(|| inner.string("URL"));
    }
    let url = holder.string(if holder.local_name() == "object" { "data" } else { "src" });
    let address = js::construct("URL", &[url.as_str().into()]);
    // Firefox's viewer has an origin of its own, so a frame of the page's origin that is closed to it holds the viewer.
    let in_viewer = js::is_firefox()
        && inner.is_null()
        && !holder.has_attribute("sandbox")
        && address.string("origin") == dom::window().string("origin");
    let is_pdf = holder.string("type") == PDF || js::fold(&address.string("pathname")).ends_with(".pdf") || in_viewer;
    (is_pdf && (url.starts_with("http") || url.starts_with("blob:"))).then_some(url)
}

/// The markup of an XML document. Firefox draws one where no extension can see, and its tags say what its text is.
pub fn xml_source() -> Option<String> {
    let document = dom::document();
    let namespace = document.document_element()?.namespace_uri().unwrap_or_default();
    if DRAWN_NAMESPACES.contains(&namespace.as_str()) {
        return None;
    }
    let source = js::construct("XMLSerializer", &[]).invoke("serializeToString", &[document.into()]);
    source.as_string()
}
