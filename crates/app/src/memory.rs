//! Memory and the profile. Only the user writes to them, or the model with the user's yes.

use std::rc::Rc;

use gate::{Cx, Declaration, Effect, Output, Source, Spec, Tool, declare};
use protocol::{
    Result, Tier, bail, error,
    memory::{ForgetMemory, GetProfile, ListMemories, Memory, Profile, SaveMemory, SaveProfile},
    page::guard::secret_kind,
    prompts::{Answer, Question},
};
use runtime::{Env, Kept, Router, notes::Family, records::Record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_MEMORIES: usize = 100;
const MAX_FIELDS: usize = 50;
const MAX_CHARS: usize = 500;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Memories {
    pub all: Vec<Memory>,
    /// What the model had read when it proposed any of them. A run that is told them has read that too.
    pub sources: Vec<Source>,
    last_id: u32,
}

impl Kept for Memories {}

impl Record for Memories {
    const TABLE: &'static str = "memory";
    const VERSION: u32 = 1;
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredProfile(pub Profile);

impl Kept for StoredProfile {}

impl Record for StoredProfile {
    const TABLE: &'static str = "profile";
    const VERSION: u32 = 1;
}

pub fn install(router: &mut Router) {
    router.on(async |env, _: ListMemories| Ok(env.kept::<Memories>().await?.all.clone()));
    router.on(async |env, SaveMemory { id, text }| save(&env, id, &text).await);
    router.on(async |env, ForgetMemory { id }| forget(&env, id).await);
    router.on(async |env, _: GetProfile| Ok(env.kept::<StoredProfile>().await?.0.clone()));
    router.on(save_profile);
}

pub async fn save(env: &Env, id: Option<u32>, text: &str) -> Result<Memory> {
    let text = checked(text)?;
    env.change_kept(|memories: &mut Memories| memories.put(id, text, false)).await
}

pub async fn forget(env: &Env, id: u32) -> Result<()> {
    env.change_kept(|memories: &mut Memories| {
        memories.all.remove(memories.index_of(id)?);
        if memories.all.iter().all(|memory| !memory.by_model) {
            memories.sources.clear();
        }
        Ok(())
    })
    .await
}

/// The model's `remember`. No switch lifts its question: a page could otherwise plant orders for every later run.
pub async fn propose(cx: &Cx, text: &str) -> Result<Output> {
    if !cx.env.settings().await?.use_memory {
        bail!(Unsupported, "Memory is turned off. The user can turn it on in Settings.");
    }
    let text = checked(text)?;
    let question = Question::Confirm { title: "Remember this in later conversations?".into(), detail: text.clone() };
    if !matches!(cx.env.ask(&cx.session, question).await, Answer::Once | Answer::Always) {
        bail!(PermissionDenied, "The user declined, so nothing was remembered. Carry on without it.");
    }
    let sources = gate::history(&cx.env, &cx.session).await?;
    let add = |memories: &mut Memories| {
        let fresh: Vec<_> = sources.into_iter().filter(|source| !memories.sources.contains(source)).collect();
        memories.sources.extend(fresh);
        memories.put(None, text, true)
    };
    let memory = cx.env.change_kept(add).await?;
    Ok(Output::text(format!("Remembered as number {}.", memory.id)).about(memory.text))
}

impl Memories {
    fn put(&mut self, id: Option<u32>, text: String, by_model: bool) -> Result<Memory> {
        if let Some(id) = id {
            let index = self.index_of(id)?;
            self.all[index].text = text;
            return Ok(self.all[index].clone());
        }
        if let Some(same) = self.all.iter().find(|memory| memory.text == text) {
            return Ok(same.clone());
        }
        if self.all.len() >= MAX_MEMORIES {
            bail!(LimitExceeded, "There are already {MAX_MEMORIES} memories. Forget one first.");
        }
        self.last_id += 1;
        let memory = Memory { id: self.last_id, text, by_model };
        self.all.push(memory.clone());
        Ok(memory)
    }

    fn index_of(&self, id: u32) -> Result<usize> {
        let index = self.all.iter().position(|memory| memory.id == id);
        index.ok_or_else(|| error!(NotFound, "There is no memory {id}. /memory lists them."))
    }
}

async fn save_profile(env: Rc<Env>, SaveProfile { profile }: SaveProfile) -> Result<()> {
    let mut fields = Vec::new();
    for (label, value) in profile.fields.iter().filter(|(_, value)| !value.trim().is_empty()) {
        if secret_kind("text", "", label).is_some() {
            bail!(InvalidArgument, "The model reads the profile, so keep \"{label}\" under Secrets instead.");
        }
        fields.push((checked(label)?, checked(value)?));
    }
    if fields.len() > MAX_FIELDS {
        bail!(LimitExceeded, "A profile has at most {MAX_FIELDS} fields. Remove some.");
    }
    env.change_kept(|stored: &mut StoredProfile| {
        stored.0 = Profile { fields };
        Ok(())
    })
    .await
}

/// `text` on one line.
fn checked(text: &str) -> Result<String> {
    let text = protocol::text::squeeze(text);
    if !(1..=MAX_CHARS).contains(&text.chars().count()) {
        bail!(InvalidArgument, "A memory, and each label and value of the profile, has 1 to {MAX_CHARS} characters.");
    }
    if ax::secret::mask_cards(&text) != text {
        bail!(InvalidArgument, "That holds a card number, which a model must not see. Keep it under Secrets instead.");
    }
    Ok(text)
}

pub fn tools() -> Vec<Declaration> {
    vec![declare::<Remember>()]
}

#[derive(Deserialize, JsonSchema)]
struct Remember {
    text: String,
}

impl Tool for Remember {
    const SPEC: Spec = Spec::new("remember", Effect::Write, "Keep a fact that the user asked you to remember.")
        .tier(Tier::Mid)
        .family(Family::Memory);

    async fn run(self, cx: &Cx) -> Result<Output> {
        propose(cx, &self.text).await
    }
}
