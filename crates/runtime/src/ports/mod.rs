//! What the core needs from its host. Anything may use [`Ports`]. What can act on a page or reach the network is in
//! [`RawPorts`], which the host hands to the gate and to nothing else.

mod bridge;
mod built_in;
mod camera;
mod documents;
mod downloads;
mod driver;
mod holds;
mod host;
mod http;
mod inspector;
mod pages;
mod pdf;
mod redirects;
mod replies;
mod store;
mod tabs;

use std::{cell::OnceCell, rc::Rc};

use protocol::{Result, error};

pub use bridge::{Focus, Socket, Sockets, TabGroups};
pub use built_in::{BrowserModel, Computer, Engine};
pub use camera::{Camera, Drawing, Encoding, Mark, Picture};
pub use documents::Documents;
pub use downloads::{Download, DownloadState, Downloads};
pub use driver::{Dialog, Driver, Input, InputScope, Stage, TabEvent, Watching, Window};
pub use holds::{Holds, Passage, Sieve};
pub use host::{Awake, Clock, Host};
pub use http::{Http, HttpRequest, HttpResponse, OriginRewrite};
pub use inspector::{
    ConsoleMessage, Emulation, Exchange, Inspector, Listener, MAX_BODY_BYTES, Observation, Screen, Watch,
};
pub use pages::{Frame, PageLink, Pages};
pub use pdf::{OpenPdf, PdfFault, PdfReader};
pub use redirects::{Fence, Redirects};
pub use replies::{Replies, Reply};
pub use store::{Store, Write};
pub use tabs::{Tab, TabControl, Tabs};

pub struct Ports {
    pub host: Rc<dyn Host>,
    pub clock: Rc<dyn Clock>,
    /// Durable, and out of reach of content scripts.
    pub disk: Rc<dyn Store>,
    /// Kept while the browser runs, and out of reach of content scripts.
    pub memory: Rc<dyn Store>,
    pub tabs: Rc<dyn Tabs>,
    pub pages: Rc<dyn Pages>,
    pub downloads: Optional<dyn Downloads>,
    pub pdf: Optional<dyn PdfReader>,
    pub documents: Optional<dyn Documents>,
    pub engine: Optional<dyn Engine>,
    pub browser_model: Optional<dyn BrowserModel>,
    pub focus: Optional<dyn Focus>,
    pub tab_groups: Optional<dyn TabGroups>,
}

pub struct RawPorts {
    pub tabs: Rc<dyn TabControl>,
    pub pages: Rc<dyn PageLink>,
    pub http: Rc<dyn Http>,
    pub sockets: Optional<dyn Sockets>,
    pub origin_rewrite: Optional<dyn OriginRewrite>,
    pub redirects: Optional<dyn Redirects>,
    pub replies: Optional<dyn Replies>,
    pub holds: Optional<dyn Holds>,
    pub input: Optional<dyn Input>,
    pub driver: Optional<dyn Driver>,
    pub camera: Optional<dyn Camera>,
    pub inspector: Optional<dyn Inspector>,
}

/// A port that some browsers or builds lack.
pub struct Optional<T: ?Sized>(OnceCell<Rc<T>>);

impl<T: ?Sized> Default for Optional<T> {
    fn default() -> Self {
        Self(OnceCell::new())
    }
}

impl<T: ?Sized> Optional<T> {
    /// The host calls it once, during start-up.
    pub fn provide(&self, port: Rc<T>) {
        assert!(self.0.set(port).is_ok(), "a port is provided once");
    }

    pub fn get(&self) -> Result<Rc<T>> {
        let missing =
            || error!(Unsupported, "This browser, or this build of Tabwright, cannot do that. Try another way.");
        self.0.get().cloned().ok_or_else(missing)
    }
}
