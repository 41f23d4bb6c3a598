//! The core's ports, on browser APIs.

mod disk;
mod host;
mod http;
mod line;
mod memory;
mod pages;
mod tabs;

use std::rc::Rc;

use runtime::ports::{Optional, Ports, RawPorts};

pub fn all() -> Ports {
    let worker = Rc::new(host::Worker::default());
    Ports {
        host: worker.clone(),
        clock: worker,
        disk: Rc::new(disk::IndexedDb::default()),
        memory: Rc::new(memory::SessionStorage),

        tabs: Rc::new(tabs::BrowserTabs),
        pages: Rc::new(pages::ContentScripts),
        downloads: Optional::default(),
        pdf: Optional::default(),
        documents: Optional::default(),
        engine: Optional::default(),
        browser_model: Optional::default(),
        focus: Optional::default(),
        tab_groups: Optional::default(),
    }
}

/// Those that every browser has. Each module provides its own of the rest.
pub fn raw() -> RawPorts {
    RawPorts {
        tabs: Rc::new(tabs::BrowserTabs),
        pages: Rc::new(pages::ContentScripts),
        http: Rc::new(http::Fetch),
        sockets: Optional::default(),
        origin_rewrite: Optional::default(),
        redirects: Optional::default(),
        replies: Optional::default(),
        holds: Optional::default(),
        input: Optional::default(),
        driver: Optional::default(),
        camera: Optional::default(),
        inspector: Optional::default(),
    }
}
