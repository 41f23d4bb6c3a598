//! `--launch`: a browser that one command starts, owns and closes.

mod bidi;
mod chromium;
pub mod find;
mod firefox;
pub mod input;
mod process;
mod profile;
mod snap;
mod worker;

use std::{path::PathBuf, sync::Mutex, time::Duration};

use process::Process;
use profile::Profile;
use protocol::{
    Result,
    bridge::{Approvals, Launch},
    error,
};
use snap::Snap;

use crate::{
    Exit,
    approve::approvals,
    args::{BrowserArgs, Product},
    home::new_token,
    hub::Hub,
    lock, note,
};

pub const START_DEADLINE: Duration = Duration::from_secs(120);

const DRIVEN: &str = "This browser loads an unpacked extension only through a driver, and tells pages that it has one. \
    Google's sign-in and some other sites then refuse it. For those, use Chromium, or install Tabwright in your own browser.";

/// Everything about a launch that can be checked before it.
pub struct Plan {
    product: Product,
    executable: PathBuf,
    extension: PathBuf,
    profile: Option<PathBuf>,
    headless: bool,
    no_driver: bool,
    arguments: Vec<String>,
    approvals: Approvals,
    /// Every prompt is refused by default, and the user may not expect that.
    refuses_unasked: bool,
}

/// Dropping it closes the browser, and then removes a temporary profile.
pub struct Launched {
    _driver: Option<firefox::Driver>,
    process: Mutex<Process>,
    profile: Profile,
}

impl Plan {
    /// `None` without `--launch`. `url` is what `--approve site` refers to.
    pub fn of(args: &BrowserArgs, url: Option<&str>) -> Result<Option<Self>, Exit> {
        let Some(product) = args.launch else { return Ok(None) };
        Ok(Some(Self {
            product,
            refuses_unasked: args.headless && args.approve.is_empty(),
            approvals: approvals(&args.approve, args.headless, url).map_err(Exit::Usage)?,
            executable: find::browser(product, args.browser_path.as_deref())?,
            extension: find::extension(product, args.extension.as_deref())?,
            profile: args.profile.clone(),
            headless: args.headless,
            no_driver: args.no_driver,
            arguments: args.browser_arg.clone(),
        }))
    }

    /// Returns once the extension has connected to the hub.
    pub async fn launch(&self, hub: &Hub) -> Result<Launched> {
        let profile = Profile::open(self.profile.as_deref(), Snap::of(&self.executable).as_ref())?;
        let input_key = (self.product == Product::Firefox).then(new_token);
        let welcome = !self.headless && self.profile.is_some();
        let launch =
            Launch { token: hub.token.clone(), port: hub.port, approvals: self.approvals.clone(), welcome, input_key };
        let extension = profile.add_extension(&self.extension, &launch)?;
        let undriven = self.no_driver && self.product != Product::Firefox && chromium::loads_by_flag(&self.executable);
        if self.no_driver && !undriven {
            note(DRIVEN);
        }
        let (process, install) = match self.product {
            _ if undriven => chromium::start_undriven(self, &profile, &extension)?,
            Product::Firefox => firefox::start(self, &profile, extension)?,
            Product::Chrome | Product::Edge => chromium::start(self, &profile, extension)?,
        };
        let process = Mutex::new(process);
        let connected = async {
            let driver = install.await?;
            if let (Some(driver), Some(key)) = (&driver, launch.input_key) {
                hub.lender.get_or_init(|| input::Lender { key, bidi: driver.bidi.clone(), version: driver.version });
            }
            hub.launched().await;
            Ok(driver)
        };
        let outcome: Result<_, String> = tokio::select! {
            outcome = connected => outcome,
            () = exit_of(&process) => Err("it exited".into()),
            () = tokio::time::sleep(START_DEADLINE) => Err("the extension did not connect".into()),
        };
        match outcome {
            Ok(driver) => {
                if self.refuses_unasked {
                    note("With no window, every prompt is refused. To allow a site, give --approve site=HOST.");
                }
                Ok(Launched { _driver: driver, process, profile })
            }
            Err(reason) => Err(error!(
                NotConnected,
                "{} did not start with the extension: {reason}. {}Check --browser-path and --extension{}.",
                self.executable.display(),
                profile.last_words(),
                if self.headless { "" } else { ", and add --headless where there is no display" }
            )),
        }
    }
}

/// Installs the extension in a browser that is starting. The error is a clause that says what went wrong.
type Install = futures::future::BoxFuture<'static, Result<Option<firefox::Driver>, String>>;

impl Launched {
    pub fn is_running(&self) -> bool {
        lock(&self.process).is_running()
    }

    /// Resolves when the browser has gone: well if the user closed it, and with an error if it crashed.
    pub async fn closed(&self) -> Result<()> {
        exit_of(&self.process).await;
        if lock(&self.process).ended_well() {
            return Ok(());
        }
        Err(error!(NotConnected, "The launched browser has crashed. {}Start it again.", self.profile.last_words()))
    }
}

async fn exit_of(process: &Mutex<Process>) {
    while lock(process).is_running() {
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}
