//! Single tool calls that the user makes from the panel.

use std::rc::Rc;

use gate::Call;
use protocol::{
    Result,
    calls::{CallTool, EndSession, Output},
};
use runtime::{Env, Kind, Router, Session};

use crate::state;

pub fn install(router: &mut Router) {
    router.on(call);
    router.on(async |env, EndSession { session }| {
        let ended = state::worker(&env).single_callers.borrow_mut().remove(&session);
        if let Some(session) = ended {
            env.release(&session).await;
        }
        Ok(())
    });
}

async fn call(env: Rc<Env>, CallTool { session: id, tab, mode, tool, args }: CallTool) -> Result<Output> {
    let fresh = || Session::new(id.clone(), Kind::Chat, mode, Some(tab));
    let session = state::worker(&env).single_callers.borrow_mut().entry(id.clone()).or_insert_with(fresh).clone();
    session.mode.set(mode);
    gate::dispatch(&env, &session, Call::new(tool, args)).await
}
