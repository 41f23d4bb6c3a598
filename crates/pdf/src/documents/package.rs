//! A zip file, which is also what Office and OpenDocument files are.

use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use super::{MAX_UNPACKED_BYTES, Unreadable};

const MAX_LISTED: usize = 5_000;

pub struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Unreadable> {
        ZipArchive::new(Cursor::new(bytes)).map(Self).map_err(|_| Unreadable::Damaged)
    }

    pub fn has(&self, part: &str) -> bool {
        self.0.index_for_name(part).is_some()
    }

    pub fn names(&self) -> Vec<String> {
        self.0.file_names().flatten().map(String::from).collect()
    }

    pub fn is_workbook(&mut self) -> bool {
        self.has("xl/workbook.xml")
            || self.has("xl/workbook.bin")
            || self.text("mimetype").is_ok_and(|mime| mime.contains("opendocument.spreadsheet"))
    }

    /// Refuses a document that has a password or is too large. It counts what the parts really unpack to, since the
    /// sizes that they declare may be false. Pictures and films are never read, so they do not count.
    pub fn check(&mut self) -> Result<(), Unreadable> {
        let mut room = MAX_UNPACKED_BYTES;
        for name in self.names().iter().filter(|name| !name.contains("/media/") && !name.starts_with("Pictures/")) {
            let part = self.0.by_name(name).map_err(|_| Unreadable::Damaged)?;
            let size = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(|_| Unreadable::Damaged)?;
            room = room.checked_sub(size).ok_or(Unreadable::TooLarge)?;
        }
        if self.text("META-INF/manifest.xml").is_ok_and(|manifest| manifest.contains("encryption-data")) {
            return Err(Unreadable::Encrypted);
        }
        Ok(())
    }

    pub fn text(&mut self, part: &str) -> Result<String, Unreadable> {
        let part = self.0.by_name(part).map_err(|_| Unreadable::Damaged)?;
        io::read_to_string(part.take(MAX_UNPACKED_BYTES)).map_err(|_| Unreadable::Damaged)
    }

    /// The names and sizes of its files. Nothing is unpacked.
    pub fn listing(&mut self) -> Result<String, Unreadable> {
        let mut lines = Vec::new();
        for index in 0..self.0.len() {
            let file = self.0.by_index_raw(index).map_err(|_| Unreadable::Damaged)?;
            if !file.is_dir() {
                let name = file.name().map_err(|_| Unreadable::Damaged)?.replace(char::is_control, " ");
                lines.push(format!("- {name} ({} bytes)", file.size()));
            }
        }
        let count = lines.len();
        if count > MAX_LISTED {
            lines.truncate(MAX_LISTED);
            lines.push(format!("- and {} more", count - MAX_LISTED));
        }
        Ok(format!("A zip archive. Its files are listed, and were not read. Files: {count}\n{}", lines.join("\n")))
    }
}
