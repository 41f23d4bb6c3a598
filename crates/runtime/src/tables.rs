//! The tables of types that the pure crates define. Any other record names its table where it is declared.

use catalog::{adapters::Adapters, skills::Library};
use policy::{
    Ledger, Standing,
    secrets::{Seen, Vault},
    tabs::Ownership,
};
use protocol::{files::FileData, safety::Activity, settings::Settings};

use crate::{
    Env, Kept,
    records::{Record, Records},
};

impl Record for Settings {
    const TABLE: &'static str = "settings";
    const VERSION: u32 = 1;
}

impl Record for Adapters {
    const TABLE: &'static str = "adapters";
    const VERSION: u32 = 1;
}

impl Record for Standing {
    const TABLE: &'static str = "permissions";
    const VERSION: u32 = 1;
}

impl Record for Ledger {
    const TABLE: &'static str = "ledgers";
    const VERSION: u32 = 1;
}

impl Record for Ownership {
    const TABLE: &'static str = "tab-owners";
    const VERSION: u32 = 1;
}

impl Record for Vault {
    const TABLE: &'static str = "secrets";
    const VERSION: u32 = 1;
}

impl Record for Activity {
    const TABLE: &'static str = "activity";
    const VERSION: u32 = 1;
}

impl Record for Library {
    const TABLE: &'static str = "skills";
    const VERSION: u32 = 1;
}

impl Record for FileData {
    const TABLE: &'static str = "attachments";
    const VERSION: u32 = 1;
}

impl Kept for Settings {}
impl Kept for Adapters {}
impl Kept for Library {}
impl Kept for Standing {}
impl Kept for Vault {}

impl Kept for Ownership {
    const TOPIC: &'static str = "bridge";

    fn store(env: &Env) -> Records<'_> {
        env.memory()
    }
}

impl Record for Seen {
    const TABLE: &'static str = "field-secrets";
    const VERSION: u32 = 1;
}

/// It is never written to disk.
impl Kept for Seen {
    fn store(env: &Env) -> Records<'_> {
        env.memory()
    }
}
