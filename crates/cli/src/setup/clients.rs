//! Where each coding agent lists its MCP servers, and in what form.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::{home::setting, launch::find::on_path};

/// Codex passes a server few variables, and a browser with a window needs these.
const DISPLAY_VARIABLES: &[&str] = &["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Client {
    Claude,
    Codex,
    Cursor,
    Vscode,
    Gemini,
}

/// Tabwright's place in a client's file.
pub struct Entry {
    pub form: Form,
    /// The key of the table of servers.
    pub table: &'static str,
    pub command: String,
    pub environment: Vec<(&'static str, String)>,
}

pub enum Form {
    /// It may hold comments. With `typed`, an entry names its transport.
    Json { typed: bool },
    /// `passed` are the variables that the client hands on from its own environment.
    Toml { passed: &'static [&'static str] },
}

impl Client {
    pub fn installed() -> Vec<Self> {
        Self::value_variants().iter().copied().filter(|client| client.is_installed()).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Gemini => "Gemini CLI",
        }
    }

    /// The file of the user's own settings, which hold in every project.
    pub fn file(self) -> Option<PathBuf> {
        let folder = |variable| setting(variable).and_then(|path| std::path::absolute(path).ok());
        let home = dirs::home_dir()?;
        Some(match self {
            Self::Claude => folder("CLAUDE_CONFIG_DIR").unwrap_or(home).join(".claude.json"),
            Self::Codex => folder("CODEX_HOME").unwrap_or(home.join(".codex")).join("config.toml"),
            Self::Cursor => home.join(".cursor").join("mcp.json"),
            Self::Vscode => dirs::config_dir()?.join("Code").join("User").join("mcp.json"),
            Self::Gemini => folder("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini").join("settings.json"),
        })
    }

    pub fn entry(self, command: &str, environment: Vec<(&'static str, String)>) -> Entry {
        let (table, form) = match self {
            Self::Claude | Self::Cursor => ("mcpServers", Form::Json { typed: true }),
            Self::Gemini => ("mcpServers", Form::Json { typed: false }),
            Self::Vscode => ("servers", Form::Json { typed: true }),
            Self::Codex => {
                ("mcp_servers", Form::Toml { passed: if cfg!(target_os = "linux") { DISPLAY_VARIABLES } else { &[] } })
            }
        };
        Entry { form, table, command: command.into(), environment }
    }

    fn is_installed(self) -> bool {
        let command = match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
            Self::Vscode => "code",
            Self::Gemini => "gemini",
        };
        let names = [command.into(), format!("{command}.exe"), format!("{command}.cmd")];
        let has_program = names.iter().flat_map(|name| on_path(Path::new(name))).any(|path| path.is_file());
        // Claude Code's file lies in the home folder, which says nothing by being there.
        let has_settings =
            |file: PathBuf| file.exists() || (self != Self::Claude && file.parent().is_some_and(Path::is_dir));
        has_program || self.file().is_some_and(has_settings)
    }
}
