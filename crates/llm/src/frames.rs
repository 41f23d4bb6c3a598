//! Cuts a response body into JSON values, whether it is server-sent events, a value on each line, or one document.
//! Servers do not always send the form that was asked for, or label it rightly, so the body's first line decides.

use std::num::NonZeroUsize;

use serde_json::{Value, json};
use sse_core::{SseDecoder, SseEvent};

#[derive(Debug, PartialEq)]
pub enum Frame {
    Json(Value),
    /// `data: [DONE]`.
    Done,
    /// An event that is not JSON. Skipping it could drop part of a call's arguments.
    Garbled,
}

#[derive(Default)]
pub struct Frames {
    /// Present once the body is known not to be plain JSON.
    events: Option<SseDecoder>,
    /// Whether the body is known to be plain JSON.
    plain: bool,
    saw_events: bool,
    /// The line that is not yet complete.
    line: Vec<u8>,
    /// The lines of a document that takes several.
    document: Vec<u8>,
}

impl Frames {
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Frame> {
        let mut frames = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(piece);
            if piece.ends_with(b"\n") {
                frames.extend(self.end_line());
            }
        }
        frames
    }

    /// What is left when the body ends. A remainder that is not JSON was cut off, and is dropped.
    pub fn finish(&mut self) -> Vec<Frame> {
        let mut frames = self.push(b"\n\n");
        frames.extend(serde_json::from_slice(&self.document).ok().map(Frame::Json));
        frames.retain(|frame| *frame != Frame::Garbled);
        frames
    }

    pub fn were_events(&self) -> bool {
        self.saw_events
    }

    fn end_line(&mut self) -> Vec<Frame> {
        let line = std::mem::take(&mut self.line);
        if self.events.is_none() && !self.plain {
            match line.trim_ascii_start().first() {
                None => return Vec::new(),
                Some(b'{' | b'[') => self.plain = true,
                // The size of the whole body is limited.
                Some(_) => self.events = Some(SseDecoder::with_limit(NonZeroUsize::MAX)),
            }
        }
        let Some(events) = &mut self.events else {
            let whole = serde_json::from_slice(&line).ok().filter(|_| self.document.is_empty());
            if whole.is_none() && !line.trim_ascii().is_empty() {
                self.document.extend(line);
            }
            return Vec::from_iter(whole.map(Frame::Json));
        };
        // Older builds of llama.cpp report a failure in a field that the standard does not have.
        if let Some(error) = line.strip_prefix(b"error:") {
            let error = serde_json::from_slice::<Value>(error);
            return vec![error.map_or(Frame::Garbled, |error| Frame::Json(json!({"error": error})))];
        }
        self.saw_events |= ["data:", "event:", ":"].iter().any(|field| line.starts_with(field.as_bytes()));
        let (mut frames, mut rest) = (Vec::new(), line.as_slice());
        while let Some(event) = events.next(&mut rest) {
            if let Ok(SseEvent::Message(message)) = event {
                frames.extend(values_in(&message.data));
            }
        }
        frames
    }
}

/// Some servers leave out the blank line after an event, so its data may hold several values.
fn values_in(data: &str) -> Vec<Frame> {
    let before_done = data.trim_end().strip_suffix("[DONE]");
    let values = serde_json::Deserializer::from_str(before_done.unwrap_or(data)).into_iter();
    let mut frames = Vec::new();
    for value in values {
        let Ok(value) = value else {
            frames.push(Frame::Garbled);
            return frames;
        };
        frames.push(Frame::Json(value));
    }
    frames.extend(before_done.map(|_| Frame::Done));
    frames
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_gives_the_same_values() {
        for body in [
            "\u{feff}: hello\r\n\r\nevent: a\r\ndata: {\"a\":\r\ndata: 1}\r\n\r\ndata: [2]",
            "data: {\"a\":1}\ndata: [2]\n",
            "\n{\"a\":1}\n\n[\n2\n]",
        ] {
            let mut frames = Frames::default();
            let mut found = frames.push(body.as_bytes());
            found.extend(frames.finish());
            assert_eq!(found, [Frame::Json(json!({"a": 1})), Frame::Json(json!([2]))], "{body}");
        }
    }
}
