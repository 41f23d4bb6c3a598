//! The panel's commands on stored evidence.

use std::rc::Rc;

use evidence::{passages, quote, without_markup};
use gate::captures;
use protocol::{
    Result, TabId, bail, error,
    evidence::{Capture, CheckCitations, DeleteEvidence, GetEvidence, GetPassage, Passage, SearchEvidence, ShowInPage},
    ids::TOP_FRAME,
    page::SelectText,
};
use runtime::{Env, Router};

const CONTEXT_CHARS: usize = 300;
const PAGE_DEADLINE_MS: u64 = 10_000;

pub fn install(router: &mut Router) {
    router.on(async |env, CheckCitations { text }| captures::check(&env, &text).await);
    router.on(async |env, GetEvidence { id }| stored(&env, &id).await);
    router.on(async |env, SearchEvidence { query }| captures::search(&env, &query).await);
    router.on(async |env, which: DeleteEvidence| captures::delete(&env, &which).await);
    router.on(passage);
    router.on(show);
}

async fn stored(env: &Env, id: &str) -> Result<Capture> {
    captures::get(env, id).await?.ok_or_else(|| error!(NotFound, "That evidence is not stored. Read the page again."))
}

async fn passage(env: Rc<Env>, GetPassage { id, quote }: GetPassage) -> Result<Passage> {
    let Capture { about, text } = stored(&env, &id).await?;
    let plain = without_markup(&text);
    let range = quote::find(&plain, &quote).unwrap_or(0..0);
    let (before, after) = passages::around(&plain, range.clone(), CONTEXT_CHARS);
    Ok(Passage { source: about, before: before.into(), matched: plain[range].into(), after: after.into() })
}

async fn show(env: Rc<Env>, ShowInPage { id, quote }: ShowInPage) -> Result<TabId> {
    let Passage { source, matched, .. } = passage(env.clone(), GetPassage { id, quote }).await?;
    let direct = agent::direct(&env);
    let page = |url: &str| url.split('#').next().map(str::to_owned);
    let tab = match env
        .ports
        .tabs
        .list()
        .await?
        .into_iter()
        .find(|tab| !tab.incognito && page(&tab.url) == page(&source.url))
    {
        Some(tab) => tab.id,
        None => direct.open_tab(Some(&source.url)).await?.id,
    };
    direct.activate_tab(tab).await?;
    // The browser finds text only within one block, so a passage that spans several is shown by its longest.
    let blocks = matched.split(['\n', '|']).map(|block| block.trim_matches([' ', '#', '-']));
    if let Some(text) = blocks.max_by_key(|block| block.len()).filter(|block| !block.is_empty()) {
        let frame = env.ports.pages.frame(tab, TOP_FRAME).await?;
        if !direct.call_page(PAGE_DEADLINE_MS, &frame, &SelectText { text: text.into() }).await? {
            bail!(NotFound, "The live page does not show this passage now. The stored text still holds it.");
        }
    }
    Ok(tab)
}
