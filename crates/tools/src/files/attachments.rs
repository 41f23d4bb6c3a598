//! Files that the user attaches to a conversation. They are stored until it is deleted.

use std::rc::Rc;

use base64::prelude::*;
use gate::{Cx, Effect, Output, Source, Spec, dispatch};
use protocol::{
    Result, bail, error,
    files::{FileData, MAX_FILE_BYTES},
    text::clip,
};
use runtime::{Env, Session};

use super::{File, names, read};

const ATTACH: Spec = Spec::new("attach", Effect::Read, "Reads a file that the user attached.").ask();

/// Keyed by `SESSION/NAME`.
impl TryFrom<&FileData> for File {
    type Error = protocol::Error;

    fn try_from(data: &FileData) -> Result<Self> {
        let name = names::safe(&data.name, "");
        if data.base64.len() > MAX_FILE_BYTES.div_ceil(3) * 4 {
            bail!(LimitExceeded, "{name} is larger than the limit of {} MB. Use a smaller file.", MAX_FILE_BYTES >> 20);
        }
        let bytes = BASE64_STANDARD.decode(&data.base64);
        let bytes =
            bytes.map_err(|fault| error!(InvalidArgument, "{name} is not valid base64 ({fault}) Send it again."))?;
        let (mime, url) = (names::type_of(&name, &data.mime), format!("attachment:{name}"));
        // The user's own name for the file is what a site should receive.
        let name = super::saving::base_name(&data.name).replace(char::is_control, "_");
        Ok(Self { name, mime, bytes: bytes.into(), url, caveat: None })
    }
}

/// `report (2).csv`, if another file is attached as `report.csv`.
async fn unused_name(env: &Env, session: &Session, name: &str, data: &FileData) -> Result<String> {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let (mut unused, mut number) = (name.to_owned(), 1);
    while let Some(taken) = env.disk().get::<FileData>(&format!("{}/{unused}", session.id)).await? {
        if taken.base64 == data.base64 {
            break;
        }
        number += 1;
        unused = format!("{stem} ({number}){extension}");
    }
    Ok(unused)
}

/// Stores a file, and returns what a model should see of it. A file that cannot be read is stored all the same, since
/// it can still be uploaded.
pub async fn attach(env: &Rc<Env>, session: &Rc<Session>, mut data: FileData) -> Result<Output> {
    let mut file = File::try_from(&data)?;
    let name = unused_name(env, session, &file.name, &data).await?;
    if name != file.name {
        data.name = name;
        file = File::try_from(&data)?;
    }
    dispatch::run_as(env, session, ATTACH, None, async |cx| {
        cx.note_private(Source::ATTACHMENTS).await?;
        env.disk().put(&format!("{}/{}", session.id, file.name), &data).await?;
        let shown = read(cx, &file, None).await.unwrap_or_else(|error| Output::text(error.message));
        let text = format!(
            "Attachment \"{}\" (read_downloaded_file and upload_file take this name)\n{}",
            file.name, shown.text
        );
        Ok(Output { text, subject: file.name.clone(), ..shown })
    })
    .await
}

pub async fn attachment(cx: &Cx, name: &str) -> Result<File> {
    cx.note_private(Source::ATTACHMENTS).await?;
    match cx.env.disk().get::<FileData>(&format!("{}/{name}", cx.session.id)).await? {
        Some(data) => File::try_from(&data),
        None => bail!(
            NotFound,
            "No file called \"{}\" is attached to this conversation. Ask the user for it.",
            clip(name, 80)
        ),
    }
}
