//! The user's lasting decisions.

use std::collections::BTreeSet;

use protocol::{Result, safety::Permission};
use serde::{Deserialize, Serialize};

use crate::{Level, Place, Site};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Standing(BTreeSet<Permission>);

impl Standing {
    pub fn list(&self) -> Vec<Permission> {
        self.0.iter().cloned().collect()
    }

    /// Adds a permission, with its sites and hosts in normal form.
    pub fn add(&mut self, permission: Permission) -> Result<()> {
        let permission = normalised(permission)?;
        if let Permission::Grant { site, act } = &permission {
            self.0.remove(&Permission::Grant { site: site.clone(), act: !act });
        }
        self.0.insert(permission);
        Ok(())
    }

    pub fn revoke(&mut self, permission: Permission) {
        self.0.remove(&normalised(permission.clone()).unwrap_or(permission));
    }

    pub fn has(&self, permission: &Permission) -> bool {
        self.0.contains(permission)
    }

    pub fn blocks(&self, site: &Site) -> bool {
        self.has(&Permission::Block { site: site.to_string() })
    }

    pub(crate) fn grants(&self, site: &Site, level: Level) -> bool {
        let grant = |act| self.has(&Permission::Grant { site: site.to_string(), act });
        grant(true) || (level == Level::Read && grant(false))
    }
}

fn normalised(permission: Permission) -> Result<Permission> {
    let site = |text: String| Site::parse(&text).map(|site| site.to_string());
    let host = |text: String| Place::parse(&text).map(|place| place.host);
    Ok(match permission {
        Permission::Grant { site: text, act } => Permission::Grant { site: site(text)?, act },
        // A source such as `(memory)` is no host.
        Permission::Flow { from, to } => Permission::Flow { from: host(from.clone()).unwrap_or(from), to: host(to)? },
        Permission::Search { host: text } => Permission::Search { host: host(text)? },
        Permission::Waiver { site: text } => Permission::Waiver { site: site(text)? },
        Permission::Block { site: text } => Permission::Block { site: site(text)? },
        Permission::SkipPrompts | Permission::LocalhostForClients => permission,
    })
}
