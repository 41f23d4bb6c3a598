//! The file of a backup, written and read a record at a time.

use protocol::{Error, Result, bail, error, text::prefix};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Deserializer, json};
use sha2::{Digest, Sha256};

const FORMAT: &str = "tabwright-backup/1";
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// A record is held whole, and this keeps a file that is no backup from filling the memory.
const MAX_RECORD_BYTES: usize = 256 << 20;

/// Nothing here knows the shapes of records, so their digest is what keeps a damaged one from replacing a good one.
fn digest(hasher: &mut Sha256, key: &str, text: &str) {
    for part in [key, text] {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
}

pub struct Writer {
    /// Its first `taken` bytes have been handed out.
    text: String,
    taken: usize,
    separator: &'static str,
    /// None once the file has its end.
    hasher: Option<Sha256>,
}

impl Writer {
    pub fn new(created: u64) -> Self {
        let text = format!(
            "{{\n  \"format\": \"{FORMAT}\",\n  \"version\": \"{VERSION}\",\n  \"created\": {created},\n  \"records\": {{"
        );
        Self { text, taken: 0, separator: "", hasher: Some(Sha256::new()) }
    }

    /// Records must come in the order of their keys.
    pub fn add(&mut self, key: &str, text: String) {
        let Some(hasher) = &mut self.hasher else { return };
        digest(hasher, key, &text);
        self.text.drain(..std::mem::take(&mut self.taken));
        self.text += &format!("{}\n    {}: \"", std::mem::replace(&mut self.separator, ","), json!(key));
        let mut rest = &text[..];
        // Escaped whole, a long record would be here three times.
        while !rest.is_empty() {
            let part = prefix(rest, 1 << 20);
            let quoted = json!(part).to_string();
            self.text.reserve_exact(quoted.len() + rest.len() - part.len());
            self.text += &quoted[1..quoted.len() - 1];
            rest = &rest[part.len()..];
        }
        self.text.push('"');
    }

    pub fn end(&mut self) {
        if let Some(hasher) = self.hasher.take() {
            self.text += &format!("\n  }},\n  \"sha256\": \"{:x}\"\n}}\n", hasher.finalize());
        }
    }

    pub fn ready_bytes(&self) -> usize {
        self.text.len() - self.taken
    }

    pub fn take(&mut self, max_chars: usize) -> String {
        let piece = prefix(&self.text[self.taken..], max_chars).to_owned();
        self.taken += piece.len();
        piece
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Before,
    Head,
    Records,
    After,
}

#[derive(Default)]
pub struct Reader {
    /// What has come and is not yet a whole member.
    unread: String,
    place: Place,
    needs_comma: bool,
    hasher: Sha256,
    sha256: Option<String>,
    has_format: bool,
    has_version: bool,
}

enum Halt {
    /// The text ends inside a member.
    Short,
    Refused(Error),
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    error!(InvalidArgument, "That is not a whole Tabwright backup ({cause}). Nothing was changed. Choose another file.")
}

/// Takes `mark` from the start of `text`, if it is what comes next.
fn takes(text: &mut &str, mark: char) -> Result<bool, Halt> {
    *text = Some(text.trim_ascii_start()).filter(|rest| !rest.is_empty()).ok_or(Halt::Short)?;
    Ok(text.strip_prefix(mark).map(|rest| *text = rest).is_some())
}

fn expect(text: &mut &str, mark: char) -> Result<(), Halt> {
    takes(text, mark)?.then_some(()).ok_or_else(|| Halt::Refused(malformed(format!("expected `{mark}`"))))
}

fn value<T: DeserializeOwned>(text: &mut &str) -> Result<T, Halt> {
    let mut values = Deserializer::from_str(text).into_iter();
    match values.next() {
        // A number at the very end may go on.
        Some(Ok(value)) if values.byte_offset() < text.len() => {
            *text = &text[values.byte_offset()..];
            Ok(value)
        }
        Some(Err(fault)) if !fault.is_eof() => Err(Halt::Refused(malformed(fault))),
        _ => Err(Halt::Short),
    }
}

impl Reader {
    /// The records that `piece` completes. They are not to be trusted until [`Reader::finish`] has passed.
    pub fn read(&mut self, piece: &str) -> Result<Vec<(String, String)>> {
        let mut unread = std::mem::take(&mut self.unread);
        unread.reserve_exact(piece.len());
        unread += piece;
        let (mut records, mut rest) = (Vec::new(), &unread[..]);
        loop {
            let mut after = rest;
            match self.member(&mut after) {
                Ok(record) => records.extend(record),
                Err(Halt::Short) => break,
                Err(Halt::Refused(error)) => return Err(error),
            }
            rest = after;
        }
        if rest.len() > MAX_RECORD_BYTES {
            return Err(malformed("a record is over 256 MB"));
        }
        self.unread = if rest.len() == unread.len() { unread } else { rest.into() };
        Ok(records)
    }

    /// Changes nothing unless it reads the member whole.
    fn member(&mut self, text: &mut &str) -> Result<Option<(String, String)>, Halt> {
        let mut record = None;
        (self.place, self.needs_comma) = match self.place {
            Place::Before => {
                *text = text.trim_start_matches('\u{feff}');
                expect(text, '{').map(|()| (Place::Head, false))?
            }
            Place::After => return takes(text, ' ').and(Err(Halt::Refused(malformed("text follows its end")))),
            Place::Head if takes(text, '}')? => (Place::After, false),
            Place::Records if takes(text, '}')? => (Place::Head, true),
            place => {
                if self.needs_comma {
                    expect(text, ',')?;
                }
                let name: String = value(text)?;
                expect(text, ':')?;
                if place == Place::Records {
                    // This copies nothing, so a long record costs no memory until all of it is here.
                    value::<IgnoredAny>(&mut &**text)?;
                    let stored: String = value(text)?;
                    digest(&mut self.hasher, &name, &stored);
                    record = Some((name, stored));
                    (place, true)
                } else if name == "records" {
                    expect(text, '{').map(|()| (Place::Records, false))?
                } else {
                    self.head(&name, text).map(|()| (place, true))?
                }
            }
        };
        Ok(record)
    }

    fn head(&mut self, name: &str, text: &mut &str) -> Result<(), Halt> {
        let numbers = |version: &str| version.split('.').map(|part| part.parse().unwrap_or(0)).collect::<Vec<u32>>();
        let is_newer = match name {
            "format" => value::<String>(text).inspect(|_| self.has_format = true)? != FORMAT,
            "version" => numbers(&value::<String>(text).inspect(|_| self.has_version = true)?) > numbers(VERSION),
            "sha256" => value(text).map(|sha256| self.sha256 = Some(sha256)).map(|()| false)?,
            _ => value::<IgnoredAny>(text).map(|_| false)?,
        };
        let advice = "Nothing was changed. Update the extension first.";
        // Another program's file may have a version too.
        if is_newer && self.has_format {
            return Err(Halt::Refused(error!(Unsupported, "A newer Tabwright made that backup. {advice}")));
        }
        self.has_version &= !is_newer;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        if self.place != Place::After {
            return Err(malformed("it ends early"));
        }
        let sha256 = self.sha256.filter(|_| self.has_format && self.has_version);
        let sha256 = sha256.ok_or_else(|| malformed("it lacks its format, version or digest"))?;
        if sha256 != format!("{:x}", self.hasher.finalize()) {
            bail!(InvalidArgument, "That backup has been damaged or edited. Nothing was changed. Choose another copy.");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_the_same_wherever_it_is_cut() {
        let records =
            [("a/1", "{\"é\": \"\\n\u{1}😀\"}"), ("b/\"", "")].map(|(key, text)| (key.to_owned(), text.to_owned()));
        let mut writer = Writer::new(1_234);
        records.iter().for_each(|(key, text)| writer.add(key, text.clone()));
        writer.end();
        let file = writer.take(usize::MAX);
        assert_eq!(serde_json::from_str::<serde_json::Value>(&file).unwrap()["records"]["a/1"], records[0].1);
        for (cut, _) in file.char_indices() {
            let mut reader = Reader::default();
            assert_eq!([reader.read(&file[..cut]).unwrap(), reader.read(&file[cut..]).unwrap()].concat(), records);
            assert_eq!(reader.finish(), Ok(()), "{cut}");
        }
    }
}
