//! All stored data as one file, and back. It copies records without reading them, so a new store needs no code here.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashSet},
    rc::Rc,
};

use gate::permissions;
use protocol::{
    Error, Event, Result, bail, error,
    panel::{BACKUP_PIECE, ExportBackup, RestoreBackup},
    safety::Permission,
    settings::Settings,
    text::prefix,
};
use runtime::{
    Env, Router,
    ports::Write,
    records::{self, Record},
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::state;

const FORMAT: &str = "tabwright-backup/1";

/// Left out unless the user asks for them.
const KEY_TABLES: &[&str] = &["model_keys", "secrets"];

/// These are derived, or true of this browser alone, or only of this moment: an old batch would submit its rows again.
const LOCAL_TABLES: &[&str] = &[
    "batch-rows",
    "batches",
    "built_in",
    "client",
    "conversation_words",
    "download_origins",
    "field-secrets",
    "pairing",
    "research_live",
    "unfinished",
];

/// The key of the only record in a table such as `settings` or `permissions`.
const WHOLE_TABLE: &str = "main";

#[derive(Serialize, Deserialize)]
struct Backup {
    format: String,
    /// Of the Tabwright that wrote it.
    version: String,
    created: u64,
    /// Of `records`. Nothing here knows their shapes, so this is what keeps a damaged one from replacing a good one.
    sha256: String,
    records: BTreeMap<String, String>,
}

/// The files that are on their way to and from the panel.
#[derive(Default)]
pub(crate) struct Transfers {
    outgoing: RefCell<String>,
    incoming: RefCell<String>,
}

pub fn install(router: &mut Router) {
    router.on(send_piece);
    router.on(receive_piece);
}

async fn send_piece(env: Rc<Env>, ExportBackup { offset, with_keys }: ExportBackup) -> Result<String> {
    let transfers = &state::worker(&env).transfers;
    if offset == 0 {
        transfers.outgoing.replace(export(&env, with_keys).await?);
    }
    let piece = prefix(transfers.outgoing.borrow().get(offset..).ok_or_else(interrupted)?, BACKUP_PIECE).to_owned();
    if piece.is_empty() {
        transfers.outgoing.take();
    }
    Ok(piece)
}

async fn receive_piece(env: Rc<Env>, RestoreBackup { offset, piece, is_last }: RestoreBackup) -> Result<u64> {
    let transfers = &state::worker(&env).transfers;
    let mut file = if offset == 0 { String::new() } else { transfers.incoming.take() };
    if file.len() != offset {
        return Err(interrupted());
    }
    file += &piece;
    if is_last {
        return restore(&env, &file).await;
    }
    transfers.incoming.replace(file);
    Ok(0)
}

fn interrupted() -> Error {
    error!(NotConnected, "The transfer of the backup was interrupted. Nothing was changed. Try again.")
}

/// The table of a key, and the item in it: the parts of one conversation share an item.
fn item(key: &str) -> (&str, &str) {
    let mut parts = key.split('/');
    (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
}

fn digest(records: &BTreeMap<String, String>) -> String {
    let mut hasher = Sha256::new();
    for part in records.iter().flat_map(|(key, value)| [key, value]) {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    format!("{:x}", hasher.finalize())
}

async fn export(env: &Env, with_keys: bool) -> Result<String> {
    let is_wanted = |table| !LOCAL_TABLES.contains(&table) && (with_keys || !KEY_TABLES.contains(&table));
    let stored = env.ports.disk.scan("").await?;
    let records = stored.iter().filter(|(key, _)| is_wanted(item(key).0)).cloned().collect();
    let version = env!("CARGO_PKG_VERSION").into();
    let backup = Backup { format: FORMAT.into(), version, created: env.now(), sha256: digest(&records), records };
    Ok(serde_json::to_string_pretty(&backup).expect("a backup is plain data"))
}

fn read(file: &str) -> Result<BTreeMap<String, String>> {
    let backup: Backup = serde_json::from_str(file).map_err(|fault| {
        error!(
            InvalidArgument,
            "That is not a whole Tabwright backup ({fault}). Nothing was changed. Choose another file."
        )
    })?;
    let numbers = |version: &str| version.split('.').map(|part| part.parse().unwrap_or(0)).collect::<Vec<u32>>();
    if backup.format != FORMAT || numbers(&backup.version) > numbers(env!("CARGO_PKG_VERSION")) {
        bail!(Unsupported, "A newer Tabwright made that backup. Nothing was changed. Update the extension first.");
    }
    if backup.sha256 != digest(&backup.records) {
        bail!(InvalidArgument, "That backup has been damaged or edited. Nothing was changed. Choose another copy.");
    }
    Ok(backup.records)
}

/// An item that is already here stays as it is, unless it is damaged. It can only be newer, and turning a run, a batch or a schedule back
/// would repeat what it has done since.
async fn restore(env: &Env, file: &str) -> Result<u64> {
    let mut records = read(file)?;
    let stored = env.ports.disk.scan("").await?;
    let here: HashSet<_> = stored.iter().map(|(key, _)| item(key)).filter(|item| item.1 != WHOLE_TABLE).collect();
    let mendable = |(key, text): &&(String, String)| {
        records.get(key).is_some_and(|saved| records::is_damaged(text) && !records::is_damaged(saved))
    };
    let damaged: HashSet<_> = stored.iter().filter(mendable).map(|(key, _)| key).collect();
    records
        .retain(|key, _| (!here.contains(&item(key)) || damaged.contains(key)) && !LOCAL_TABLES.contains(&item(key).0));

    let mut writes = Vec::new();
    if let Some(text) = records.remove(&format!("{}/{WHOLE_TABLE}", Settings::TABLE)) {
        let has_key =
            |id: &str| here.contains(&("model_keys", id)) || records.contains_key(&format!("model_keys/{id}"));
        // Settings that cannot be read are a reason to restore, not an obstacle.
        let current = env.settings().await.unwrap_or_default();
        writes.push(Write::put(WHOLE_TABLE, &merged(records::decode(&text)?, &current, has_key)));
    }
    writes.extend(records.into_iter().map(|(key, value)| Write::Put { key, value }));
    let count = writes.len() as u64;
    env.ports.disk.write(writes).await?;
    env.restored();
    env.events.send(Event::changed("settings"));
    // Only the user, here and now, may turn the questions off.
    permissions::revoke(env, Permission::SkipPrompts).await?;
    Ok(count)
}

/// The backup's settings, with the models that are connected here.
fn merged(mut settings: Settings, current: &Settings, has_key: impl Fn(&str) -> bool) -> Settings {
    settings.models.retain(|model| current.models.iter().all(|known| known.id != model.id));
    settings.models.iter_mut().for_each(|model| model.has_key &= has_key(&model.id));
    settings.models.extend(current.models.iter().cloned());
    settings.active_model = current.active_model.clone().or(settings.active_model);
    settings
}

#[cfg(test)]
mod tests {
    use protocol::{Code, models::ModelConfig};
    use runtime::testing::World;

    use super::*;

    fn world_with(records: &[(&str, &str)]) -> World {
        let world = World::default();
        let writes = records.iter().map(|(key, value)| Write::Put { key: key.to_string(), value: value.to_string() });
        world.run(world.env.ports.disk.write(writes.collect())).unwrap();
        world
    }

    fn stored(world: &World) -> Vec<String> {
        let records = world.run(world.env.ports.disk.scan("")).unwrap();
        records.into_iter().map(|(key, value)| format!("{key}={value}")).collect()
    }

    fn backup_of(world: &World, with_keys: bool) -> String {
        world.run(export(&world.env, with_keys)).unwrap()
    }

    #[test]
    fn keys_go_in_only_when_asked_for_and_the_pairing_never() {
        let world = world_with(&[("model_keys/a", "sk-1"), ("secrets/main", "hunter2"), ("pairing/main", "token")]);
        let holds = |with_keys| ["sk-1", "hunter2", "token"].map(|value| backup_of(&world, with_keys).contains(value));
        assert_eq!(holds(false), [false, false, false]);
        assert_eq!(holds(true), [true, true, false]);
    }

    #[test]
    fn missing_items_are_added_and_those_here_are_not_turned_back() {
        let old = [("entries/a/1", "old"), ("entries/a/2", "old"), ("entries/b/1", "old"), ("memory/main", "old")];
        let world = world_with(&[("entries/a/1", "new"), ("memory/main", "new"), ("secrets/main", "kept")]);
        assert_eq!(world.run(restore(&world.env, &backup_of(&world_with(&old), false))), Ok(2));
        assert_eq!(stored(&world), ["entries/a/1=new", "entries/b/1=old", "memory/main=old", "secrets/main=kept"]);
    }

    #[test]
    fn a_damaged_record_is_replaced() {
        let (whole, world) = (r#"{"v":1,"data":{}}"#, world_with(&[("workflows/a", r#"{"v":1,"da"#)]));
        assert_eq!(world.run(restore(&world.env, &backup_of(&world_with(&[("workflows/a", whole)]), false))), Ok(1));
        assert_eq!(stored(&world), [format!("workflows/a={whole}")]);
    }

    #[test]
    fn restored_settings_take_effect_at_once_and_claim_no_key_that_was_left_out() {
        let (source, world) = (world_with(&[("model_keys/far", "sk-1")]), World::default());
        for (world, id, max_steps) in [(&source, "far", 7), (&world, "near", 9)] {
            let models = vec![ModelConfig { id: id.into(), has_key: true, ..Default::default() }];
            let chosen = Settings { models, active_model: Some(id.into()), max_steps, ..Default::default() };
            let change = |settings: &mut Settings| {
                *settings = chosen;
                Ok(())
            };
            world.run(world.env.update_settings(change)).unwrap();
        }
        world.run(restore(&world.env, &backup_of(&source, false))).unwrap();
        let settings = world.run(world.env.settings()).unwrap();
        let models: Vec<_> = settings.models.iter().map(|model| (model.id.as_str(), model.has_key)).collect();
        assert_eq!((settings.max_steps, models), (7, vec![("far", false), ("near", true)]));
        assert_eq!(settings.active_model.as_deref(), Some("near"));
    }

    #[test]
    fn permissions_come_back_but_skipping_the_questions_does_not() {
        let (source, world) = (World::default(), World::default());
        let block = Permission::Block { site: "bank.example".into() };
        for permission in [block.clone(), Permission::SkipPrompts] {
            source.run(permissions::add(&source.env, permission)).unwrap();
        }
        assert_eq!(world.run(permissions::list(&world.env)), Ok(Vec::new()));
        world.run(restore(&world.env, &backup_of(&source, false))).unwrap();
        assert_eq!(world.run(permissions::list(&world.env)), Ok(vec![block]));
    }

    #[test]
    fn a_cut_edited_or_newer_file_changes_nothing() {
        let file = backup_of(&world_with(&[("memory/main", "theirs")]), false);
        let world = world_with(&[("memory/main", "mine")]);
        let newer = file.replace(env!("CARGO_PKG_VERSION"), "999.0.0");
        for bad in ["", "[]", &file[..file.len() / 2], &file.replace("theirs", "edited"), &newer] {
            assert!(world.run(restore(&world.env, bad)).unwrap_err().message.contains("Nothing was changed"), "{bad}");
        }
        assert_eq!(stored(&world), ["memory/main=mine"]);
    }

    #[test]
    fn a_large_backup_travels_in_pieces_and_a_lost_piece_is_noticed() {
        let source = world_with(&[("entries/a/1", &"é".repeat(BACKUP_PIECE + 9))]);
        let piece = |offset| source.run(send_piece(source.env.clone(), ExportBackup { offset, with_keys: false }));
        let first = piece(0).unwrap();
        let second = piece(first.len()).unwrap();
        assert_eq!(piece(first.len() + second.len()), Ok(String::new()));

        let give = |world: &World, offset, piece: &str| {
            let command = RestoreBackup { offset, piece: piece.into(), is_last: offset > 0 };
            world.run(receive_piece(world.env.clone(), command))
        };
        let world = World::default();
        assert_eq!(give(&world, first.len(), &second).unwrap_err().code, Code::NotConnected);
        assert_eq!((give(&world, 0, &first), give(&world, first.len(), &second)), (Ok(0), Ok(1)));
        assert!(stored(&world) == stored(&source));
    }
}
