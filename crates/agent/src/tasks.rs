//! Runs and single questions to the model that code starts and waits for.

use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

use async_trait::async_trait;
use llm::Message;
use page::Chooser;
use protocol::{
    Result, TabId, bail,
    chat::{Control, RunTask, TaskResult},
    text::clip,
};
use runtime::{Env, Session};

use crate::{
    Chat,
    chat::Origin,
    models,
    run::retry::{self, Listener},
};

/// Stops a run whose caller has gone away.
struct StopOnDrop(Option<Rc<Chat>>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.take().iter().for_each(Chat::stop);
    }
}

impl Chat {
    /// [`Chat::send`], and then waits for the run to end. Dropping the future stops the run. If the worker dies, the
    /// run waits as interrupted, for [`Chat::rejoin`] or the user.
    pub async fn perform(self: &Rc<Self>, text: &str, typed: bool) -> Result<TaskResult> {
        self.attend(self.send(text, Vec::new(), typed)).await
    }

    /// Carries on the run that an earlier worker left, if it has not ended, and waits for its result.
    pub async fn rejoin(self: &Rc<Self>) -> Result<TaskResult> {
        self.attend(async { if self.is_busy() { self.control(Control::Resume).await } else { Ok(()) } }).await
    }

    async fn attend(self: &Rc<Self>, start: impl Future<Output = Result<()>>) -> Result<TaskResult> {
        let mut guard = StopOnDrop(Some(self.clone()));
        self.driver.attached.set(true);
        let started = start.await;
        self.driver.attached.set(false);
        let result = match started {
            Ok(()) => self.finished().await,
            Err(fault) => Err(fault),
        };
        guard.0 = None;
        result
    }
}

/// `opened` is told of the tab, if one is opened for the task.
pub async fn run_task(env: &Rc<Env>, task: RunTask, opened: impl AsyncFnOnce(TabId)) -> Result<TaskResult> {
    let id = task.conversation;
    if id.is_empty() || id.len() > 64 || !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) {
        bail!(InvalidArgument, "\"{}\" cannot name a conversation. Use letters, digits, - and _.", clip(&id, 64));
    }
    let model = match &task.model {
        Some(config) => Some(models::connect(env, config, Some(task.key.as_deref().unwrap_or_default())).await?),
        None => models::active(env).await.map(|_| None)?,
    };
    let known = Chat::find(env, &id).await?;
    let chat = match &known {
        Some(chat) if chat.head.borrow().run.as_ref().is_some_and(|run| !run.attached || run.task != task.task) => {
            bail!(InvalidArgument, "That conversation is busy with another task. Use a new id.")
        }
        Some(chat) if !chat.is_busy() => return chat.finished().await,
        Some(chat) => chat.clone(),
        None => {
            let tab = crate::direct(env).open_tab(task.url.as_deref()).await?;
            opened(tab.id).await;
            let chat = Chat::create(env, id, Origin::Person, task.mode, &tab);
            chat.seat(tab.id).await?;
            chat
        }
    };
    chat.driver.model.replace(model.map(|model| Rc::new(RefCell::new(model))));
    chat.driver.tier.set(task.tier);
    chat.driver.start_url.replace(task.url);
    if known.is_some() { chat.rejoin().await } else { chat.perform(&task.task, true).await }
}

/// One reply, with no tools and no history. Within a run it comes from the run's model and counts towards its usage.
pub async fn complete(env: &Rc<Env>, session: Option<&Session>, system: &str, prompt: &str) -> Result<String> {
    let chat = session.and_then(|session| Chat::loaded(env, &session.id));
    let connection = match &chat {
        Some(chat) => chat.connection().await?,
        None => models::active(env).await?,
    };
    if let Some(chat) = chat.as_ref().filter(|chat| chat.is_busy()) {
        chat.admit_request().await?;
    }
    let _awake = env.ports.host.keep_awake();
    let request = llm::Chat { system, messages: &[Message::user(prompt)], ..llm::Chat::default() };
    let (model, reply) = loop {
        let model = connection.borrow().clone();
        match retry::ask(env, &model, &request, &mut Listener::quiet(chat.as_deref())).await {
            Ok(reply) => break (model, reply),
            Err(failure) if connection.borrow_mut().adapt(failure.kind, &request) => {}
            Err(failure) => return Err(failure.into()),
        }
    };
    chat.iter().for_each(|chat| chat.count(&model, &request, &reply));
    if reply.turn.text.is_empty() {
        bail!(Provider, "{} gave an empty reply. Try again, or pick another model.", model.name());
    }
    Ok(reply.turn.text)
}

/// How many characters of text [`complete`] can safely be given.
pub async fn prompt_chars(env: &Rc<Env>, session: Option<&Session>) -> Result<usize> {
    let connection = match session.and_then(|session| Chat::loaded(env, &session.id)) {
        Some(chat) => chat.connection().await?,
        None => models::active(env).await?,
    };
    Ok(connection.borrow().context() as usize * 2)
}

/// Lets `find` ask a conversation's model.
pub(crate) struct AskModel(pub Rc<Env>, pub Weak<Session>);

#[async_trait(?Send)]
impl Chooser for AskModel {
    async fn choose(&self, prompt: &str) -> Result<String> {
        complete(&self.0, self.1.upgrade().as_deref(), "", prompt).await
    }
}
