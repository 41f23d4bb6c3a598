//! Writing in editors of rich text and of code, and selecting a passage.
//!
//! An editor is read back at once, while a write that went wrong can still be taken back.

use ax::line::{Line, State};
use gate::{Cx, Output};
use protocol::{
    Code, Error, Result, bail, error,
    page::{
        act::{Caret, EditKind, FieldKind, FieldState},
        edit::{Format, ReadBlocks, SelectPassage, Selection},
    },
    text::{clip, with_lf},
};

use super::{
    Located, Pick,
    action::{Action, STEP_MS},
    described,
    expect::{Expect, Verdict, dense, describe_value, lines},
    fill::{Entry, read},
    locate,
    markup::Markup,
    pick::subject,
    report::Silence,
};
use crate::look::peek;

const MAX_PASSAGE_CHARS: usize = 20_000;
/// How long an editor gets to take in a paste. A tab in the background runs a timer once a second.
const TAKE_IN_MS: u64 = 1_500;
const POLL_MS: u64 = 50;

/// Selects the one place where `passage` stands in a field or any other element, or puts the caret beside it.
pub async fn select_text(cx: &Cx, pick: &Pick, passage: &str, place: Selection) -> Result<Output> {
    let passage = checked_passage(passage)?;
    let element = locate(cx, pick).await?;
    let state = read(cx, &[&element], true).await?.pop().flatten();
    let state = state.ok_or_else(|| error!(StaleRef, "{} is gone. Take a new snapshot.", element.id))?;
    let mut action = Action::begin(cx, &element.frame, None).await?;
    if state.kind != FieldKind::Other {
        action.focus(&element, Caret::Keep).await?;
    }
    action.select(&element, &state.label, &passage, place).await?;
    action.settle(0).await;
    let done = match place {
        Selection::Whole => "Selected",
        Selection::Before => "The caret is before",
        Selection::After => "The caret is after",
    };
    let headline = format!("{done} {:?} in {}.", clip(&passage, 60), state.label);
    Ok(action.report(&headline, Silence::Fine).await?.about(subject(&state.label)))
}

pub(super) fn checked_passage(passage: &str) -> Result<String> {
    if passage.trim().is_empty() {
        bail!(InvalidArgument, "The passage is empty. Give words that occur once in the field.");
    }
    if passage.chars().nth(MAX_PASSAGE_CHARS).is_some() {
        bail!(LimitExceeded, "A passage may have {MAX_PASSAGE_CHARS} characters at most. Set the whole field instead.");
    }
    Ok(with_lf(passage))
}

/// `text` with the one `passage` in it replaced.
pub(super) fn replaced(label: &str, text: &str, passage: &str, value: &str) -> Result<String> {
    only_once(label, passage, text.matches(passage).count())?;
    Ok(text.replacen(passage, value, 1))
}

fn only_once(label: &str, passage: &str, count: usize) -> Result<()> {
    let passage = clip(passage, 60);
    match count {
        0 => bail!(NotFound, "{label} does not hold {passage:?}, so nothing was changed. Give its exact words."),
        1 => Ok(()),
        _ => bail!(InvalidArgument, "{label} holds {passage:?} {count} times. Give more of the words around one."),
    }
}

fn is_block(format: &Format) -> bool {
    matches!(format, Format::Heading | Format::List | Format::Quote)
}

/// What an editor of rich text should hold after a write.
struct Wanted<'a> {
    entry: &'a Entry,
    markup: Option<Markup>,
    /// The words that were selected, to be replaced.
    passage: Option<String>,
}

impl Wanted<'_> {
    fn text(&self) -> &str {
        self.markup.as_ref().map_or(&self.entry.text, |markup| &markup.text)
    }

    /// The markup, if it is one line of a heading, a list or a quote, and all that the editor is to hold.
    fn lone_block(&self) -> Option<&Markup> {
        let Entry { text, before, caret, .. } = self.entry;
        let is_all = self.passage.is_none() && (*caret == Caret::SelectAll || dense(&before.value).is_empty());
        self.markup
            .as_ref()
            .filter(|markup| is_all && !text.trim().contains('\n') && markup.formats.iter().any(is_block))
    }

    fn is_held_as(&self, text: &str, state: &FieldState) -> bool {
        let before = &self.entry.before;
        let expect = match &self.passage {
            Some(passage) => {
                Expect::Replaced { text: text.into(), passage: passage.clone(), before: before.value.clone() }
            }
            None if self.entry.caret == Caret::SelectAll => Expect::Typed(text.into()),
            // Over a selection, the same words may have been given a new format.
            None if state.formats != before.formats => Expect::Within { text: text.into(), before: String::new() },
            None => Expect::Within { text: text.into(), before: before.value.clone() },
        };
        // Editors differ in whether a cell is a line.
        let is_table = self.markup.as_ref().is_some_and(|markup| markup.formats.contains(&Format::Table));
        expect.judge(state) == Verdict::Held
            || (is_table && state.formats.contains(&Format::Table) && dense(&state.value).contains(&dense(text)))
    }

    /// A remark for the result, if the editor holds the text in some form.
    fn judge(&self, state: &FieldState) -> Option<String> {
        let label = &self.entry.before.label;
        if self.markup.is_some() && self.entry.text != self.text() && self.is_held_as(&self.entry.text, state) {
            return Some(format!("{label} takes no formatting, and holds the Markdown as plain text."));
        }
        self.is_held_as(self.text(), state).then(|| self.format_remark(state, self.entry.caret == Caret::SelectAll))
    }

    /// As `judge`, for the blocks `around` an editor that has handed the text on. `own` is what it holds itself.
    fn judge_blocks(&self, around: &FieldState, own: Option<&FieldState>) -> Option<String> {
        let (wanted, held) = (lines(self.text()), lines(&around.value));
        let fits = match self.entry.caret {
            Caret::SelectAll if self.passage.is_none() => {
                own.is_none_or(|own| lines(&own.value).iter().all(|line| wanted.contains(line)))
                    && !wanted.is_empty()
                    && held.windows(wanted.len()).any(|window| window == wanted)
            }
            _ => Expect::Within { text: self.text().into(), before: String::new() }.judge(around) == Verdict::Held,
        };
        fits.then(|| self.format_remark(around, false))
    }

    fn format_remark(&self, state: &FieldState, is_all: bool) -> String {
        let wanted = self.markup.as_ref().map_or(&[][..], |markup| &markup.formats);
        let without = |these: &[Format], those: &[Format]| {
            let names: Vec<_> = these.iter().filter(|it| !those.contains(it)).map(|it| it.name()).collect();
            Some(names.join(", ")).filter(|names| !names.is_empty())
        };
        let label = &self.entry.before.label;
        let dropped = without(wanted, &state.formats).map(|names| format!("{label} kept the words, but no {names}."));
        let added = without(&state.formats, wanted).filter(|_| is_all);
        let added = added.map(|names| format!("{label} gave the text formats of its own: {names}."));
        dropped.into_iter().chain(added).collect::<Vec<_>>().join(" ")
    }
}

impl Action<'_> {
    /// Gives the words that were found: those of the passage, or what they read as if they are Markdown.
    async fn select(&self, element: &Located, label: &str, passage: &str, place: Selection) -> Result<String> {
        let read_as = Markup::of(passage, true).map(|markup| markup.text);
        let mut count = 0;
        for words in std::iter::once(passage.to_owned()).chain(read_as) {
            let call = SelectPassage { target: element.id, passage: words, place };
            count = self.cx.page_within(STEP_MS, &element.frame, &call).await?;
            match count {
                0 => {}
                1 => return Ok(call.passage),
                _ => break,
            }
        }
        only_once(label, passage, count).map(|()| passage.into())
    }

    pub async fn write_rich(&mut self, entry: &Entry) -> Result<Expect> {
        let Entry { element, before, caret, .. } = entry;
        self.focus(element, *caret).await?;
        let passage = match &entry.passage {
            Some(passage) => Some(self.select(element, &before.label, passage, Selection::Whole).await?),
            None => None,
        };
        let takes_markup = !entry.secret && !before.plain;
        let markup = takes_markup.then(|| Markup::of(&entry.text, *caret != Caret::SelectAll)).flatten();
        match &markup {
            Some(Markup { html, .. }) => {
                self.edit(element, EditKind::Paste { text: entry.text.clone(), html: html.clone() }).await?;
            }
            None => self.enter_text(entry).await?,
        }
        self.settle(0).await;
        let wanted = Wanted { entry, markup, passage };
        let mut remark = self.taken_in(&wanted).await?;
        if let Some(markup) = wanted.lone_block()
            && let Some(held) = self.state_of(element).await?
            && lines(&held.value) == lines(&markup.text)
            && !held.formats.iter().any(is_block)
            && remark.as_ref().is_some_and(|remark| !remark.is_empty())
        {
            remark = self.paste_as_block(&wanted, markup).await?;
        }
        if let Some(remark) = remark {
            return Ok(Expect::Checked(remark));
        }
        let Some(held) = self.state_of(element).await? else {
            return Ok(Expect::Checked(format!("{} has left the page, so it could not be read back.", before.label)));
        };
        let lost_break =
            dense(&held.value).contains(&dense(wanted.text())) && wanted.text().trim_matches(' ').contains('\n');
        let restored = self.take_back(entry, held.clone()).await?;
        Err(not_kept(entry, &held, restored, lost_break))
    }

    /// A block editor takes a clipboard of one line as words for the block that it is in, so this one has two.
    async fn paste_as_block(&mut self, wanted: &Wanted<'_>, markup: &Markup) -> Result<Option<String>> {
        let Entry { element, text, .. } = wanted.entry;
        self.focus(element, Caret::SelectAll).await?;
        self.edit(element, EditKind::Paste { text: format!("{text}\n "), html: markup.html.clone() }).await?;
        self.settle(0).await;
        let remark = self.taken_in(wanted).await?;
        // It may leave the focus on a list as a whole, where Enter would make no item.
        let holds_words = |state: &State| matches!(state, State::Value(value) if lines(value) == lines(&markup.text));
        let page = peek(self.cx).await?;
        let fields = page.lines.iter().flat_map(Line::controls).filter(|field| field.states.iter().any(holds_words));
        if let Some(block) = fields.filter_map(|field| field.target).max().filter(|newest| *newest > element.id) {
            self.focus(&described::located(self.cx, block).await?, Caret::End).await?;
        }
        Ok(remark)
    }

    async fn taken_in(&self, wanted: &Wanted<'_>) -> Result<Option<String>> {
        self.cx.env.poll(POLL_MS, TAKE_IN_MS, async || self.look_for(wanted).await).await
    }

    async fn look_for(&self, wanted: &Wanted<'_>) -> Result<Option<String>> {
        let element = &wanted.entry.element;
        let Some(mut states) = self.read_back(&[element]).await? else {
            return Ok(Some("It could not be read back.".into()));
        };
        let own = states.pop().flatten();
        if let Some(remark) = own.as_ref().and_then(|own| wanted.judge(own)) {
            return Ok(Some(remark));
        }
        let around = self.cx.page_within(STEP_MS, &element.frame, &ReadBlocks {}).await?;
        Ok(around.and_then(|around| wanted.judge_blocks(&around, own.as_ref())))
    }

    /// Tells whether the editor has its old text again.
    async fn take_back(&mut self, entry: &Entry, mut held: FieldState) -> Result<bool> {
        let is_old = |state: &FieldState| lines(&state.value) == lines(&entry.before.value);
        let mut undoing = true;
        // Typing may have made two steps of the editor's history.
        for step in [EditKind::Undo, EditKind::Undo, EditKind::Restore] {
            if is_old(&held) || (!undoing && matches!(step, EditKind::Undo)) {
                continue;
            }
            self.edit(&entry.element, step).await?;
            self.settle(0).await;
            let Some(now) = self.state_of(&entry.element).await? else { return Ok(false) };
            undoing = now.value != held.value;
            held = now;
        }
        Ok(is_old(&held))
    }

    /// None if the field has gone, or cannot be read.
    pub async fn state_of(&self, element: &Located) -> Result<Option<FieldState>> {
        Ok(self.read_back(&[element]).await?.and_then(|mut states| states.pop().flatten()))
    }

    pub async fn write_code(&mut self, entry: &Entry) -> Result<Expect> {
        let Entry { element, before, text, .. } = entry;
        self.focus(element, Caret::Keep).await?;
        if entry.caret == Caret::Keep && entry.passage.is_none() {
            return self.write_code_at_caret(entry).await;
        }
        let old = self.edit(element, EditKind::ReadDocument).await?;
        let new = match &entry.passage {
            Some(passage) => replaced(&before.label, &old, passage, text)?,
            None if entry.caret == Caret::End => format!("{old}{text}"),
            None => text.clone(),
        };
        let held = self.set_document(entry, &new).await?;
        if held == new {
            return Ok(Expect::Checked(String::new()));
        }
        if lines(&held) == lines(&new) {
            return Ok(Expect::Checked(format!("{} changed the spacing.", before.label)));
        }
        let restored = held == old || self.set_document(entry, &old).await? == old;
        Err(not_kept(entry, &FieldState { value: held, ..FieldState::default() }, restored, false))
    }

    /// Gives what the editor then holds.
    async fn set_document(&mut self, entry: &Entry, text: &str) -> Result<String> {
        let element = &entry.element;
        self.focus(element, Caret::SelectAll).await?;
        match text {
            "" => self.strike_named(element, "Backspace").await?,
            _ => drop(self.edit(element, EditKind::Insert(text.into())).await?),
        }
        self.settle(0).await;
        self.edit(element, EditKind::ReadDocument).await
    }

    /// Reading the whole document moves the caret, so the lines in view are tried first.
    async fn write_code_at_caret(&mut self, entry: &Entry) -> Result<Expect> {
        let Entry { element, before, text, .. } = entry;
        if text.is_empty() {
            return Ok(Expect::Checked(String::new()));
        }
        self.edit(element, EditKind::Insert(text.clone())).await?;
        self.settle(0).await;
        let expect = Expect::Within { text: text.clone(), before: before.value.clone() };
        if self.state_of(element).await?.is_some_and(|drawn| expect.judge(&drawn) == Verdict::Held) {
            return Ok(Expect::Checked(String::new()));
        }
        let held = FieldState { value: self.edit(element, EditKind::ReadDocument).await?, ..FieldState::default() };
        match expect.judge(&held) {
            Verdict::Held => Ok(Expect::Checked("The caret is now at the end.".into())),
            _ => Err(not_kept(entry, &held, false, false)),
        }
    }
}

fn not_kept(entry: &Entry, held: &FieldState, restored: bool, lost_break: bool) -> Error {
    let (label, held) = (&entry.before.label, describe_value(held, entry.secret));
    let fault = match lost_break {
        true => format!("{label} lost a line break: it made {held} of the text. Type each line, with Enter between."),
        false => format!("{label} did not keep the text: it held {held}."),
    };
    let now = if restored { "It has its old text again." } else { "Look at what it holds now." };
    Error::new(Code::NotApplied, format!("{fault} {now}"))
}
