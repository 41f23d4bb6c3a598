//! Questions that wait for the user.

use std::cell::RefCell;

use futures::channel::oneshot;
use protocol::{
    Event, Result,
    bridge::Approvals,
    error,
    prompts::{Answer, Prompt, Question},
};

use crate::{Env, Session};

#[derive(Default)]
pub(crate) struct Prompts {
    open: RefCell<Vec<(Prompt, oneshot::Sender<Answer>)>>,
    /// Who answers in a launched browser.
    approvals: RefCell<Approvals>,
}

/// Withdraws the prompt when its asker has an answer, or is stopped.
struct Withdraw<'a>(&'a Env, String);

impl Drop for Withdraw<'_> {
    fn drop(&mut self) {
        self.0.prompts.open.borrow_mut().retain(|(prompt, _)| prompt.id != self.1);
        self.0.events.send(Event::PromptClosed { id: self.1.clone() });
    }
}

impl Env {
    /// Shows the question in the panel, and waits for as long as the user takes.
    pub async fn ask(&self, session: &Session, question: Question) -> Answer {
        if let Some(answer) = self.preset_answer(&question) {
            return answer;
        }
        let takes_text = matches!(question, Question::Clarify { .. });
        let prompt = Prompt {
            id: self.random_id(),
            session: session.id.clone(),
            asker: session.name().map(str::to_owned).or(session.acting_as.borrow().clone()),
            tab: session.tab.get(),
            question,
        };
        let (sender, answer) = oneshot::channel();
        let _awake = self.ports.host.keep_awake();
        let _withdraw = Withdraw(self, prompt.id.clone());
        self.prompts.open.borrow_mut().push((prompt.clone(), sender));
        self.events.send(Event::PromptOpened { prompt });
        let answer = answer.await.unwrap_or(Answer::Deny);
        session.declined.set(answer == Answer::Deny || (matches!(answer, Answer::Text { .. }) && !takes_text));
        answer
    }

    /// The answer that `--approve` gives in the user's place, if any.
    pub fn preset_answer(&self, question: &Question) -> Option<Answer> {
        policy::approve::answer(&self.prompts.approvals.borrow(), question)
    }

    /// Says who answers prompts in a launched browser, as `--approve` does. It lasts as long as the worker.
    pub fn set_approvals(&self, approvals: Approvals) {
        self.prompts.approvals.replace(approvals);
    }

    pub fn open_prompts(&self) -> Vec<Prompt> {
        self.prompts.open.borrow().iter().map(|(prompt, _)| prompt.clone()).collect()
    }

    pub fn answer_prompt(&self, id: &str, answer: Answer) -> Result<()> {
        let open = &self.prompts.open;
        let index = open.borrow().iter().position(|(prompt, _)| prompt.id == id);
        let index = index.ok_or_else(|| error!(NotFound, "That question is no longer open. Nothing was done."))?;
        let (_, asker) = open.borrow_mut().remove(index);
        asker.send(answer).ok();
        Ok(())
    }
}
