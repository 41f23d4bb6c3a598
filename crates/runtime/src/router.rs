//! From a command's name to its handler.

use std::{collections::HashMap, rc::Rc};

use futures::{FutureExt, future::LocalBoxFuture};
use protocol::{
    Command, Result, bail, error,
    wire::{Caller, Outgoing, Request},
};
use serde_json::Value;

use crate::Env;

type Handler = Box<dyn Fn(Rc<Env>, Caller, Value) -> LocalBoxFuture<'static, Result<Value>>>;

#[derive(Default)]
pub struct Router {
    routes: HashMap<&'static str, (&'static [Caller], Handler)>,
}

impl Router {
    pub fn on<C: Command>(&mut self, handle: impl AsyncFn(Rc<Env>, C) -> Result<C::Reply> + Copy + 'static) {
        self.on_from(async move |env, _, command| handle(env, command).await);
    }

    /// For a command whose answer depends on who asks.
    pub fn on_from<C: Command>(
        &mut self,
        handle: impl AsyncFn(Rc<Env>, Caller, C) -> Result<C::Reply> + Copy + 'static,
    ) {
        let handler = move |env, caller, body| {
            async move {
                let command = serde_json::from_value(body).map_err(|fault| malformed(C::NAME, &fault))?;
                Ok(serde_json::to_value(handle(env, caller, command).await?).expect("replies are plain data"))
            }
            .boxed_local()
        };
        let earlier = self.routes.insert(C::NAME, (C::CALLERS, Box::new(handler)));
        assert!(earlier.is_none(), "two commands are named {}", C::NAME);
    }

    /// Carries out a request. Dropping the future stops the work that it waits for.
    pub async fn handle(&self, env: &Rc<Env>, caller: Caller, request: Request) -> Outgoing {
        let _awake = env.ports.host.keep_awake();
        Outgoing::Reply { id: request.id, result: self.run(env, caller, &request.name, request.body).await }
    }

    pub async fn run(&self, env: &Rc<Env>, caller: Caller, name: &str, body: Value) -> Result<Value> {
        let Some((callers, handler)) = self.routes.get(name) else {
            bail!(
                Unsupported,
                "The extension has no command \"{name}\". Update it and the bridge to the same version."
            );
        };
        if !callers.contains(&caller) {
            bail!(PermissionDenied, "This client may not send \"{name}\".");
        }
        handler(env.clone(), caller, if body.is_null() { Value::Object(Default::default()) } else { body }).await
    }
}

fn malformed(name: &str, fault: &serde_json::Error) -> protocol::Error {
    error!(InvalidArgument, "The command \"{name}\" is malformed: {fault}.")
}
