//! Keeping the images of a conversation within what one request may hold. The oldest go first.

use llm::{ImageLimit, Message, Model};

use crate::{Chat, chat::records::Logged};

const LEFT_OUT: &str = "\n[An image was left out, because a request can hold only so many.]";

impl Chat {
    pub(super) fn limit_images(&self, model: &Model) {
        let limit = model.image_limit();
        if !model.vision() || fits(&self.history(), limit) {
            return;
        }
        let mut history = self.history().clone();
        let unseen = drop_oldest(&mut history, limit);
        self.rewrite_history(history);
        if unseen > 0 {
            let name = model.name();
            self.inform(format!("{name} takes only so many images at once, so it was not shown {unseen} of them."));
        }
    }
}

/// One image always fits: if it is too large, the provider's own words say more than leaving it out would.
fn fits(history: &[Logged], limit: ImageLimit) -> bool {
    let images = history.iter().flat_map(|logged| logged.message.images());
    let sizes: Vec<_> = images.map(|image| image.base64.len()).collect();
    sizes.len() <= 1 || (sizes.len() <= limit.count && sizes.iter().sum::<usize>() <= limit.bytes)
}

/// Returns how many of the dropped images the model had not yet seen.
fn drop_oldest(history: &mut [Logged], limit: ImageLimit) -> usize {
    let (mut count, mut bytes) = (0, 0);
    let mut seen = false;
    let mut unseen = 0;
    for logged in history.iter_mut().rev() {
        let (Message::User { text, images } | Message::Result { text, images, .. }) = &mut logged.message else {
            seen = true;
            continue;
        };
        // Each change of the history costs the provider's cache, so room is made for several more.
        let share = if seen { 2 } else { 1 };
        let fitting = images.iter().rev().take_while(|image| {
            count += 1;
            bytes += image.base64.len();
            count == 1 || (count <= limit.count / share && bytes <= limit.bytes / share)
        });
        let dropped = images.len() - fitting.count();
        if dropped > 0 {
            images.drain(..dropped);
            text.push_str(LEFT_OUT);
            unseen += if seen { 0 } else { dropped };
        }
    }
    unseen
}

#[cfg(test)]
mod tests {
    use protocol::calls::Image;

    use super::*;

    /// What is kept of `turns`, in which each word is an image, and how many unseen images are lost.
    fn kept(turns: &[&str], count: usize, bytes: usize) -> (String, usize) {
        let mut history = Vec::new();
        for turn in turns {
            let images = turn.split(' ').map(|word| Image { mime: "image/png".into(), base64: word.into() }).collect();
            let messages = [Message::Assistant(llm::Turn::default()), Message::User { text: String::new(), images }];
            history.extend(messages.map(|message| Logged { seq: 0, message }));
        }
        let limit = ImageLimit { count, bytes };
        assert!(!fits(&history, limit));
        let unseen = drop_oldest(&mut history, limit);
        assert!(fits(&history, limit));
        let images = history.iter().flat_map(|logged| logged.message.images());
        (images.map(|image| image.base64.as_str()).collect(), unseen)
    }

    #[test]
    fn the_oldest_go_first_by_count_and_by_bytes() {
        assert_eq!(kept(&["a", "b", "c d", "e"], 4, 99), ("de".into(), 0));
        assert_eq!(kept(&["a", "bbbbbbb", "c", "d"], 99, 8), ("cd".into(), 0));
    }

    #[test]
    fn images_that_the_model_has_not_seen_get_the_whole_limit() {
        assert_eq!(kept(&["a", "b c d e"], 4, 99), ("bcde".into(), 0));
        assert_eq!(kept(&["a b c"], 2, 99), ("bc".into(), 1));
        assert_eq!(kept(&["a", "bbbb"], 9, 2), ("bbbb".into(), 0));
    }
}
