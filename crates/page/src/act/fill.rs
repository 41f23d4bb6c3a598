//! Putting values into controls of every kind, and reading them back.

use std::rc::Rc;

use gate::{Clearance, Cx, Gesture, Output};
use protocol::{
    Code, Error, Result, bail, error,
    input::{Button, InputEvent, Key, Modifiers},
    page::act::{Caret, Edit, EditKind, FieldKind, FieldState, Focus, Locate, MANY_LINES, ReadFields},
    text::clip,
};
use runtime::Session;

use super::{
    Located, Pick,
    action::{Action, PATIENCE_MS, STEP_MS, retry_past_obstacles},
    calendar::days_of,
    editor::{checked_passage, replaced},
    expect::{Expect, Verdict, describe_value, is_handed_on},
    locate,
    pick::subject,
    report::Silence,
};

const MAX_FIELDS: usize = 100;
const MAX_TEXT_CHARS: usize = 200_000;
/// Text up to this length is typed again key by key if a field did not take it at once.
const MAX_KEYSTROKES: usize = 100;
/// Suggestions and checks are often put off until the typing has paused.
pub const DEBOUNCE_MS: u64 = 400;

#[derive(Clone, Copy)]
struct Options<'a> {
    /// The part of the field's text to replace.
    passage: Option<&'a str>,
    clear: bool,
    submit: bool,
    /// Sets a value as a whole: any control, with a matching suggestion taken and the field left.
    whole: bool,
}

/// One field and what goes into it.
pub struct Entry {
    pub element: Located,
    pub before: FieldState,
    /// With secrets filled in.
    pub text: String,
    pub secret: bool,
    pub caret: Caret,
    /// The part of an editor's text that is replaced.
    pub passage: Option<String>,
    /// None for a checkbox that is as it should be.
    clearance: Option<Clearance>,
}

/// Sets each field in turn, checks them all, and only then submits if asked.
pub async fn fill(cx: &Cx, fields: &[(Pick, String)], submit: bool) -> Result<Output> {
    enter(cx, fields, Options { passage: None, clear: true, submit, whole: true }).await
}

pub async fn set_field(cx: &Cx, pick: &Pick, text: &str, clear: bool, submit: bool) -> Result<Output> {
    enter(cx, &[(pick.clone(), text.into())], Options { passage: None, clear, submit, whole: true }).await
}

/// Types after a field's content or, for [`Pick::Focused`], at its caret.
pub async fn type_text(cx: &Cx, pick: &Pick, text: &str, clear: bool) -> Result<Output> {
    enter(cx, &[(pick.clone(), text.into())], Options { passage: None, clear, submit: false, whole: false }).await
}

/// Replaces the one place where `passage` stands in a field, and leaves the rest as it is.
pub async fn replace_text(cx: &Cx, pick: &Pick, passage: &str, value: &str) -> Result<Output> {
    let passage = checked_passage(passage)?;
    let options = Options { passage: Some(&passage), clear: false, submit: false, whole: true };
    enter(cx, &[(pick.clone(), value.into())], options).await
}

async fn enter(cx: &Cx, fields: &[(Pick, String)], options: Options<'_>) -> Result<Output> {
    let entries = prepare(cx, fields, options).await?;
    let mut action =
        Action::begin(cx, &entries[0].element.frame, entries.iter().find_map(|entry| entry.clearance.clone())).await?;
    let mut expected = Vec::new();
    let mut previous = None;
    for entry in &entries {
        // The page takes its calls in order, so one field's last need not be answered before the next one's first.
        match futures::join!(commit(cx, previous.replace(entry), options), action.put(entry, options)).1 {
            Ok(expect) => expected.push(expect),
            Err(fault) => return action.fail(interrupted(fault, expected.len(), entries.len())).await,
        }
    }
    if matches!(&entries[..], [only] if only.may_suggest() && !options.submit && !only.takes_suggestion(options)) {
        action.quiet_ms = DEBOUNCE_MS;
        action.settle(0).await;
    }
    commit(cx, previous, options).await;
    action.settle(0).await;
    let remarks = match action.verify(&entries, &expected, options).await {
        Ok(remarks) => remarks,
        Err(fault) => return action.fail(fault).await,
    };
    let (headline, about) = match &entries[..] {
        [only] => {
            let verb = match expected[0] {
                Expect::Offered(_) => "Typed into",
                _ if options.passage.is_some() => "Replaced the passage in",
                _ if !options.whole && !options.clear => "Typed into",
                _ => "Set",
            };
            (format!("{verb} {}.", only.before.label), subject(&only.before.label).to_owned())
        }
        all => (format!("Set {} fields.", all.len()), format!("{} fields", all.len())),
    };
    let filled = action.report(&[vec![headline], remarks].concat().join(" "), Silence::Fine).await?.about(about);
    if !options.submit || filled.navigated {
        return Ok(filled);
    }
    match Box::pin(submit(cx, &entries)).await {
        Ok(sent) => Ok(Output { text: format!("{}\n{}", filled.text, sent.text), subject: filled.subject, ..sent }),
        Err(fault) => Err(Error::new(fault.code, format!("{} The fields keep their new values.", fault.message))),
    }
}

/// Finds and checks every field, and passes the gate for each, before any is touched, so that a bad one leaves the form as it was.
async fn prepare(cx: &Cx, fields: &[(Pick, String)], options: Options<'_>) -> Result<Vec<Entry>> {
    if !(1..=MAX_FIELDS).contains(&fields.len()) {
        bail!(InvalidArgument, "Give from 1 to {MAX_FIELDS} fields.");
    }
    if fields.iter().any(|(_, text)| text.chars().nth(MAX_TEXT_CHARS).is_some()) {
        bail!(LimitExceeded, "A value may have {MAX_TEXT_CHARS} characters at most. Enter it in parts.");
    }
    let elements = futures::future::try_join_all(fields.iter().map(|(pick, _)| locate(cx, pick))).await?;
    let states = read(cx, &elements.iter().collect::<Vec<_>>(), true).await?;
    let mut entries = Vec::new();
    for ((element, state), (pick, text)) in elements.into_iter().zip(states).zip(fields) {
        let before = state.ok_or_else(|| error!(StaleRef, "{} is gone. Take a new snapshot.", element.id))?;
        let text = checked_text(&before, text, options)?;
        let caret = match pick {
            _ if options.clear => Caret::SelectAll,
            _ if options.passage.is_some() => Caret::Keep,
            Pick::Focused => Caret::Keep,
            _ => Caret::End,
        };
        entries.push(Entry {
            element,
            before,
            text,
            secret: false,
            caret,
            passage: options.passage.map(Into::into),
            clearance: None,
        });
    }
    let mut needed: Vec<_> = entries.iter_mut().filter_map(|entry| Some((entry.gesture()?, entry))).collect();
    let gestures: Vec<_> =
        needed.iter().map(|(gesture, entry)| (&entry.element.frame, &entry.element.target, gesture)).collect();
    for (clearance, (gesture, entry)) in cx.clear_actions(&gestures).await?.into_iter().zip(&mut needed) {
        if *gesture != Gesture::Click {
            entry.secret = clearance.text != entry.text;
            entry.text.clone_from(&clearance.text);
            entry.widen_passage()?;
        }
        entry.clearance = Some(clearance);
    }
    Ok(entries)
}

/// The text in the form that this kind of control reads back.
fn checked_text(field: &FieldState, text: &str, options: Options<'_>) -> Result<String> {
    let label = &field.label;
    let text = protocol::text::with_lf(text);
    match field.kind {
        FieldKind::File => bail!(InvalidArgument, "{label} takes files. Upload one instead."),
        FieldKind::Other => bail!(InvalidArgument, "{label} is not a field. Click it, or give the ref of a field."),
        _ if options.passage.is_some() && field.secret => {
            bail!(PermissionDenied, "{label} holds a secret, which is not searched. Set all of it.")
        }
        _ if options.passage.is_some() && !is_text(field.kind) => {
            bail!(InvalidArgument, "{label} has no text to replace a passage of. Set its value.")
        }
        FieldKind::Checkbox | FieldKind::Radio if !options.whole => {
            bail!(InvalidArgument, "{label} takes no text. Click it, or set it to true or false.")
        }
        FieldKind::Checkbox | FieldKind::Radio => match text.trim().to_lowercase().as_str() {
            "true" | "on" | "yes" | "1" | "checked" => Ok("true".into()),
            "false" | "off" | "no" | "0" | "unchecked" | ""
                if field.kind == FieldKind::Radio && field.value == "true" =>
            {
                bail!(InvalidArgument, "{label} cannot be turned off. Choose another of its group.")
            }
            "false" | "off" | "no" | "0" | "unchecked" | "" => Ok("false".into()),
            _ => bail!(InvalidArgument, "{label} takes true or false, not {:?}.", clip(&text, 40)),
        },
        FieldKind::Line | FieldKind::Suggest if text.contains('\n') => {
            bail!(
                InvalidArgument,
                "{label} holds one line. Leave out the line break; to send it, submit or press Enter."
            )
        }
        _ => Ok(text),
    }
}

fn is_text(kind: FieldKind) -> bool {
    matches!(kind, FieldKind::Line | FieldKind::Suggest | FieldKind::Area | FieldKind::Rich | FieldKind::Code)
}

/// Reads fields with one call for each run of them in the same frame.
pub(super) async fn read(cx: &Cx, elements: &[&Located], fresh: bool) -> Result<Vec<Option<FieldState>>> {
    let mut states = Vec::new();
    for run in elements.chunk_by(|a, b| a.frame == b.frame) {
        let call = ReadFields { targets: run.iter().map(|element| element.id).collect(), fresh };
        let mut found = cx.page_within(STEP_MS, &run[0].frame, &call).await?;
        found.resize(run.len(), None);
        states.extend(found);
    }
    Ok(states)
}

/// Leaves a field that was typed into, which is when many pages take its value.
async fn commit(cx: &Cx, entry: Option<&Entry>, options: Options<'_>) {
    let typed = |entry: &&Entry| {
        is_text(entry.before.kind) && entry.before.kind != FieldKind::Code && !entry.takes_suggestion(options)
    };
    if let Some(Entry { element, clearance: Some(clearance), .. }) =
        entry.filter(typed).filter(|_| options.whole && !options.submit)
    {
        // The field may have made way for the next step of a form, which the read-back will notice.
        cx.input_to_page(
            clearance,
            STEP_MS,
            &element.frame,
            &Edit { target: element.id, edit: EditKind::Leave { force: false } },
        )
        .await
        .ok();
    }
}

fn interrupted(fault: Error, done: usize, all: usize) -> Error {
    match all {
        1 => fault,
        _ => Error::new(
            fault.code,
            format!("{} That was field {} of {all}; later ones were not touched.", fault.message, done + 1),
        ),
    }
}

/// Submits as a person would: by Enter in a one-line field, else by the form's button, else by Enter after all.
async fn submit(cx: &Cx, entries: &[Entry]) -> Result<Output> {
    let line = entries.iter().rfind(|entry| matches!(entry.before.kind, FieldKind::Line | FieldKind::Suggest));
    let field = &line.unwrap_or(&entries[entries.len() - 1]).element;
    if line.is_none()
        && let Some(button) = crate::with_refs(cx, &field.frame, &Locate::Submitter(field.id)).await?.pop()
    {
        return super::click(cx, &Pick::Ref(button.target), Button::Left, 1, Modifiers::NONE).await;
    }
    let enter = Key::named("Enter").expect("a key of that name exists");
    let clearance = cx.clear_action(&field.frame, &field.target, &Gesture::Key(enter.to_string())).await?;
    let mut action = Action::begin(cx, &field.frame, Some(clearance)).await?;
    action.focus(field, Caret::Keep).await?;
    action.send(&field.frame, &InputEvent::chord(&enter)).await?;
    action.settle(PATIENCE_MS).await;
    action.report("Pressed Enter.", Silence::Suspect).await
}

/// Whether the session's gestures are now the steps of setting a field, such as a click on an option. To set the
/// field again makes them again.
pub fn is_working_widget(session: &Session) -> bool {
    crate::state::session(session).working_widget.get()
}

struct Working(Rc<Session>);

impl Working {
    fn begin(session: &Rc<Session>) -> Self {
        crate::state::session(session).working_widget.set(true);
        Self(session.clone())
    }
}

impl Drop for Working {
    fn drop(&mut self) {
        crate::state::session(&self.0).working_widget.set(false);
    }
}

impl Action<'_> {
    async fn put(&mut self, entry: &Entry, options: Options<'_>) -> Result<Expect> {
        let _working = Working::begin(&self.cx.session);
        crate::state::session(&self.cx.session).written.borrow_mut().insert(entry.element.id);
        let is_picker = entry.before.read_only && matches!(entry.before.kind, FieldKind::Line | FieldKind::Suggest);
        if let Some(days) = days_of(&entry.text).filter(|_| is_picker && options.clear) {
            return self.pick_days(entry, &days).await;
        }
        match entry.before.kind {
            FieldKind::Select | FieldKind::Native => {
                Ok(Expect::Exactly(self.edit(&entry.element, EditKind::Assign(entry.text.clone())).await?))
            }
            FieldKind::Checkbox | FieldKind::Radio => self.toggle(entry).await,
            FieldKind::Chooser => self.choose(entry).await,
            FieldKind::Stepper => self.step_to(entry).await,
            FieldKind::Rich => self.write_rich(entry).await,
            FieldKind::Code => self.write_code(entry).await,
            _ if entry.takes_suggestion(options) => self.choose_suggestion(entry).await,
            _ => self.write(entry).await,
        }
    }

    pub async fn focus(&self, element: &Located, caret: Caret) -> Result<()> {
        let call = Focus { target: element.id, caret };
        retry_past_obstacles(self.cx, async || {
            Ok(self.cx.page_within(STEP_MS, &element.frame, &call).await?.map_or(Ok(()), Err))
        })
        .await
    }

    pub async fn edit(&mut self, element: &Located, edit: EditKind) -> Result<String> {
        let call = Edit { target: element.id, edit };
        let edited = retry_past_obstacles(self.cx, async || self.input_to_page(&element.frame, &call).await).await;
        self.acted_at = self.cx.env.now();
        edited
    }

    /// Types into an input or a text area.
    pub async fn write(&mut self, entry: &Entry) -> Result<Expect> {
        let Entry { element, before, text, caret, .. } = entry;
        self.focus(element, *caret).await?;
        self.enter_text(entry).await?;
        Ok(match caret {
            Caret::SelectAll => Expect::Typed(text.clone()),
            Caret::End => Expect::Typed(format!("{}{text}", before.value)),
            Caret::Keep => Expect::Within { text: text.clone(), before: before.value.clone() },
        })
    }

    /// Puts the text in place of the selection, in a field that has the focus.
    pub async fn enter_text(&mut self, entry: &Entry) -> Result<()> {
        let Entry { element, before, text, caret, .. } = entry;
        let is_blank = before.value.trim_matches(['\n', '\u{200b}', '\u{feff}']).is_empty();
        let has_selection = entry.passage.is_some() || (*caret == Caret::SelectAll && !is_blank);
        if text.is_empty() && !has_selection {
            return Ok(());
        }
        // The browser sends trusted text wherever the focus is by then, and a secret must reach its field or nothing.
        let max_lines = if before.kind == FieldKind::Rich { 0 } else { MANY_LINES };
        if entry.secret || text.matches('\n').count() > max_lines {
            return self.edit(element, EditKind::Insert(text.clone())).await.map(drop);
        }
        let events = match text.chars().count() {
            0 => InputEvent::chord(&Key::named("Backspace").expect("a key of that name exists")),
            ..=MAX_KEYSTROKES if before.wants_keys => InputEvent::keystrokes(text),
            _ => InputEvent::typing(text),
        };
        match self.send(&element.frame, &events).await {
            // Replacing a value twice does no harm.
            Err(fault) if fault.code == Code::OutcomeUnknown && *caret == Caret::SelectAll => {
                self.focus(element, *caret).await?;
                self.send(&element.frame, &events).await
            }
            // The read-back will tell how much of it arrived.
            Err(fault) if fault.code == Code::OutcomeUnknown => Ok(()),
            sent => sent,
        }
    }

    /// A key that is part of setting a field, and passes no gate of its own.
    pub async fn strike_named(&mut self, element: &Located, name: &str) -> Result<()> {
        self.send(&element.frame, &InputEvent::chord(&Key::named(name).expect("a key of that name exists"))).await
    }

    /// Reads every field back once the page has settled, since a framework may undo a value a moment later. Gives
    /// remarks for the result.
    async fn verify(&mut self, entries: &[Entry], expected: &[Expect], options: Options<'_>) -> Result<Vec<String>> {
        let elements: Vec<&Located> = entries.iter().map(|entry| &entry.element).collect();
        let Some(mut states) = self.read_back(&elements).await? else {
            return Ok(vec!["It could not be read back.".into()]);
        };
        let mut retyped = false;
        for ((entry, expect), state) in entries.iter().zip(expected).zip(&states) {
            if state.as_ref().is_some_and(|state| entry.verdict(expect, state) == Verdict::Differs)
                && entry.may_retype()
            {
                self.focus(&entry.element, Caret::SelectAll).await?;
                self.send(&entry.element.frame, &InputEvent::keystrokes(&entry.text)).await?;
                commit(self.cx, Some(entry), options).await;
                retyped = true;
            }
        }
        if retyped {
            self.settle(0).await;
            states = self.read_back(&elements).await?.unwrap_or(states);
        }
        let (mut remarks, mut wrong) = (Vec::new(), Vec::new());
        for ((entry, expect), state) in entries.iter().zip(expected).zip(&states) {
            let label = &entry.before.label;
            match expect {
                Expect::Checked(remark) => {
                    remarks.extend(Some(remark.clone()).filter(|remark| !remark.is_empty()));
                    continue;
                }
                Expect::Offered(_) => {
                    remarks.push(format!("No suggestion of {label} is exactly that, so none was chosen."))
                }
                _ => {}
            }
            let Some(state) = state else {
                remarks.push(format!("{label} has left the page, so it could not be read back."));
                continue;
            };
            match entry.verdict(expect, state) {
                Verdict::Differs => wrong.push(format!("{label} holds {}", describe_value(state, entry.secret))),
                Verdict::Reformatted if entry.secret || state.secret => {
                    remarks.push(format!("The page reformatted {label}."))
                }
                Verdict::Reformatted => {
                    remarks.push(format!("The page wrote {label} as {}.", describe_value(state, false)))
                }
                Verdict::Held if state.problem.is_empty() => {}
                Verdict::Held => remarks.push(format!("{label} is not valid: {}", clip(&state.problem, 200))),
            }
        }
        if !wrong.is_empty() {
            bail!(
                NotApplied,
                "The page did not keep the value: {}. Look for a format or a limit that it wants.",
                wrong.join("; ")
            );
        }
        Ok(remarks)
    }

    /// None if the value made the page leave or show a dialog.
    pub async fn read_back(&self, elements: &[&Located]) -> Result<Option<Vec<Option<FieldState>>>> {
        if self.monitor.log().action.navigation.commits > 0 {
            return Ok(None);
        }
        match read(self.cx, elements, false).await {
            Err(fault) if matches!(fault.code, Code::PageGone | Code::DialogOpen | Code::NotFound) => Ok(None),
            read => read.map(Some),
        }
    }
}

impl Entry {
    /// None for a checkbox that is as it should be.
    fn gesture(&self) -> Option<Gesture> {
        match self.before.kind {
            FieldKind::Checkbox | FieldKind::Radio => (self.text != self.before.value).then_some(Gesture::Click),
            _ => Some(Gesture::Type(self.text.clone())),
        }
    }

    /// A plain field is given its whole new text. Only an editor has more to lose.
    fn widen_passage(&mut self) -> Result<()> {
        let is_editor = matches!(self.before.kind, FieldKind::Rich | FieldKind::Code);
        if let Some(passage) = self.passage.take_if(|_| !is_editor) {
            self.text = replaced(&self.before.label, &self.before.value, &passage, &self.text)?;
            self.caret = Caret::SelectAll;
        }
        Ok(())
    }

    fn verdict(&self, expect: &Expect, state: &FieldState) -> Verdict {
        match expect {
            Expect::Typed(text) | Expect::Offered(text) if is_handed_on(text, &self.before, state) => Verdict::Held,
            _ => expect.judge(state),
        }
    }

    fn may_suggest(&self) -> bool {
        self.before.may_suggest && self.before.kind != FieldKind::Code
    }

    fn takes_suggestion(&self, options: Options<'_>) -> bool {
        self.before.kind == FieldKind::Suggest && options.whole && options.clear && !options.submit && !self.secret
    }

    /// Input masks often understand keys alone.
    fn may_retype(&self) -> bool {
        self.before.kind == FieldKind::Line
            && self.caret == Caret::SelectAll
            && !self.secret
            && (1..=MAX_KEYSTROKES).contains(&self.text.len())
    }
}
