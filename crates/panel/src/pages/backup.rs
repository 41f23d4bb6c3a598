//! Saving all data to a file, and restoring it.

use std::sync::Arc;

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    Code, Error, Result,
    panel::{BACKUP_PIECE, ExportBackup, RestoreBackup},
};
use web_sys::File;

use crate::{
    app::{self, app},
    client, files, format,
    i18n::{t, tf, tn},
    ui::*,
};

pub fn view() -> AnyView {
    let with_keys = RwSignal::new(false);
    let fields = parts![
        hint(t("backup.about")),
        check(t("backup.with_keys"), None, with_keys),
        dynamic(move || with_keys.get().then(|| warning(t("backup.keys_warning")))),
    ];
    let choose = file_button(button(t("common.choose_file"), || ()).icon("upload"), ".json", false, |chosen| {
        let restore = move || {
            let chosen = chosen.clone();
            spawn_local(async move { app::report(restore(&chosen).await) });
        };
        confirm(t("backup.restore_question"), t("backup.restore_warning"), t("backup.restore"), Arc::new(restore));
    });
    stack(parts![
        section(t("backup.back_up"), parts![form(fields, t("backup.save"), move || save(with_keys.get_untracked()))]),
        section(t("backup.restore"), parts![hint(t("backup.restore_about")), choose]),
    ])
}

async fn save(with_keys: bool) -> Result<()> {
    let (file, mut offset) = (files::Parts::default(), 0);
    loop {
        let piece = client::call(ExportBackup { offset, with_keys }).await?;
        if piece.is_empty() {
            return file.save(&format!("tabwright backup {}", format::local_input(format::now())), "json");
        }
        offset += piece.len();
        file.add(piece.as_bytes())?;
    }
}

async fn restore(chosen: &[File]) -> Result<()> {
    let Some(file) = chosen.last() else { return Ok(()) };
    let mut offset = 0;
    loop {
        let bytes = files::read_part(file, offset, BACKUP_PIECE).await?;
        let is_last = bytes.len() < BACKUP_PIECE;
        // A character that the end of the part has cut starts the next.
        let whole = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        if bytes.len() - whole.len() > if is_last { 0 } else { 3 } {
            return Err(Error::new(Code::InvalidArgument, tf("file.not_text", &[("name", &file.name())])));
        }
        let count = client::call(RestoreBackup { offset, piece: whole.into(), is_last }).await?;
        if is_last {
            app().reconnected();
            app::toast(tn("backup.restored", count));
            return Ok(());
        }
        offset += whole.len();
    }
}
