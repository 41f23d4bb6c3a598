//! The bridge, as the panel and the bridge's clients see it. [`relay`] is the wire beneath.

pub mod input;
mod pairing;
pub mod relay;

pub use pairing::{PairingCode, Ports, Token};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{SessionId, TabId, calls::Output, command};

/// The topic of the [`Event::Changed`](crate::Event::Changed) that follows each change of [`BridgeStatus`].
pub const TOPIC: &str = "bridge";

/// Holds no token.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BridgeStatus {
    pub state: LinkState,
    /// What `--paired NAME` calls this browser. Empty until paired.
    pub name: String,
    /// `tabwright --launch` started this browser, so its pairing cannot be changed.
    pub launched: bool,
    pub clients: Vec<ConnectedClient>,
    /// The user's tabs that clients may write to.
    pub shared_tabs: Vec<TabId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum LinkState {
    #[default]
    Unpaired,
    /// Paired, and no bridge is running. That is normal: a client starts one when it needs it.
    Waiting,
    /// A bridge is running with another token or protocol version. Pair again, or update both halves.
    Refused,
    Connected {
        port: u16,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConnectedClient {
    pub session: SessionId,
    /// As the client gave it, such as `claude-code`.
    pub name: String,
    /// The tabs that it opened.
    pub tabs: Vec<TabId>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GetBridge {}
command!(GetBridge => BridgeStatus, "bridge.status", Panel);

/// `code` is what `tabwright pair` prints. An empty `name` becomes `chrome` or `firefox`.
#[derive(Serialize, Deserialize)]
pub struct Pair {
    pub code: String,
    #[serde(default)]
    pub name: String,
}
command!(Pair => BridgeStatus, "bridge.pair", Panel);

/// Forgets the token, disconnects, and stops sharing every tab.
#[derive(Debug, Serialize, Deserialize)]
pub struct Unpair {}
command!(Unpair => BridgeStatus, "bridge.unpair", Panel);

/// Lets the bridge's clients write to one of the user's tabs, until it closes or the user takes that back.
#[derive(Debug, Serialize, Deserialize)]
pub struct ShareTab {
    pub tab: TabId,
    pub shared: bool,
}
command!(ShareTab => BridgeStatus, "bridge.share_tab", Panel);

/// One tool call by a client of the bridge, in that client's session.
#[derive(Debug, Serialize, Deserialize)]
pub struct ClientCall {
    pub tool: String,
    pub args: Value,
}
command!(ClientCall => Output, "bridge.call", Bridge);

/// Who answers prompts, from `--approve`. The default is the user, in the panel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approvals {
    /// Say yes to every prompt.
    pub all: bool,
    /// Allow grants and cards, but no flows, on the sites of these hosts.
    pub hosts: Vec<String>,
    /// Refuse what the fields above do not allow, in place of asking in the panel.
    pub refuse_rest: bool,
}

/// The file that `--launch` adds to its own copy of the extension.
pub const LAUNCH_FILE: &str = "launch.json";

/// What [`LAUNCH_FILE`] holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub token: Token,
    pub port: u16,
    pub approvals: Approvals,
    /// A person will go on using this browser, and may need the welcome page.
    #[serde(default)]
    pub welcome: bool,
    /// Opens [`input::PATH`], in a launched Firefox. No client has it, since that input passes no gate.
    #[serde(default)]
    pub input_key: Option<Token>,
}

/// One of the `tabs` in the data of `browser_get_tabs`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListedTab {
    pub id: TabId,
    pub title: String,
    pub url: String,
    /// The user is looking at it.
    pub active: bool,
    /// This client opened it.
    pub own: bool,
    pub shared: bool,
}
