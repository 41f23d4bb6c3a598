//! A chat put into the shape that every provider insists on: roles alternate, each call has a valid id and exactly
//! one result, and nothing is sent that this model cannot take.

use protocol::calls::{Image, ToolSchema};
use serde_json::Value;

use crate::{Chat, Message, Model, Turn, constraint, text_protocol};

const NOT_RUN: &str = "This call was not run.";
const UNSEEN: &str = "\n[An image was left out, because this model cannot see images.]";

pub struct Transcript<'a> {
    pub system: String,
    pub items: Vec<Item<'a>>,
    pub tools: &'a [ToolSchema],
    pub max_output: Option<u32>,
    /// The JSON Schema that the reply must fit.
    pub constraint: Option<Value>,
}

pub enum Item<'a> {
    User(Content<'a>),
    Step(Step<'a>),
}

#[derive(Default)]
pub struct Content<'a> {
    pub text: String,
    pub images: Vec<&'a Image>,
}

/// A model's turn, with the result of each of its calls.
pub struct Step<'a> {
    pub text: String,
    pub calls: Vec<Answered<'a>>,
    /// Null unless this model wrote the turn.
    pub replay: &'a Value,
}

pub struct Answered<'a> {
    pub id: String,
    /// The provider chose `id`.
    pub own_id: bool,
    pub name: String,
    pub args: &'a Value,
    pub result: Content<'a>,
    pub failed: bool,
}

impl<'a> Transcript<'a> {
    pub fn new(model: &Model, chat: &Chat<'a>) -> Self {
        let mut transcript = Self {
            system: chat.system.into(),
            items: Vec::new(),
            tools: chat.tools,
            max_output: model.max_output(chat),
            constraint: model
                .constrains(chat)
                .then(|| constraint::schema(chat.choices.unwrap_or(chat.tools), chat.refs)),
        };
        let identity = model.identity();
        let mut messages = chat.messages.iter().enumerate().peekable();
        while let Some((position, message)) = messages.next() {
            let Message::Assistant(turn) = message else {
                transcript.push_user(Content::of(message, model));
                continue;
            };
            let mut step = Step::of(turn, position, turn.author == identity);
            for call in &mut step.calls {
                if let Some((_, result)) = messages.next_if(|(_, next)| matches!(next, Message::Result { .. })) {
                    call.result = Content::of(result, model);
                    call.failed = matches!(result, Message::Result { failed: true, .. });
                }
            }
            if !step.text.trim().is_empty() || !step.calls.is_empty() {
                transcript.items.push(Item::Step(step));
            }
        }
        if model.native_tools() && transcript.constraint.is_none() {
            transcript
        } else {
            text_protocol::lower(transcript)
        }
    }

    pub fn push_user(&mut self, content: Content<'a>) {
        match self.items.last_mut() {
            Some(Item::User(last)) => {
                last.text = format!("{}\n\n{}", last.text, content.text);
                last.images.extend(content.images);
            }
            _ => self.items.push(Item::User(content)),
        }
    }
}

impl<'a> Content<'a> {
    fn of(message: &'a Message, model: &Model) -> Self {
        // Several providers refuse empty text.
        let text = Some(message.text()).filter(|text| !text.trim().is_empty()).unwrap_or("(empty)");
        if model.vision() || message.images().is_empty() {
            Self { text: text.into(), images: message.images().iter().collect() }
        } else {
            Self { text: format!("{text}{UNSEEN}"), images: Vec::new() }
        }
    }
}

impl<'a> Step<'a> {
    fn of(turn: &'a Turn, position: usize, own: bool) -> Self {
        let calls = turn.calls.iter().enumerate().map(|(index, call)| {
            let own_id = own && !call.id.is_empty() && turn.calls[..index].iter().all(|earlier| earlier.id != call.id);
            Answered {
                // Nine letters and digits is the one form that all providers take.
                id: if own_id { call.id.clone() } else { format!("c{position:05}{index:03}") },
                own_id,
                name: valid_name(&call.name),
                args: &call.args,
                result: Content { text: NOT_RUN.into(), images: Vec::new() },
                failed: true,
            }
        });
        Self { text: turn.text.clone(), calls: calls.collect(), replay: if own { &turn.replay } else { &Value::Null } }
    }

    /// The images of its results, for providers whose results are text only.
    pub fn images(&self) -> Option<Content<'a>> {
        let images: Vec<_> = self.calls.iter().flat_map(|call| call.result.images.iter().copied()).collect();
        (!images.is_empty()).then(|| Content { text: "The images from those results:".into(), images })
    }

    /// The turn as a list of a provider's blocks: those it sent, in their order, or else one for the text. Calls are
    /// always written afresh, given the block that held them, so that a malformed one is never sent back.
    pub fn blocks(
        &self,
        is_call: impl Fn(&Value) -> bool,
        text: impl Fn(&str) -> Value,
        call: impl Fn(&Answered, &Value) -> Value,
    ) -> Vec<Value> {
        let mut calls = self.calls.iter();
        let mut blocks: Vec<Value> = match self.replay.as_array() {
            Some(sent) => sent
                .iter()
                .filter_map(|block| {
                    if is_call(block) { calls.next().map(|next| call(next, block)) } else { Some(block.clone()) }
                })
                .collect(),
            None if self.text.trim().is_empty() => Vec::new(),
            None => vec![text(&self.text)],
        };
        blocks.extend(calls.map(|next| call(next, &Value::Null)));
        blocks
    }
}

/// A name that a model made up would get the whole history refused.
fn valid_name(name: &str) -> String {
    let name: String =
        name.chars().take(64).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect();
    if name.is_empty() { "unnamed".into() } else { name }
}
