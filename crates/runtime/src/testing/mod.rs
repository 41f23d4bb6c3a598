//! In-memory ports, so that core crates run under plain `cargo test`.

mod browser;
mod camera;
mod driver;
mod engine;
mod files;
mod http;
mod inspector;
mod redirects;
mod runtime;
mod store;

use std::{cell::RefCell, pin::pin, rc::Rc};

pub use browser::FakeBrowser;
pub use camera::FakeCamera;
pub use driver::{FakeDriver, FakeInput};
pub use engine::FakeEngine;
pub use files::{FakeDownloads, FakePdfReader};
use futures::{FutureExt, executor::LocalPool};
pub use http::{FakeHttp, response};
pub use inspector::FakeInspector;
use protocol::settings::Build;
pub use store::MemoryStore;

use crate::{
    Env,
    ports::{Optional, Ports, RawPorts},
};
pub use runtime::FakeRuntime;

/// A worker with its fake surroundings. Time is virtual: it jumps to the next timer when every task is waiting.
pub struct World {
    pub env: Rc<Env>,
    pub runtime: Rc<FakeRuntime>,
    pub disk: Rc<MemoryStore>,
    pub memory: Rc<MemoryStore>,
    pub http: Rc<FakeHttp>,
    pub browser: Rc<FakeBrowser>,
    pub driver: Rc<FakeDriver>,
    pub input: Rc<FakeInput>,
    pub camera: Rc<FakeCamera>,
    pub inspector: Rc<FakeInspector>,
    pub downloads: Rc<FakeDownloads>,
    pub pdf: Rc<FakePdfReader>,
    pool: RefCell<LocalPool>,
}

impl Default for World {
    fn default() -> Self {
        Self::start(Build::default(), runtime::START, Rc::default(), Rc::default(), Rc::default(), Rc::default())
    }
}

impl World {
    fn start(
        build: Build,
        now: u64,
        disk: Rc<MemoryStore>,
        memory: Rc<MemoryStore>,
        http: Rc<FakeHttp>,
        browser: Rc<FakeBrowser>,
    ) -> Self {
        let pool = LocalPool::new();
        let runtime = Rc::new(FakeRuntime::new(pool.spawner(), now));
        let ports = Ports {
            host: runtime.clone(),
            clock: runtime.clone(),
            disk: disk.clone(),
            memory: memory.clone(),

            tabs: browser.clone(),
            pages: browser.clone(),
            downloads: Optional::default(),
            pdf: Optional::default(),
            documents: Optional::default(),
            engine: Optional::default(),
            browser_model: Optional::default(),
            focus: Optional::default(),
            tab_groups: Optional::default(),
        };
        let env = Env::new(build, ports);

        Self {
            env,
            runtime,
            disk,
            memory,
            http,
            driver: FakeDriver::of(&browser),
            browser,
            input: Rc::default(),
            camera: Rc::default(),
            inspector: Rc::default(),
            downloads: Rc::default(),
            pdf: Rc::default(),
            pool: RefCell::new(pool),
        }
    }

    pub fn of(build: Build) -> Self {
        Self::start(build, runtime::START, Rc::default(), Rc::default(), Rc::default(), Rc::default())
    }

    /// What to hand to the gate. A test may provide more ports first.
    pub fn raw_ports(&self) -> RawPorts {
        let raw = RawPorts {
            tabs: self.browser.clone(),
            pages: self.browser.clone(),
            http: self.http.clone(),
            sockets: Optional::default(),
            origin_rewrite: Optional::default(),
            redirects: Optional::default(),
            replies: Optional::default(),
            holds: Optional::default(),
            input: Optional::default(),
            driver: Optional::default(),
            camera: Optional::default(),
            inspector: Optional::default(),
        };
        raw.redirects.provide(Rc::new(redirects::NoRedirects));
        raw
    }

    /// As [`World::raw_ports`], for a browser that can also act, take pictures, download and read PDFs.
    pub fn all_ports(&self) -> RawPorts {
        self.env.ports.downloads.provide(self.downloads.clone());
        self.env.ports.pdf.provide(self.pdf.clone());
        let raw = self.raw_ports();
        raw.input.provide(self.input.clone());
        raw.driver.provide(self.driver.clone());
        raw.camera.provide(self.camera.clone());
        raw.inspector.provide(self.inspector.clone());
        raw
    }

    /// Kills the worker and starts another, with the same stores, network and tabs.
    pub fn restart_worker(self) -> Self {
        let world = Self::start(self.env.build, self.env.now(), self.disk, self.memory, self.http, self.browser);
        Self { input: self.input, downloads: self.downloads, pdf: self.pdf, ..world }
    }

    /// Runs every task until `future` is ready.
    ///
    /// # Panics
    /// If it waits for something that cannot happen.
    pub fn run<T>(&self, future: impl Future<Output = T>) -> T {
        let mut future = pin!(future);
        let mut idle_turns = 0;
        loop {
            if let Some(output) = future.as_mut().now_or_never() {
                return output;
            }
            self.pool.borrow_mut().run_until_stalled();
            // `future` is polled by hand, so give it and the tasks some turns before time moves on.
            idle_turns += 1;
            if idle_turns == 100 {
                assert!(self.runtime.fire_next_timer(), "the future waits for something that cannot happen");
                idle_turns = 0;
            }
        }
    }
}
