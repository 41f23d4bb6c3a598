//! The connection test. It sends what a run sends, because a server may allow a list and refuse a chat, or take a
//! first turn and refuse that turn when it comes back.

use std::{cell::RefCell, rc::Rc};

use llm::{Call, Chat, Failure, Kind, Message, Turn, text_calls};
use protocol::{
    Result,
    calls::ToolSchema,
    models::{ModelConfig, TestModel},
};
use runtime::Env;
use serde_json::json;

use super::{Connection, client, connect, learn_once_loaded};

const TASK: &str = "This is a connection test. Call the tool get_word, and then reply with the word that it gives.";
/// Room to reason before the call. A local model may write only a few tokens a second.
const HOSTED_TOKENS: u32 = 2048;
const LOCAL_TOKENS: u32 = 128;
const ANSWER_TOKENS: u32 = 32;

pub async fn test(env: Rc<Env>, TestModel { config, key }: TestModel) -> Result<ModelConfig> {
    let model = connect(&env, &config, key.as_deref()).await?;
    let first_limit = if model.is_local() { LOCAL_TOKENS } else { HOSTED_TOKENS };
    let connection = Rc::new(RefCell::new(model));

    let mut messages = vec![Message::user(TASK)];
    let turn = ask(&env, &connection, &messages, first_limit).await?;
    // The server's handling of a result is tested even if the model made no call.
    let stand_in = || Turn { calls: vec![Call::new("get_word", json!({}))], ..Turn::default() };
    let turn = if turn.calls.is_empty() { stand_in() } else { turn };
    let results = vec![Message::Result { text: "OK".into(), images: Vec::new(), failed: false }; turn.calls.len()];
    messages.push(Message::Assistant(turn));
    messages.extend(results);
    ask(&env, &connection, &messages, ANSWER_TOKENS).await?;

    learn_once_loaded(&env, &connection).await;
    let detected = connection.borrow().config.clone();
    // The values of saved headers stay in the worker.
    Ok(ModelConfig { headers: config.headers, ..detected })
}

async fn ask(env: &Env, connection: &Connection, messages: &[Message], max_output: u32) -> Result<Turn, Failure> {
    let parameters = json!({"type": "object", "properties": {"reason": {"type": "string"}}});
    let tools = [ToolSchema { name: "get_word".into(), description: "Gives a word.".into(), parameters }];
    let chat = Chat { messages, tools: &tools, max_output: Some(max_output), ..Chat::default() };
    loop {
        let model = connection.borrow().clone();
        match client::stream(env, &model, &chat, drop).await {
            Ok(mut reply) => {
                text_calls::recover(&mut reply, &tools, &[]);
                return Ok(reply.turn);
            }
            // The server took the request, and faults only what the model wrote.
            Err(failure) if failure.kind == Kind::BrokenCall => return Ok(Turn::default()),
            Err(failure) if connection.borrow_mut().adapt(failure.kind, &chat) => {}
            Err(failure) => return Err(failure),
        }
    }
}
