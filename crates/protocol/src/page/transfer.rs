//! Moving files into a page and out of it.

use serde::{Deserialize, Serialize};

use super::{Rect, Target};
use crate::page_call;

/// Files travel in parts of this size, because the content module's memory never shrinks.
pub const PART_BYTES: usize = 384 * 1024;

/// Holds one part of a file for [`AttachFiles`]. Part 0 discards whatever was held.
#[derive(Debug, Serialize, Deserialize)]
pub struct HoldPart {
    pub index: u32,
    pub base64: String,
}
page_call!(HoldPart => (), "transfer.hold", Write);

/// Gives files to a file input, or drops them on an element. Replies with what took them.
#[derive(Debug, Serialize, Deserialize)]
pub struct AttachFiles {
    pub target: Target,
    /// For each file in turn: its name, its type, and how many of the held parts it has.
    pub files: Vec<(String, String, u32)>,
}
page_call!(AttachFiles => String, "transfer.attach", Input);

/// Lists the resource that one element shows or, with no target, every picture and video on the page.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListMedia {
    pub target: Option<Target>,
}
page_call!(ListMedia => Vec<Media>, "transfer.media", Read);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Media {
    pub tag: String,
    pub url: String,
    /// Other sizes, as written in `srcset`.
    pub srcset: String,
    /// The base against which `srcset` resolves.
    pub base: String,
    /// The name that a link's `download` attribute gives it.
    pub name: String,
    /// Its box in the viewport.
    pub rect: Rect,
    /// The share of its box that is in the viewport, doubled if it is in the open dialog.
    pub prominence: f64,
    /// It plays through Encrypted Media Extensions.
    pub protected: bool,
}

/// The URLs of the streaming playlists that the page has loaded.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListPlaylists {}
page_call!(ListPlaylists => Vec<String>, "transfer.playlists", Read);

/// One part of what a `blob:` or `data:` URL holds. Replies with its type, its whole size, and the part in base64.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReadBlob {
    pub url: String,
    pub index: u32,
}
page_call!(ReadBlob => (String, u32, String), "transfer.blob", Read);
