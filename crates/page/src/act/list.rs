//! Choosing from the list of an ARIA select, or from a field's suggestions.

use gate::Gesture;
use protocol::{
    Code, Result, bail,
    input::{InputEvent, Modifiers},
    page::act::{Caret, EditKind, FindOption, FoundOption, Options},
    text::clip,
};

use super::{
    Button, Located,
    action::Action,
    expect::{Choice, Expect},
    fill::{DEBOUNCE_MS, Entry},
};

/// How long a list may take to draw the option, counted from when it last scrolled.
const OPTIONS_MS: u64 = 2_000;
const LONG_LIST_MS: u64 = 20_000;
/// How long a list may take to say that it has closed.
const CLOSING_MS: u64 = 500;
const MAX_REDRAWS: u32 = 3;
const POLL_MS: u64 = 30;

impl Action<'_> {
    /// Opens a select if its options are not on show, clicks each that is named, and closes it again.
    pub async fn choose(&mut self, entry: &Entry) -> Result<Expect> {
        let opened = self.open_list(entry).await?;
        let mut choices = Vec::new();
        for wanted in self.wanted_options(entry).await? {
            if !choices.is_empty() {
                self.settle(0).await;
                self.open_list(entry).await?;
            }
            let (option, rivals) = self.find(entry, &wanted).await?;
            let choice = Choice::new(&option.name, rivals, &entry.before);
            // A second click could undo the choice.
            if !(option.ticked || (option.selected && (!opened || choice.is_shown_by(&entry.before)))) {
                self.click_option(entry, &wanted, &option).await?;
            }
            choices.push(choice);
        }
        if opened || entry.before.expanded {
            self.close_list(entry, opened).await?;
        }
        Ok(Expect::Shows(choices))
    }

    /// Types, and takes a suggestion only if it is exactly the text. Otherwise they are left on show.
    pub async fn choose_suggestion(&mut self, entry: &Entry) -> Result<Expect> {
        self.options(entry, &entry.text, true).await?;
        let typed = self.write(entry).await?;
        let deadline = self.cx.env.now() + 2 * DEBOUNCE_MS;
        while !entry.text.is_empty() {
            let last_try = self.cx.env.now() >= deadline;
            if last_try {
                self.settle(0).await;
            }
            let Options { found, names, .. } = self.options(entry, &entry.text, false).await?;
            match found {
                Some(option) if option.exact => {
                    if !option.ticked {
                        self.click_option(entry, &entry.text, &option).await?;
                    }
                    self.close_list(entry, false).await?;
                    return Ok(Expect::Shows(vec![Choice::new(&option.name, names, &entry.before)]));
                }
                _ if last_try && names.is_empty() => break,
                _ if last_try => return Ok(Expect::Offered(entry.text.clone())),
                _ => self.cx.env.ports.clock.sleep(POLL_MS).await,
            }
        }
        // If the text was only a filter, it goes now, and the read-back will say so.
        self.edit(&entry.element, EditKind::Leave { force: true }).await.ok();
        Ok(typed)
    }

    /// Tells whether it had to be opened.
    async fn open_list(&mut self, entry: &Entry) -> Result<bool> {
        let is_closed = self.options(entry, &entry.text, true).await?.names.is_empty();
        if is_closed {
            self.clear(&entry.element, &Gesture::Click).await?;
            self.click(&entry.element, Button::Left, 1, Modifiers::NONE).await?;
            // Some do not open for a synthetic click.
            if !self.is_trusted() && !self.opens(entry).await? && self.focus(&entry.element, Caret::Keep).await.is_ok()
            {
                self.strike_named(&entry.element, "ArrowDown").await?;
            }
        }
        Ok(is_closed)
    }

    async fn opens(&self, entry: &Entry) -> Result<bool> {
        let is_open = async || {
            let has_options = !self.options(entry, &entry.text, false).await?.names.is_empty();
            Ok((has_options || !self.is_closed(&entry.element).await?).then_some(()))
        };
        Ok(self.cx.env.poll(POLL_MS, OPTIONS_MS / 2, is_open).await?.is_some())
    }

    /// Some selects take their choice only as they close. They are left and, if that does not do it, given Escape. One
    /// that was `opened` by a click gets another, and is not set while it stays open.
    async fn close_list(&mut self, entry: &Entry, opened: bool) -> Result<()> {
        let element = &entry.element;
        self.settle(0).await;
        if self.is_closed(element).await? {
            return Ok(());
        }
        // The choice may be sent once the list has faded.
        self.quiet_ms = DEBOUNCE_MS;
        self.edit(element, EditKind::Leave { force: true }).await?;
        if self.closes(element).await? {
            return Ok(());
        }
        self.edit(element, EditKind::ComeBack).await?;
        self.strike_named(element, "Escape").await?;
        if !opened || self.closes(element).await? {
            return Ok(());
        }
        self.clear(element, &Gesture::Click).await?;
        self.click(element, Button::Left, 1, Modifiers::NONE).await?;
        if !self.closes(element).await? {
            bail!(NotApplied, "The list of {} stays open, so it may not have taken the choice.", entry.before.label);
        }
        Ok(())
    }

    async fn closes(&self, select: &Located) -> Result<bool> {
        let closed = async || Ok(self.is_closed(select).await?.then_some(()));
        Ok(self.cx.env.poll(POLL_MS, CLOSING_MS, closed).await?.is_some())
    }

    async fn is_closed(&self, select: &Located) -> Result<bool> {
        Ok(self.state_of(select).await?.is_none_or(|state| !state.expanded))
    }

    /// The text is one option's, unless it is a list with commas, each part of which is an option.
    async fn wanted_options(&self, entry: &Entry) -> Result<Vec<String>> {
        let whole = vec![entry.text.clone()];
        if !entry.text.contains(',') {
            return Ok(whole);
        }
        let drawn = async || Ok(Some(self.options(entry, &entry.text, false).await?).filter(|it| !it.names.is_empty()));
        if self.cx.env.poll(POLL_MS, OPTIONS_MS, drawn).await?.is_none_or(|options| options.found.is_some()) {
            return Ok(whole);
        }
        let parts: Vec<String> = entry.text.split(',').map(|part| part.trim().into()).collect();
        for part in &parts {
            if self.options(entry, part, false).await?.found.is_none() {
                return Ok(whole);
            }
        }
        Ok(parts)
    }

    /// The option, and the names that could be mistaken for it. A list that has a search box is searched, for the
    /// text and then for its first word, since a server may not match an option's whole label.
    async fn find(&mut self, entry: &Entry, wanted: &str) -> Result<(FoundOption, Vec<String>)> {
        let first_word = wanted.split_whitespace().next().filter(|word| *word != wanted);
        let mut queries = std::iter::once(wanted).chain(first_word).filter(|_| !entry.secret && !wanted.is_empty());
        let (mut options, mut searched) = (Options::default(), false);
        let started = self.cx.env.now();
        let mut deadline = started + OPTIONS_MS;
        let mut names = Vec::new();
        loop {
            let is_late = self.cx.env.now() >= deadline.min(started + LONG_LIST_MS);
            if let Some(search) = options.search.filter(|_| !searched || is_late)
                && let Some(query) = queries.next()
            {
                self.search_list(&Located::new(entry.element.frame.clone(), search), query).await?;
                (searched, deadline) = (true, self.cx.env.now() + OPTIONS_MS / 2);
            } else if let Some(option) = options.found {
                return Ok((option, options.names));
            } else if is_late {
                break;
            }
            options = self.options(entry, wanted, false).await?;
            if options.scrolled {
                deadline = self.cx.env.now() + OPTIONS_MS;
            }
            if names.is_empty() {
                names.clone_from(&options.names);
            }
            if options.found.is_none() {
                self.cx.env.ports.clock.sleep(POLL_MS).await;
            }
        }
        let (label, wanted) = (&entry.before.label, clip(wanted, 60));
        if names.is_empty() {
            bail!(NotApplied, "{label} showed no options for {wanted:?}. Click it and look.");
        }
        bail!(InvalidArgument, "No single option of {label} matches {wanted:?}. It shows: {}.", names.join(", "))
    }

    /// The text is the one that was cleared for the select.
    async fn search_list(&mut self, search: &Located, query: &str) -> Result<()> {
        self.focus(search, Caret::SelectAll).await?;
        self.send(&search.frame, &InputEvent::typing(query)).await?;
        self.quiet_ms = DEBOUNCE_MS;
        self.settle(0).await;
        Ok(())
    }

    async fn options(&self, entry: &Entry, wanted: &str, first: bool) -> Result<Options> {
        let call = FindOption { target: entry.element.id, value: wanted.into(), first };
        crate::with_refs(self.cx, &entry.element.frame, &call).await
    }

    /// A list is drawn anew for each key or late answer, so the option may have made way for its namesake.
    async fn click_option(&mut self, entry: &Entry, wanted: &str, option: &FoundOption) -> Result<()> {
        let (mut target, mut redraws) = (option.target, 0);
        loop {
            let element = Located::new(entry.element.frame.clone(), target);
            let click = async {
                self.clear(&element, &Gesture::Click).await?;
                self.click(&element, Button::Left, 1, Modifiers::NONE).await
            };
            match click.await {
                Err(fault) if fault.code == Code::StaleRef && redraws < MAX_REDRAWS => {
                    let again = self.options(entry, wanted, false).await?.found;
                    let again = again.filter(|again| again.name == option.name);
                    (target, redraws) = (again.ok_or(fault)?.target, redraws + 1);
                }
                clicked => return clicked.map(drop),
            }
        }
    }
}
