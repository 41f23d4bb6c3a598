//! The page as a built-in model is shown it: the passages that bear on the question, since it has no tool to read on.

use gate::Call;
use llm::Model;
use protocol::{Result, TabId};
use serde_json::json;

use super::tokens;
use crate::{Chat, models::built_in};

/// How much of a page or a PDF is searched.
const MAX_CHARS: usize = 1_000_000;
const FAST_TOKENS: usize = 1500;
/// A processor reads only a few tokens a second.
const SLOW_TOKENS: usize = 350;

impl Chat {
    /// The conversation's model, if it is built in.
    pub(crate) async fn built_in_model(&self) -> Option<Model> {
        let model = self.connection().await.ok()?.borrow().clone();
        model.config.is_built_in().then_some(model)
    }

    pub(super) async fn passages(&self, model: &Model, tab: Option<TabId>) -> Result<String> {
        let usual = self.session.result_chars.replace(MAX_CHARS);
        let page = self.read_whole(tab).await;
        self.session.result_chars.set(usual);
        let page = page?;
        // The heading names the evidence, which is the whole text.
        let (heading, text) = page.split_once('\n').unwrap_or((&page, ""));
        let text = evidence::without_markup(text);
        let room = if built_in::is_fast(&self.env, model).await { FAST_TOKENS } else { SLOW_TOKENS };
        let max_chars = text.chars().count() as f64 * room as f64 / tokens(&text).max(1) as f64;
        let best = evidence::passages::best(&text, &self.task(), max_chars as usize);
        Ok(format!("{heading}\n{}", best.join("\n")))
    }

    async fn read_whole(&self, tab: Option<TabId>) -> Result<String> {
        let read = |tool, args| gate::dispatch(&self.env, &self.session, Call { tab, ..Call::new(tool, args) });
        let page = read("read_page", json!({})).await?;
        Ok(match page.data.as_ref().filter(|pdf| pdf["toPage"] != pdf["pageCount"]) {
            Some(pdf) => read("read_pdf", json!({"toPage": pdf["pageCount"]})).await.unwrap_or(page).text,
            None => page.text,
        })
    }
}
