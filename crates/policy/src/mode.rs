//! What each mode, and the read-only build, may do at all.

use protocol::{Mode, Result, bail};

use crate::Rule;

/// Before anything is changed.
pub fn check_change(mode: Mode, read_only_build: bool) -> Result<()> {
    if read_only_build {
        bail!(ReadonlyRejected, "This is the read-only build. Install the full extension to change things.");
    }
    if only_reads(mode) {
        bail!(ReadonlyRejected, "Ask only reads. The user can switch to Act.");
    }
    Ok(())
}

/// Before a tool runs whose lowest mode is `needed`.
pub fn check_tool(name: &str, needed: Mode, mode: Mode) -> Result<()> {
    match mode {
        _ if mode >= needed || !Rule::Mode.holds() => Ok(()),
        Mode::Ask => {
            bail!(ReadonlyRejected, "{name} is not allowed in Ask, which only reads. The user can switch to Act.")
        }
        _ => bail!(PermissionDenied, "{name} needs Dev mode. The user can switch to it."),
    }
}

pub(crate) fn only_reads(mode: Mode) -> bool {
    mode == Mode::Ask && Rule::Mode.holds()
}
