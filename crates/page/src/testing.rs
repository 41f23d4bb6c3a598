//! A page of buttons and text fields that answers as the content module does, so that actions run under `cargo test`.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use ax::{
    calls::{Change, ChangeKind, Changes, FrameChanges, GetChanges, GetSnapshot, Snapshot},
    line::Line,
};
use protocol::{
    Error, Ref, Result, error,
    input::{InputEvent, Point},
    page::{
        PageCall, Target,
        act::{
            Aftermath, Aim, Aimed, Arm, Caret, CheckHit, Disarm, Edit, FieldKind, FieldState, Focus, Hit, Locate,
            Match, ReadFields, Synthesize,
        },
        guard::{Control, ControlKind, InspectControl},
        news::{GetNews, ListPdfs, News},
        view::{BeginAction, GetPulse, MarkShown, Pulse},
    },
};
use runtime::{
    ports::{Clock, Frame},
    testing::{FakeRuntime, World},
};

/// Each control is a row of this height, in the order of the refs.
const ROW: f64 = 20.0;

#[derive(Clone)]
struct Part {
    name: String,
    /// None for a button.
    value: Option<String>,
    on_click: Rc<dyn Fn(&FakePage)>,
}

/// What every tab of a [`World`] shows. Its refs are good once the page has been viewed.
pub struct FakePage {
    /// What keeps the pointer from every control, and until when.
    pub obstacle: RefCell<Option<(Error, u64)>>,
    clock: Rc<FakeRuntime>,
    parts: RefCell<Vec<Part>>,
    focus: Cell<Option<Ref>>,
    all_selected: Cell<bool>,
    /// The notes that the present action has added.
    news: RefCell<Vec<String>>,
    moved_at: Cell<u64>,
}

impl FakePage {
    pub fn install(world: &World) -> Rc<Self> {
        let page = Rc::new(Self {
            obstacle: RefCell::default(),
            clock: world.runtime.clone(),
            parts: RefCell::default(),
            focus: Cell::default(),
            all_selected: Cell::default(),
            news: RefCell::default(),
            moved_at: Cell::default(),
        });
        let receiver = page.clone();
        world.input.deliver_to(move |_, event| receiver.receive(event));
        page.answer_reads(world);
        page.answer_gestures(world);
        page
    }

    pub fn add_button(&self, name: &str, on_click: impl Fn(&Self) + 'static) -> Ref {
        self.add(Part { name: name.into(), value: None, on_click: Rc::new(on_click) })
    }

    pub fn add_field(&self, name: &str, value: &str) -> Ref {
        self.add(Part { name: name.into(), value: Some(value.into()), on_click: Rc::new(|_| ()) })
    }

    pub fn value(&self, field: Ref) -> String {
        self.part(field).ok().and_then(|part| part.value).unwrap_or_default()
    }

    pub fn set_value(&self, field: Ref, value: &str) {
        self.parts.borrow_mut()[field.0 as usize - 1].value = Some(value.into());
        self.moved_at.set(self.clock.now());
    }

    /// Adds a line to the page.
    pub fn show(&self, text: &str) {
        self.news.borrow_mut().push(text.into());
        self.moved_at.set(self.clock.now());
    }

    fn add(&self, part: Part) -> Ref {
        self.parts.borrow_mut().push(part);
        Ref(self.parts.borrow().len() as u32)
    }

    fn part(&self, target: Ref) -> Result<Part> {
        let part = self.parts.borrow().get((target.0 as usize).wrapping_sub(1)).cloned();
        part.ok_or_else(|| error!(StaleRef, "{target} is not on the page any more."))
    }

    fn resolve(&self, target: &Target) -> Result<Ref> {
        match target {
            Target::Ref(target) => Ok(*target),
            _ => self.focus.get().ok_or_else(|| error!(NotFound, "Nothing has the focus.")),
        }
    }

    fn label(&self, target: Ref) -> Result<String> {
        let part = self.part(target)?;
        Ok(format!("{} \"{}\" [{target}]", if part.value.is_some() { "textbox" } else { "button" }, part.name))
    }

    fn receive(&self, event: &InputEvent) {
        match event {
            InputEvent::Up(at, ..) => {
                let target = Ref((at.y / ROW) as u32);
                if let Ok(part) = self.part(target) {
                    self.focus.set(Some(target));
                    (part.on_click)(self);
                }
            }
            InputEvent::Text(text) => self.insert(text),
            InputEvent::KeyDown(key) if key.character().is_some() => self.insert(&key.key),
            InputEvent::KeyDown(key) if key.key == "Backspace" => self.insert(""),
            _ => {}
        }
    }

    fn insert(&self, text: &str) {
        if let Some(field) = self.focus.get() {
            let kept = if self.all_selected.take() { String::new() } else { self.value(field) };
            self.set_value(field, &(kept + text));
        }
    }

    fn answer<C: PageCall + 'static>(self: &Rc<Self>, world: &World, answer: fn(&Self, &Frame, C) -> Result<C::Reply>) {
        let page = self.clone();
        world.browser.answer(move |frame, call| answer(&page, frame, call));
    }

    fn answer_reads(self: &Rc<Self>, world: &World) {
        self.answer(world, |_, frame, _: GetSnapshot| {
            Ok(Snapshot { lines: vec![Line::note(format!("The page at {}", frame.url))], ..Snapshot::default() })
        });
        self.answer(world, |_, _, _: MarkShown| Ok(()));
        self.answer(world, |_, _, _: GetNews| Ok(News::default()));
        self.answer(world, |_, _, _: ListPdfs| Ok(Vec::new()));
        self.answer(world, |page, _, _: BeginAction| {
            page.news.take();
            Ok(())
        });
        self.answer(world, |page, _, _: GetPulse| {
            let still_ms = u32::try_from(page.clock.now() - page.moved_at.get()).unwrap_or(u32::MAX);
            Ok(Pulse { still_ms, changed: !page.news.borrow().is_empty(), ..Pulse::default() })
        });
        self.answer(world, |page, _, _: GetChanges| {
            let added = |text: String| Change { kind: ChangeKind::Added, line: Line::note(text), other: None };
            let lines = page.news.take().into_iter().map(added).collect();
            Ok(FrameChanges { effect: Changes { lines, ..Changes::default() }, ..FrameChanges::default() })
        });
        self.answer(world, |page, frame, call: InspectControl| {
            let part = page.part(page.resolve(&call.target)?)?;
            let kind = if part.value.is_some() { ControlKind::Field } else { ControlKind::Button };
            Ok(Control { url: frame.url.clone(), kind, name: part.name, ..Control::default() })
        });
        self.answer(world, |page, _, call: ReadFields| {
            let state = |&target: &Ref| {
                let value = page.part(target).ok()?.value;
                let kind = if value.is_some() { FieldKind::Line } else { FieldKind::Other };
                let (label, value) = (page.label(target).ok()?, value.unwrap_or_default());
                Some(FieldState { label, kind, value, ..FieldState::default() })
            };
            Ok(call.targets.iter().map(state).collect())
        });
        self.answer(world, |page, _, call: Locate| match (call, page.focus.get()) {
            (Locate::Focused, Some(target)) => {
                Ok(vec![Match { target, label: page.label(target)?, rank: 0, option: None, inside: None }])
            }
            _ => Ok(Vec::new()),
        });
    }

    fn answer_gestures(self: &Rc<Self>, world: &World) {
        self.answer(world, |_, _, _: Arm| Ok(true));
        self.answer(world, |_, _, _: Disarm| Ok(Aftermath::default()));
        self.answer(world, |_, _, _: CheckHit| Ok(Hit::Pressed));
        self.answer(world, |_, _, _: Edit| Ok(Ok(String::new())));
        self.answer(world, |page, _, call: Aim| {
            let target = page.resolve(&call.target)?;
            let obstacle = page.obstacle.borrow().clone().filter(|(_, until)| page.clock.now() < *until);
            Ok(Aimed {
                at_rest: true,
                label: page.label(target)?,
                at: Point { x: ROW, y: (f64::from(target.0) + 0.5) * ROW },
                obstacle: obstacle.map(|(obstacle, _)| obstacle),
                ..Aimed::default()
            })
        });
        self.answer(world, |page, _, call: Focus| {
            page.focus.set(Some(call.target));
            page.all_selected.set(call.caret == Caret::SelectAll);
            Ok(None)
        });
        self.answer(world, |page, _, call: Synthesize| {
            for event in &call.events {
                page.receive(event);
            }
            Ok(())
        });
    }
}
