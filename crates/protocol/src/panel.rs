//! Commands that exist for the panel's own features.

use serde::{Deserialize, Serialize};

use crate::{Ref, SessionId, command};

/// Outlines an element in the conversation's tab for a moment. It fails if the element has gone.
#[derive(Debug, Serialize, Deserialize)]
pub struct PointAt {
    pub conversation: SessionId,
    pub target: Ref,
    /// Also brings it into view, unless a run is working: the page must not move under a click.
    pub scroll: bool,
}
command!(PointAt => (), "panel.point_at", Panel);

/// Outlines the element of a card, and brings it into view. It fails if the element has gone.
#[derive(Debug, Serialize, Deserialize)]
pub struct ShowSpot {
    pub spot: crate::receipt::Spot,
}
command!(ShowSpot => (), "panel.show_spot", Panel);

/// A backup travels in pieces of at most this many characters, because a browser limits the size of a message.
pub const BACKUP_PIECE: usize = 4 << 20;

/// Replies with the next piece of a file that holds every store, and with nothing after the last.
#[derive(Debug, Serialize, Deserialize)]
pub struct ExportBackup {
    /// How many bytes the caller has. At 0, a new backup is made.
    pub offset: usize,
    /// Adds API keys and secrets, unencrypted.
    pub with_keys: bool,
}
command!(ExportBackup => String, "backup.export", Panel);

/// Hands over the next piece of a backup. After the last, the file is checked and then restored, whole or not at all.
/// Replies with the number of records that were stored.
#[derive(Serialize, Deserialize)]
pub struct RestoreBackup {
    /// How many bytes came before.
    pub offset: usize,
    pub piece: String,
    pub is_last: bool,
}
command!(RestoreBackup => u64, "backup.restore", Panel);

/// Whether the model in use is sent pictures.
#[derive(Debug, Serialize, Deserialize)]
pub struct ModelSees {}
command!(ModelSees => bool, "panel.model_sees", Panel);
