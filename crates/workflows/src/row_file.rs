//! The file of rows that the user hands in: its bytes, its encoding, and a look at it before it runs.

use base64::{Engine, prelude::BASE64_STANDARD};
use protocol::{
    Result, bail, error,
    text::clip,
    workflows::{Reading, RowsPreview, RunWorkflow, Values, Workflow},
};
use runtime::Env;

use crate::{
    batch::{self, Earlier},
    file, journal, rows, store,
};

const PREVIEW_ROWS: usize = 3;
const SAMPLE_WORDS: usize = 3;
/// What spreadsheets save as "CSV" in the commonest locales.
const LEGACY_ENCODINGS: [&str; 8] =
    ["windows-1252", "macintosh", "windows-1250", "windows-1251", "GBK", "Big5", "Shift_JIS", "EUC-KR"];

pub struct Source<'a> {
    /// Stands in for the columns that the file lacks.
    pub given: &'a Values,
    pub base64: Option<&'a str>,
    pub encoding: Option<&'a str>,
}

impl<'a> Source<'a> {
    pub fn of(command: &'a RunWorkflow) -> Self {
        Self { given: &command.values, base64: command.csv_base64.as_deref(), encoding: command.encoding.as_deref() }
    }
}

/// Without a file there is one row. A file whose encoding is in doubt is refused.
pub async fn read(env: &Env, workflow: &Workflow, source: &Source<'_>) -> Result<Vec<Values>> {
    let (rows, readings) = read_or_guess(env, workflow, source).await?;
    if source.encoding.is_none() && !readings.is_empty() {
        let line = |reading: &Reading| format!("{} (\"{}\")", reading.encoding, reading.sample);
        bail!(
            InvalidArgument,
            "The CSV file is not UTF-8 and does not name its encoding, so no row was run. Give --encoding with the one \
             that reads right: {}. Or save the file as \"CSV UTF-8\".",
            readings.iter().take(4).map(line).collect::<Vec<_>>().join(", ")
        );
    }
    Ok(rows)
}

pub async fn preview(env: &Env, command: &RunWorkflow) -> Result<RowsPreview> {
    let saved = store::find(env, &command.id).await?.saved;
    let (rows, readings) = read_or_guess(env, &saved.workflow, &Source::of(command)).await?;
    let earlier = batch::earlier(env, Some(&saved.id), &journal::fingerprint(&saved.workflow, &rows)).await?;
    Ok(RowsPreview {
        total: rows.len(),
        first: rows.into_iter().take(PREVIEW_ROWS).collect(),
        readings,
        ran_at: if let Some(Earlier::Finished(at)) = earlier { Some(at) } else { None },
        resumes: matches!(earlier, Some(Earlier::Unfinished(_))),
    })
}

/// The rows and, if the file leaves its encoding open, the ways to read it.
async fn read_or_guess(env: &Env, workflow: &Workflow, source: &Source<'_>) -> Result<(Vec<Values>, Vec<Reading>)> {
    let Some(base64) = source.base64 else { return Ok((vec![file::complete(workflow, source.given)?], Vec::new())) };
    if base64.len() > rows::MAX_BYTES.div_ceil(3) * 4 {
        bail!(LimitExceeded, "The file of rows is larger than {} bytes. Split it.", rows::MAX_BYTES);
    }
    let bytes = BASE64_STANDARD.decode(base64).map_err(|_| error!(InvalidArgument, "The file is not valid base64."))?;
    let workflow = &with_defaults(workflow, source.given)?;
    if protocol::tables::is_workbook(&bytes) {
        let sheets = env.ports.documents.get()?.read_workbook(&bytes).await?;
        return Ok((rows::read_sheets(&sheets, workflow)?, Vec::new()));
    }
    let (text, readings) = decode(&bytes, source.encoding)?;
    Ok((rows::read(&text, workflow)?, readings))
}

fn with_defaults(workflow: &Workflow, given: &Values) -> Result<Workflow> {
    let mut workflow = workflow.clone();
    let mut all: Values = workflow.parameters.iter().map(|it| (it.name.clone(), String::new())).collect();
    all.extend(given.clone());
    file::complete(&workflow, &all)?;
    for parameter in &mut workflow.parameters {
        parameter.default = given.get(&parameter.name).cloned().or(parameter.default.take());
    }
    Ok(workflow)
}

fn decode(bytes: &[u8], encoding: Option<&str>) -> Result<(String, Vec<Reading>)> {
    if let Some(unknown) = encoding.filter(|label| !extract::is_encoding(label)) {
        bail!(InvalidArgument, "\"{}\" is no encoding. Give one such as windows-1252.", clip(unknown, 40));
    }
    let no_text = || error!(InvalidArgument, "The file is neither CSV text nor a workbook. Save it as \"CSV UTF-8\".");
    let decoded = extract::decode_as(bytes, encoding).ok_or_else(no_text)?;
    if decoded.malformed {
        bail!(
            InvalidArgument,
            "Part of the CSV file is not {}. Choose its real encoding, or save it again.",
            decoded.encoding
        );
    }
    let guess = extract::decode_as(bytes, None).filter(|guess| guess.guessed);
    let mut readings: Vec<Reading> = Vec::new();
    for encoding in guess.iter().flat_map(|guess| std::iter::once(guess.encoding).chain(LEGACY_ENCODINGS)) {
        if let Some(read) = extract::decode_as(bytes, Some(encoding)).filter(|read| !read.malformed)
            && readings.iter().all(|known| known.encoding != encoding)
        {
            readings.push(Reading { encoding: encoding.into(), sample: sample(&read.text) });
        }
    }
    Ok((decoded.text, readings))
}

/// The first few words that tell one encoding from another.
fn sample(text: &str) -> String {
    let mut words: Vec<&str> = Vec::new();
    for word in text.split([',', ';', '|', '"', ' ', '\t', '\n']).filter(|word| !word.is_ascii()) {
        if words.len() == SAMPLE_WORDS {
            break;
        }
        if !words.contains(&word) {
            words.push(word);
        }
    }
    clip(&words.join(" "), 60).into()
}

#[cfg(test)]
mod tests {
    use protocol::workflows::Parameter;
    use runtime::testing::World;

    use super::*;

    fn rows(bytes: &[u8], encoding: Option<&str>) -> Result<Vec<String>> {
        let parameter = |name: &str| Parameter { name: name.into(), default: Some("recorded".into()) };
        let workflow = Workflow { parameters: vec![parameter("price"), parameter("note")], ..Workflow::default() };
        let (world, base64) = (World::default(), BASE64_STANDARD.encode(bytes));
        let source = Source { given: &[("note".into(), "typed".into())].into(), base64: Some(&base64), encoding };
        let rows = world.run(read(&world.env, &workflow, &source))?;
        Ok(rows.iter().map(|row| format!("{} {}", row["price"], row["note"])).collect())
    }

    #[test]
    fn a_guess_is_never_run() {
        let message = rows(b"price\n\xa312.50\n", None).unwrap_err().message;
        assert!(message.contains("--encoding") && message.contains("windows-1252 (\"£12.50\")"), "{message}");
        assert_eq!(rows(b"price\n\xa312.50\n", Some("windows-1252")).unwrap(), ["£12.50 typed"]);
        assert_eq!(rows(b"price\nJos\x8e\n", Some("macintosh")).unwrap(), ["José typed"]);
        assert_eq!(rows("price\n£12.50\n".as_bytes(), None).unwrap(), ["£12.50 typed"]);
    }

    #[test]
    fn a_wrong_encoding_is_refused_by_name() {
        assert!(rows(b"price\n\xa312.50\n", Some("utf-8")).unwrap_err().message.contains("not UTF-8"));
        assert!(rows(b"price\n1\n", Some("klingon")).unwrap_err().message.contains("klingon"));
    }
}
