//! From the bytes of a successful response to a reply. The result does not depend on how the bytes are split.

use serde_json::Value;

use crate::{
    Chat, Failure, Finish, Kind, Model, Reply, Turn,
    constraint::{self, LiveAnswer},
    failure,
    frames::{Frame, Frames},
    providers::Wire,
    think,
    wire::{self, Draft},
};

/// Far more than the longest reply, which is sent with a few hundred bytes around each token.
const MAX_BYTES: usize = 64 << 20;

/// Text to show while the reply streams. The finished [`Reply`] supersedes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delta {
    pub text: String,
    pub thinking: bool,
}

pub struct Decoder<'a> {
    model: &'a Model,
    frames: Frames,
    draft: Draft,
    bytes: usize,
    /// What the server said, if it said nothing that belongs to a reply.
    stray: Option<Value>,
    failure: Option<Failure>,
    /// Present if the reply is constrained, and so is JSON.
    answer: Option<LiveAnswer>,
}

impl<'a> Decoder<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            frames: Frames::default(),
            draft: Draft::default(),
            bytes: 0,
            stray: None,
            failure: None,
            answer: None,
        }
    }

    /// For the reply to `chat`, whose tools may decide the form of that reply.
    pub fn for_chat(model: &'a Model, chat: &Chat) -> Self {
        Self { answer: model.constrains(chat).then(LiveAnswer::default), ..Self::new(model) }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Vec<Delta> {
        let room = MAX_BYTES - self.bytes;
        self.bytes += bytes.len().min(room);
        for frame in self.frames.push(&bytes[..bytes.len().min(room)]) {
            self.take(frame);
        }
        if bytes.len() > room && !self.is_over() {
            self.failure =
                Some(Failure::new(Kind::Fatal, "The model's reply passed 64 MB and was dropped. Try another model."));
        }
        let mut deltas = std::mem::take(&mut self.draft.deltas);
        if let Some(answer) = &mut self.answer {
            for delta in deltas.iter_mut().filter(|delta| !delta.thinking) {
                delta.text = answer.push(&delta.text);
            }
            deltas.retain(|delta| !delta.text.is_empty());
        }
        deltas
    }

    /// Whether further bytes would be ignored.
    pub fn is_over(&self) -> bool {
        self.failure.is_some() || self.draft.closed
    }

    fn take(&mut self, frame: Frame) {
        if self.is_over() {
            return;
        }
        match frame {
            Frame::Done => {
                self.draft.closed = true;
                self.draft.finish.get_or_insert_default();
            }
            Frame::Garbled => self.failure = Some(Failure::broken_off(self.model)),
            Frame::Json(Value::Array(values)) => values.into_iter().for_each(|value| self.take(Frame::Json(value))),
            Frame::Json(value) => match wire::error_in(&value) {
                Some(error) if !self.draft.recognised && failure::is_wrong_path(self.model, error) => {
                    self.stray = Some(value)
                }
                Some(error) => self.failure = Some(Failure::in_stream(self.model, error)),
                None => wire::read(self.model.wire(), &value, &mut self.draft),
            },
        }
    }

    pub fn finish(mut self) -> Result<Reply, Failure> {
        for frame in self.frames.finish() {
            self.take(frame);
        }
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let draft = self.draft;
        if !draft.recognised && self.bytes > 0 && !self.frames.were_events() {
            return Err(Failure::not_a_model(self.model, self.stray.as_ref()));
        }
        if let Some((kind, reason)) = &draft.gave_up {
            return Err(Failure::gave_up(self.model, *kind, reason));
        }
        let finish = draft.finish.ok_or_else(|| Failure::broken_off(self.model))?;
        let mut calls: Vec<_> = draft.calls.iter().map(wire::DraftCall::call).collect();
        // Even arguments that parse may be only the start of what was meant.
        if let Some(last) = calls.pop_if(|_| matches!(finish, Finish::CutOff | Finish::Refused)) {
            calls.push(last.faulty("The reply was cut off in the middle of this call"));
        }
        let (inline, text) =
            if draft.thinking.is_empty() { think::split(&draft.text) } else { ("", draft.text.as_str()) };
        let answer = self.answer.and_then(|_| constraint::answer_in(text));
        let turn = Turn {
            text: answer.as_deref().unwrap_or(text).trim().into(),
            calls,
            author: self.model.identity(),
            replay: wire::replay(self.model, &draft),
            bound: self.model.wire() == Wire::Anthropic || self.model.is_routed_to_anthropic(),
        };
        Ok(Reply { turn, thinking: format!("{}{inline}", draft.thinking).trim().into(), finish, tokens: draft.tokens })
    }
}
