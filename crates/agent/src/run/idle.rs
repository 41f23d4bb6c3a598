//! Telling when a run was asked to change something, and changed nothing.

use protocol::{
    Mode,
    chat::{Body, Step, StepStatus},
};

use runtime::Env;

use crate::Chat;

/// Commands that words alone cannot carry out, in the panel's languages.
const VERBS: &str = "add archive book buy cancel change click close delete disable enable enter fill log pay post \
    press publish purchase register remove rename save send set sign submit subscribe tick turn type unsubscribe \
    untick update upload \
    achète achetez ajoute ajoutez annule annulez clique cliquez coche cochez envoie envoyez publie publiez remplis \
    remplissez renomme renommez réserve réservez saisis saisissez supprime supprimez";
const CHINESE_VERBS: [&str; 10] = ["点击", "填写", "提交", "删除", "添加", "发送", "购买", "上传", "发布", "预订"];
/// After one of those verbs, these make a noun of it, or a request for words.
const NOT_A_CHANGE: [&str; 4] = ["of", "me", "moi", "is"];
const COURTESIES: [&str; 9] = ["please", "can", "could", "would", "you", "now", "just", "then", "and"];

impl Chat {
    /// Why a claim of success is doubted, if the task asks for a change and no step can have made one.
    pub(super) fn idleness(&self) -> Option<String> {
        let (task, first, is_job) = self.run(|run| (run.task.clone(), run.first_seq, run.job));
        if self.session.mode.get() == Mode::Ask || is_job || !asks_for_change(&task) {
            return None;
        }
        let entries = self.entries();
        let mut own = entries.iter().filter(|entry| entry.seq >= first);
        let acted = own.any(|entry| matches!(&entry.body, Body::Step(step) if may_have_changed(&self.env, step)));
        (!acted).then(|| "Nothing was changed on any page, so the task may not be done.".into())
    }
}

fn may_have_changed(env: &Env, step: &Step) -> bool {
    // A skill's tool, which the registry lacks, may send anything. So may a fetch with a method.
    let acts = gate::registry::of(env).find(&step.tool).is_none_or(|tool| tool.spec.effect.mutates())
        || step.args["method"].as_str().is_some_and(|method| !method.eq_ignore_ascii_case("GET"));
    acts && matches!(step.status, StepStatus::Ok | StepStatus::Unknown)
}

/// Whether a sentence or clause of `task` opens with a command to change something.
pub(crate) fn asks_for_change(task: &str) -> bool {
    let task = task.to_lowercase();
    let mut sentences = task.split_inclusive(['.', '!', '?', '\n', '。', '？']).map(str::trim);
    sentences.any(|sentence| {
        let is_polite = ["can you ", "could you ", "would you "].iter().any(|opening| sentence.starts_with(opening));
        let mut clauses = sentence.split([',', '，']).flat_map(|clause| clause.split(" and "));
        (is_polite || !sentence.ends_with(['?', '？'])) && clauses.any(is_command)
    })
}

fn is_command(clause: &str) -> bool {
    let words = clause.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut words = words.skip_while(|word| COURTESIES.contains(word));
    let Some(verb) = words.next() else { return false };
    if CHINESE_VERBS.iter().any(|known| verb.trim_start_matches(['请', '帮', '我']).starts_with(known)) {
        return true;
    }
    let Some(object) = words.next() else { return false };
    VERBS.split(' ').any(|known| known == verb) && !NOT_A_CHANGE.contains(&object) && (verb, object) != ("add", "up")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_told_from_questions() {
        for task in [
            "Click Save",
            "Can you please delete the draft?",
            "Open the form and fill it in.",
            "请点击保存",
            "Supprime ce billet",
        ] {
            assert!(asks_for_change(task), "{task}");
        }
        for task in
            ["How do I delete it?", "Add up the totals", "Send me a summary", "List each name, type and size", "Go"]
        {
            assert!(!asks_for_change(task), "{task}");
        }
    }
}
