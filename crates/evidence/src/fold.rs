//! Text with its white space and typography evened out, and a way back to the original.

use std::ops::Range;

use protocol::text::is_unspaced;

/// Two texts that differ only in white space, the shapes of punctuation, and the marks of Markdown or of a page
/// view fold to the same text. Letters, their case and digits are kept.
pub struct Folded {
    pub text: String,
    /// For each byte of `text`, where its character starts in the original.
    origins: Vec<usize>,
}

impl Folded {
    pub fn new(source: &str) -> Self {
        let mut folded = Self { text: String::with_capacity(source.len()), origins: Vec::with_capacity(source.len()) };
        let (mut at, mut gap) = (0, false);
        while let Some(c) = source[at..].chars().next() {
            let markup = markup_length(&source[..at], &source[at..]);
            if markup > 0 {
                at += markup;
                continue;
            }
            if c.is_whitespace() || c == '|' {
                gap = true;
            } else {
                for plain in plain_form(c).chars() {
                    if std::mem::take(&mut gap) && folded.needs_space_before(plain) {
                        folded.push(' ', at);
                    }
                    folded.push(plain, at);
                }
            }
            at += c.len_utf8();
        }
        folded
    }

    /// The part of `source` that became this non-empty range of the folded text.
    pub fn original(&self, source: &str, range: Range<usize>) -> Range<usize> {
        let last = self.origins[range.end - 1];
        self.origins[range.start]..last + source[last..].chars().next().map_or(0, char::len_utf8)
    }

    fn push(&mut self, c: char, origin: usize) {
        self.text.push(c);
        self.origins.resize(self.text.len(), origin);
    }

    /// Space counts only where losing it would join two words, or make another number.
    fn needs_space_before(&self, next: char) -> bool {
        let mut before = self.text.chars().rev();
        match (before.next(), before.next()) {
            (Some('.' | ','), Some(digit)) if digit.is_ascii_digit() => next.is_ascii_digit(),
            (Some('-'), _) => next.is_ascii_digit(),
            (Some(last), _) => is_spaced_letter(last) && is_spaced_letter(next),
            (None, _) => false,
        }
    }
}

/// The text as a page shows it, without the marks of Markdown or of a page view.
pub fn without_markup(source: &str) -> String {
    let (mut plain, mut at) = (String::new(), 0);
    while let Some(c) = source[at..].chars().next() {
        let markup = markup_length(&source[..at], &source[at..]);
        plain.extend((markup == 0).then_some(c));
        at += markup.max(c.len_utf8());
    }
    plain
}

pub fn is_spaced_letter(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}

fn plain_form(c: char) -> std::borrow::Cow<'static, str> {
    let plain = match c {
        '\'' | '"' | '‘' | '’' | '‚' | '′' | '“' | '”' | '„' | '″' | '«' | '»' | '「' | '」' | '『' | '』' | '＂'
        | '＇' => "'",
        '‐' | '‑' | '‒' | '–' | '—' | '―' | '−' => "-",
        '…' => "...",
        '。' => ".",
        '、' => ",",
        'ﬀ' => "ff",
        'ﬁ' => "fi",
        'ﬂ' => "fl",
        'ﬃ' => "ffi",
        'ﬄ' => "ffl",
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => "",
        // The full-width forms of ASCII.
        '！'..='～' => return char::from((u32::from(c) - 0xfee0) as u8).to_string().into(),
        _ => return c.to_string().into(),
    };
    plain.into()
}

/// How many bytes at the start of `rest` are markup.
fn markup_length(before: &str, rest: &str) -> usize {
    let closed_by = |end: u8, limit: usize| {
        rest.bytes().take(limit).take_while(|b| !b.is_ascii_whitespace()).position(|b| b == end)
    };
    let is_ref = |end: &usize| *end > 2 && rest[2..*end].bytes().all(|b| b.is_ascii_digit());
    // Between digits these marks are content: 2*3 is not 23, and 40[1] is not 401.
    let joins_digits =
        || before.ends_with(|c: char| c.is_ascii_digit()) && rest[1..].starts_with(|c: char| c.is_ascii_digit());
    match rest.as_bytes() {
        [b']', b'(', ..] => closed_by(b')', 2048).map_or(1, |end| end + 1),
        [b'[', b'e', ..] => closed_by(b']', 12).filter(is_ref).map_or(1, |end| end + 1),
        [b'[' | b']' | b'*' | b'`' | b'\\', ..] => usize::from(!joins_digits()),
        _ => 0,
    }
}
