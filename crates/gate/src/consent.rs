//! From a verdict to a question, and from the answer to a permission.

use policy::{Judge, Standing, Verdict};
use protocol::{
    Result,
    prompts::{Answer, Question},
    safety::Permission,
};
use runtime::Kind;

use crate::{Cx, permissions};

impl Cx {
    pub(crate) async fn judge<T>(&self, decide: impl FnOnce(&Judge) -> T) -> Result<T> {
        let (standing, book) = (self.env.kept::<Standing>().await?, self.book().await?);
        let unattended = matches!(self.session.kind, Kind::Unattended { .. });
        Ok(decide(&Judge {
            standing: &standing,
            ledger: &book.read(),
            unattended,
            for_client: book.client().is_some(),
        }))
    }

    /// Passes once `decide` allows, asking the user for what it lacks. A flow's question shows `data`.
    pub(crate) async fn require(&self, data: &str, decide: impl Fn(&Judge) -> Verdict) -> Result<()> {
        let book = self.book().await?;
        let mut turn = None;
        loop {
            let wanted = match self.judge(&decide).await? {
                Verdict::Allow => return Ok(()),
                Verdict::Refuse(error) => return Err(error),
                Verdict::Ask(wanted) => wanted,
            };
            if turn.is_none() {
                // Another call may be asking the same, so judge again when it has its answer.
                turn = Some(book.asking.lock().await);
                continue;
            }
            let question = self.question(&wanted, data).await?;
            let answer = self.env.ask(&self.session, question).await;
            for permission in wanted {
                self.record(permission, &answer).await?;
            }
        }
    }

    async fn question(&self, wanted: &[Permission], data: &str) -> Result<Question> {
        let data = super::secrets::scrub_known(&self.env, data).await?;
        let source = |permission: &Permission| match permission {
            Permission::Flow { from, .. } => Some(from.clone()),
            _ => None,
        };
        Ok(match &wanted[0] {
            Permission::Flow { to, .. } => {
                Question::Flow { from: wanted.iter().filter_map(source).collect(), to: to.clone(), data }
            }
            Permission::Search { host } => {
                let from = self.book().await?.read().history().iter().map(|source| source.as_str().into()).collect();
                Question::Flow { from, to: host.clone(), data }
            }
            Permission::Grant { site, act } => Question::Grant { site: site.clone(), act: *act },
            other => return Err(Verdict::refusal(other)),
        })
    }

    pub(crate) async fn record(&self, permission: Permission, answer: &Answer) -> Result<()> {
        if *answer == Answer::Always {
            permissions::add(&self.env, permission.clone()).await?;
        }
        match answer {
            // Only the stored permission is kept, so that revoking it takes effect at once.
            Answer::Always if !matches!(self.session.kind, Kind::Unattended { .. }) => Ok(()),
            Answer::Always | Answer::Once => self.write_ledger(|ledger| ledger.allow(permission)).await?,
            // A bridge client has no next message that would lift a remembered refusal.
            _ if self.book().await?.client().is_some() => Err(Verdict::refusal(&permission)),
            _ => self.write_ledger(|ledger| ledger.deny(permission)).await,
        }
    }
}
