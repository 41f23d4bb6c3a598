//! What the user has allowed, blocked and stored, and the log of what was done with it.
//!
//! Changes are announced with the topics `permissions`, `secrets` and `activity`.

use serde::{Deserialize, Serialize};

use crate::{SessionId, command};

/// One lasting decision of the user's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Permission {
    /// Runs may read the site with the user's cookies and, with `act`, act on it.
    Grant { site: String, act: bool },
    /// Runs may send to the host `to` after reading `from`: a host, or a source such as `(memory)`.
    Flow { from: String, to: String },
    /// Runs may send search queries to this engine, whatever they have read.
    Search { host: String },
    /// No card is shown before a commitment on the site, unless it moves money.
    Waiver { site: String },
    /// No run may read the site, act on it or send to it.
    Block { site: String },
    /// `/dangerously-skip-permissions` is on.
    SkipPrompts,
    /// The bridge's clients may read and act on the sites of this computer.
    LocalhostForClients,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ListPermissions {}
command!(ListPermissions => Vec<Permission>, "permissions.list", Panel);

/// A site may be given as a host or a URL. Replies with the new list.
#[derive(Debug, Serialize, Deserialize)]
pub struct AddPermission {
    pub permission: Permission,
}
command!(AddPermission => Vec<Permission>, "permissions.add", Panel);

/// Takes effect at the next call of every run. Replies with the new list.
#[derive(Debug, Serialize, Deserialize)]
pub struct RevokePermission {
    pub permission: Permission,
}
command!(RevokePermission => Vec<Permission>, "permissions.revoke", Panel);

/// What a secret is, and so which fields it may go into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SecretKind {
    Password,
    CardNumber,
    CardCode,
    OneTimeCode,
    ApiKey,
}

/// A stored secret without its value, which no command returns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SecretInfo {
    /// The model writes `{{secret:name}}`. Letters, digits, `_`, `-` and `.`.
    pub name: String,
    /// The only origin on which it resolves, such as `https://shop.example`.
    pub origin: String,
    pub kind: SecretKind,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ListSecrets {}
command!(ListSecrets => Vec<SecretInfo>, "secrets.list", Panel);

/// Adds a secret, or replaces the one of that name and origin. The origin may be given as a host or a URL.
#[derive(Serialize, Deserialize)]
pub struct SaveSecret {
    #[serde(flatten)]
    pub info: SecretInfo,
    pub value: String,
    /// Fails in place of replacing one.
    #[serde(default)]
    pub only_new: bool,
}
command!(SaveSecret => Vec<SecretInfo>, "secrets.save", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct DeleteSecret {
    pub name: String,
    /// Without it, that name is deleted for every origin.
    pub origin: Option<String>,
}
command!(DeleteSecret => Vec<SecretInfo>, "secrets.delete", Panel);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActivityKind {
    Read,
    Sent,
    Done,
    Refused,
}

/// One line of the activity log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Activity {
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub site: String,
    pub session: SessionId,
    pub kind: ActivityKind,
    pub tool: String,
    /// The URL read, the data sent, the element used or the reason for a refusal. Holds no secret.
    pub detail: String,
}

/// The log, newest first: all of it, or one site's.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListActivity {
    pub site: Option<String>,
}
command!(ListActivity => Vec<Activity>, "activity.list", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct ClearActivity {
    pub site: Option<String>,
}
command!(ClearActivity => (), "activity.clear", Panel);
