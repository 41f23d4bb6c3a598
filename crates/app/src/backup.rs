//! All stored data as one file, and back. It copies records without reading them, so a new store needs no code here.

use std::{collections::HashSet, rc::Rc, vec};

use futures::lock::Mutex;
use gate::permissions;
use protocol::{
    Error, Event, Result, error,
    panel::{BACKUP_PIECE, ExportBackup, RestoreBackup},
    safety::Permission,
    settings::Settings,
};
use runtime::{
    Env, Router,
    ports::Write,
    records::{self, Record},
};

use crate::{
    backup_file::{Reader, Writer},
    state,
};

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
    "restoring",
    "unfinished",
];

/// The key of the only record in a table such as `settings` or `permissions`.
const WHOLE_TABLE: &str = "main";

/// A restore first stores its records under this prefix, where they have no effect.
const STAGED: &str = "restoring/records/";
/// With this key the staged records have passed every check, and only wait to be moved into place.
const ACCEPTED: &str = "restoring/accepted";

/// The files that are on their way to and from the panel.
#[derive(Default)]
pub(crate) struct Transfers {
    outgoing: Mutex<Option<Export>>,
    incoming: Mutex<Option<Restore>>,
}

struct Export {
    keys: vec::IntoIter<String>,
    file: Writer,
    sent: usize,
}

struct Restore {
    file: Reader,
    received: usize,
    /// The items that were stored when it began, each as a table and a name.
    here: HashSet<(String, String)>,
    staged: u64,
}

pub fn install(env: &Rc<Env>, router: &mut Router) {
    router.on(send_piece);
    router.on(receive_piece);
    let worker = env.clone();
    env.spawn(async move {
        let incoming = state::worker(&worker).transfers.incoming.lock().await;
        if incoming.is_none()
            && let Err(error) = conclude(&worker).await
        {
            worker.ports.host.warn(&error.to_string());
        }
    });
}

async fn send_piece(env: Rc<Env>, ExportBackup { offset, with_keys }: ExportBackup) -> Result<String> {
    let mut outgoing = state::worker(&env).transfers.outgoing.lock().await;
    let mut export = match offset {
        0 => Export::begin(&env, with_keys).await?,
        _ => outgoing.take().filter(|export| export.sent == offset).ok_or_else(interrupted)?,
    };
    while export.file.ready_bytes() < BACKUP_PIECE {
        let Some(key) = export.keys.next() else {
            export.file.end();
            break;
        };
        if let Some(text) = env.ports.disk.get(&key).await? {
            export.file.add(&key, text);
        }
    }
    let piece = export.file.take(BACKUP_PIECE);
    export.sent += piece.len();
    *outgoing = (!piece.is_empty()).then_some(export);
    Ok(piece)
}

async fn receive_piece(env: Rc<Env>, RestoreBackup { offset, piece, is_last }: RestoreBackup) -> Result<u64> {
    let mut incoming = state::worker(&env).transfers.incoming.lock().await;
    let staging = async {
        let mut restore = match (offset, incoming.take()) {
            (0, _) => Restore::begin(&env).await?,
            (_, begun) => begun.filter(|restore| restore.received == offset).ok_or_else(interrupted)?,
        };
        restore.stage(&env, &piece).await?;
        if is_last {
            return restore.accept(&env).await;
        }
        *incoming = Some(restore);
        Ok(0)
    };
    let count = staging.await;
    if incoming.is_none() {
        conclude(&env).await?;
    }
    count
}

fn interrupted() -> Error {
    error!(NotConnected, "The transfer of the backup was interrupted. Nothing was changed. Try again.")
}

/// The table of a key, and the item in it: the parts of one conversation share an item.
fn item(key: &str) -> (&str, &str) {
    let mut parts = key.split('/');
    (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
}

impl Export {
    async fn begin(env: &Env, with_keys: bool) -> Result<Self> {
        let is_wanted = |table: &str| !LOCAL_TABLES.contains(&table) && (with_keys || !KEY_TABLES.contains(&table));
        let mut keys = env.ports.disk.keys("").await?;
        keys.retain(|key| is_wanted(item(key).0));
        // The browser orders keys by UTF-16, and the digest by bytes.
        keys.sort_unstable();
        Ok(Self { keys: keys.into_iter(), file: Writer::new(env.now()), sent: 0 })
    }
}

impl Restore {
    async fn begin(env: &Env) -> Result<Self> {
        conclude(env).await?;
        let keys = env.ports.disk.keys("").await?;
        let items = keys.iter().map(|key| item(key)).filter(|item| item.1 != WHOLE_TABLE);
        let here = items.map(|(table, name)| (table.into(), name.into())).collect();
        Ok(Self { file: Reader::default(), received: 0, here, staged: 0 })
    }

    fn has(&self, (table, name): (&str, &str)) -> bool {
        self.here.contains(&(table.into(), name.into()))
    }

    /// An item that is already here stays as it is, unless it is damaged. It can only be newer, and turning a run, a
    /// batch or a schedule back would repeat what it has done since.
    async fn stage(&mut self, env: &Env, piece: &str) -> Result<()> {
        self.received += piece.len();
        let mut writes = Vec::new();
        for (key, value) in self.file.read(piece)? {
            let mends = async || -> Result<bool> {
                let stored = env.ports.disk.get(&key).await?;
                Ok(stored.is_some_and(|text| records::is_damaged(&text)) && !records::is_damaged(&value))
            };
            if !LOCAL_TABLES.contains(&item(&key).0) && (!self.has(item(&key)) || mends().await?) {
                writes.push(Write::Put { key: format!("{STAGED}{key}"), value });
            }
        }
        self.staged += writes.len() as u64;
        env.ports.disk.write(writes).await
    }

    /// Once this has succeeded, the restore takes place even if the worker dies.
    async fn accept(mut self, env: &Env) -> Result<u64> {
        std::mem::take(&mut self.file).finish()?;
        let mut writes = vec![Write::Put { key: ACCEPTED.into(), value: String::new() }];
        let key = format!("{STAGED}{}/{WHOLE_TABLE}", Settings::TABLE);
        if let Some(text) = env.ports.disk.get(&key).await? {
            let brought = env.ports.disk.keys(&format!("{STAGED}model_keys/")).await?;
            let has_key =
                |id: &str| self.has(("model_keys", id)) || brought.contains(&format!("{STAGED}model_keys/{id}"));
            // Settings that cannot be read are a reason to restore, not an obstacle.
            let current = env.settings().await.unwrap_or_default();
            let settings = merged(records::decode(&text)?, &current, has_key);
            if let Write::Put { value, .. } = Write::put(WHOLE_TABLE, &settings) {
                writes.push(Write::Put { key, value });
            }
        }
        env.ports.disk.write(writes).await.map(|()| self.staged)
    }
}

/// Moves the staged records into place if they were accepted, and else drops them.
async fn conclude(env: &Env) -> Result<()> {
    let disk = &env.ports.disk;
    let mut keys = disk.keys("restoring/").await?;
    if !keys.iter().any(|key| key == ACCEPTED) {
        return if keys.is_empty() {
            Ok(())
        } else {
            disk.write(vec![Write::DeletePrefix { prefix: STAGED.into() }]).await
        };
    }
    // The settings and the permissions go last.
    keys.sort_by_key(|key| key.ends_with(WHOLE_TABLE));
    let (mut writes, mut bytes) = (Vec::new(), 0);
    for staged in keys {
        let Some(key) = staged.strip_prefix(STAGED).map(str::to_owned) else { continue };
        let Some(value) = disk.get(&staged).await? else { continue };
        bytes += value.len();
        writes.extend([Write::Put { key, value }, Write::Delete { key: staged }]);
        if bytes >= BACKUP_PIECE {
            disk.write(std::mem::take(&mut writes)).await?;
            bytes = 0;
        }
    }
    disk.write(writes).await?;
    env.restored();
    env.events.send(Event::changed("settings"));
    // Only the user, here and now, may turn the questions off.
    permissions::revoke(env, Permission::SkipPrompts).await?;
    disk.write(vec![Write::Delete { key: ACCEPTED.into() }]).await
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
        world.run(send_piece(world.env.clone(), ExportBackup { offset: 0, with_keys })).unwrap()
    }

    async fn restore(env: &Rc<Env>, file: &str) -> Result<u64> {
        receive_piece(env.clone(), RestoreBackup { offset: 0, piece: file.into(), is_last: true }).await
    }

    #[test]
    fn a_restore_that_the_worker_did_not_outlive_ends_whole_or_not_at_all() {
        let file = backup_of(&world_with(&[("entries/a/1", "one"), ("entries/b/1", "two")]), false);
        for (is_accepted, expected) in [(false, &[][..]), (true, &["entries/a/1=one", "entries/b/1=two"])] {
            let world = World::default();
            let mut restore = world.run(Restore::begin(&world.env)).unwrap();
            world.run(restore.stage(&world.env, &file)).unwrap();
            if is_accepted {
                world.run(restore.accept(&world.env)).unwrap();
            }
            assert!(stored(&world).iter().all(|record| record.starts_with("restoring/")));
            install(&world.env, &mut Router::default());
            world.run(world.env.ports.clock.sleep(1));
            assert_eq!(stored(&world), expected);
        }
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
