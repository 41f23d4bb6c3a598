//! Skills: Markdown that teaches the model a kind of task, and may declare HTTP tools. The format is WebBrain's.

pub mod call;
mod document;
mod fields;
mod library;
mod manifest;
#[cfg(test)]
mod tests;

use document::Document;
use fields::Fields;
pub use library::{Library, Reserved};
pub use manifest::{Job, SkillTool};
use protocol::{
    Mode, Result, bail,
    skills::SkillInfo,
    text::{clip, prefix, squeeze, with_lf},
};
use serde_json::{Value, json};

/// The largest file that is read at all.
pub const MAX_FILE_BYTES: usize = 500_000;
const MAX_CHARS: usize = 20_000;
const MAX_TOOLS: usize = 8;

/// Names that the format keeps back, whether or not this build has such a tool.
const KEPT_BACK: [&str; 6] =
    ["load_skill", "done_json", "screenshot", "full_page_screenshot", "record_tab", "stop_recording"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skill {
    pub id: String,
    pub name: String,
    pub summary: String,
    pub intents: Vec<String>,
    /// What the model reads once it has loaded the skill.
    pub prose: String,
    pub tools: Vec<SkillTool>,
    /// A sentence for each part of the file that is not used.
    pub skipped: Vec<String>,
    modes: Vec<String>,
    text: String,
}

impl Skill {
    /// A faulty block or tool is skipped and named, and does not reject the skill.
    pub fn parse(text: &str, name: Option<&str>, reserved: Reserved) -> Result<Self> {
        if text.len() > MAX_FILE_BYTES {
            bail!(LimitExceeded, "A skill file may have {MAX_FILE_BYTES} bytes. Shorten it, or split it in two.");
        }
        let text = with_lf(text);
        let mut skill = Self { text: prefix(&text, MAX_CHARS).into(), ..Self::default() };
        if skill.text.len() < text.len() {
            skill.skipped.push(format!("Everything after the first {MAX_CHARS} characters is left out."));
        }
        let document = Document::parse(&skill.text);
        if document.unclosed {
            skill.skipped.push("A manifest has no closing ```, so it and all after it are left out.".into());
        }
        let name = name.map(str::trim).filter(|name| !name.is_empty());
        let Some(name) = name.or(document.name.as_deref()).or(document.title()) else {
            bail!(InvalidArgument, "The skill has no name. Start it with a heading, such as \"# Tide tables\".");
        };
        skill.name = prefix(name, 80).into();
        skill.id = slug(&skill.name);
        skill.read_metadata(&document);
        document.tool_blocks.iter().for_each(|block| skill.read_tools(block, reserved));
        Ok(Self { prose: document.prose, ..skill })
    }

    pub fn fits(&self, mode: Mode) -> bool {
        lists_mode(&self.modes, mode)
    }

    pub fn info(self) -> SkillInfo {
        let Self { id, name, summary, tools, skipped, text, .. } = self;
        let tools = tools.iter().map(SkillTool::info).collect();
        SkillInfo { id, name, summary, tools, skipped, text, bundled: false, enabled: false }
    }

    fn read_metadata(&mut self, document: &Document) {
        let mut blocks = document.skill_blocks.iter().filter_map(|block| self.json("webbrain-skill", block));
        let block = blocks.find(Value::is_object).unwrap_or_default();
        let fields = Fields(block.get("skill").filter(|nested| nested.is_object()).unwrap_or(&block));
        let summary = fields.text(&["summary"]).or(document.description.as_deref());
        let summary = summary.map_or_else(|| document.first_paragraph(), Into::into);
        self.summary = prefix(&squeeze(&summary), 200).into();
        self.modes = fields.words("modes");
        self.modes.retain(|mode| ["ask", "act", "dev"].contains(&mode.as_str()));
        if self.modes.is_empty() {
            self.modes.push("act".into());
        }
        for intent in fields.words("intents") {
            let is_word = intent.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            if is_word && (1..=40).contains(&intent.len()) && !intent.starts_with(['_', '-']) && self.intents.len() < 6
            {
                self.intents.push(intent);
            } else {
                let intent = clip(&intent, 50);
                self.skipped
                    .push(format!("The intent \"{intent}\" is skipped: there may be six, each one short word."));
            }
        }
    }

    fn read_tools(&mut self, block: &str, reserved: Reserved) {
        let Some(block) = self.json("webbrain-tools", block) else { return };
        let Some(tools) = block.get("tools").unwrap_or(&block).as_array() else {
            return self.skipped.push("A webbrain-tools block is skipped: it holds no list of tools.".into());
        };
        for (index, tool) in tools.iter().enumerate() {
            match SkillTool::parse(Fields(tool)).and_then(|tool| self.admit(tool, reserved)) {
                Ok(tool) => self.tools.push(tool),
                Err(reason) => {
                    let name = Fields(tool).text(&["name", "exposeAs", "id"]).map(|name| clip(name, 70));
                    let name = name.map_or_else(|| format!("number {}", index + 1), |name| format!("\"{name}\""));
                    self.skipped.push(format!("The tool {name} is skipped: {reason}."));
                }
            }
        }
    }

    fn admit(&self, tool: SkillTool, reserved: Reserved) -> Result<SkillTool, String> {
        if reserved(&tool.name) || KEPT_BACK.contains(&tool.name.as_str()) {
            Err("a built-in tool has that name".into())
        } else if self.tools.iter().any(|earlier| earlier.name == tool.name) {
            Err("an earlier tool has that name".into())
        } else if self.tools.len() == MAX_TOOLS {
            Err(format!("a skill has at most {MAX_TOOLS} tools"))
        } else {
            Ok(tool)
        }
    }

    fn json(&mut self, tag: &str, block: &str) -> Option<Value> {
        let skip = |fault| self.skipped.push(format!("A {tag} block is skipped: its JSON is faulty ({fault})."));
        serde_json::from_str(block.trim()).map_err(skip).ok()
    }
}

/// Whatever works in Act works in Dev.
fn lists_mode(modes: &[String], mode: Mode) -> bool {
    modes.iter().any(|name| json!(mode) == **name || (mode == Mode::Dev && name == "act"))
}

fn slug(name: &str) -> String {
    let name = name.to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "skill".into() } else { words.join("-") }
}
