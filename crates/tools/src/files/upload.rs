//! Giving files to a page.

use base64::prelude::*;
use gate::{Cx, Gesture, Output};
use page::act::{self, Pick};
use protocol::{
    Result, bail,
    files::{FileData, MAX_FILE_BYTES},
    page::transfer::{AttachFiles, HoldPart, PART_BYTES},
    prompts::{Answer, Question},
};

use super::{File, size};

const ATTACH_MS: u64 = 30_000;
const MAX_FILES: usize = 20;

/// Uploads files whose bytes came from the bridge.
pub async fn upload(cx: &Cx, to: &Pick, files: Vec<FileData>) -> Result<Output> {
    upload_files(cx, to, &files.iter().map(File::try_from).collect::<Result<Vec<_>>>()?).await
}

/// Lets the user choose files in the panel.
pub async fn pick(cx: &Cx, to: &Pick) -> Result<Vec<File>> {
    let frame = act::locate(cx, to).await?.frame;
    let site = url::Url::parse(&frame.url).ok().and_then(|url| url.host_str().map(Into::into)).unwrap_or(frame.url);
    match cx.env.ask(&cx.session, Question::PickFiles { site }).await {
        Answer::Files { files } if !files.is_empty() => files.iter().map(File::try_from).collect(),
        _ => bail!(PermissionDenied, "The user chose no file, so nothing was uploaded. Ask what to do."),
    }
}

/// The caller has noted any private source that the files came from.
pub async fn upload_files(cx: &Cx, to: &Pick, files: &[File]) -> Result<Output> {
    check(files)?;
    let act::Located { frame, target, .. } = act::locate(cx, to).await?;
    let clearance = cx
        .clear_action(&frame, &target, &Gesture::Upload(files.iter().map(|file| file.name.clone()).collect()))
        .await?;
    for (part, index) in files.iter().flat_map(|file| file.bytes.chunks(PART_BYTES)).zip(0..) {
        cx.page(&frame, &HoldPart { index, base64: BASE64_STANDARD.encode(part) }).await?;
    }
    let describe = |file: &File| (file.name.clone(), file.essence(), file.bytes.len().div_ceil(PART_BYTES) as u32);
    let call = AttachFiles { target, files: files.iter().map(describe).collect() };
    let listed: Vec<_> =
        files.iter().map(|file| format!("{} ({})", file.name, size(file.bytes.len() as u64))).collect();
    let attach = async {
        let input = cx.input_to_page(&clearance, ATTACH_MS, &frame, &call).await?;
        Ok(format!("Gave {} to {input}", listed.join(", ")))
    };
    act::observe(cx, &frame, attach).await
}

fn check(files: &[File]) -> Result<()> {
    if !(1..=MAX_FILES).contains(&files.len()) {
        bail!(InvalidArgument, "Upload from 1 to {MAX_FILES} files at a time, not {}.", files.len());
    }
    for File { name, bytes, caveat, .. } in files {
        if bytes.len() > MAX_FILE_BYTES {
            bail!(
                LimitExceeded,
                "{name} is larger than the limit of {} MB. Ask the user to upload it.",
                MAX_FILE_BYTES >> 20
            );
        }
        if let Some(caveat) = caveat {
            bail!(NotApplied, "{caveat} Nothing was uploaded. Download it again, or ask the user to attach it.");
        }
    }
    Ok(())
}
