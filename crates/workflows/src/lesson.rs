//! What the user does while they teach, turned into steps.

use futures::channel::mpsc::UnboundedReceiver;
use protocol::{
    FrameId, TabId,
    ids::TOP_FRAME,
    page::steps::{CLICKABLE, Deed, Pointed, Sighting, Taught},
    text::prefix,
    workflows::{Action, Clicking, Pointing, Step, Teaching},
};
use runtime::{Signal, ports::Frame, records::Record};
use serde::{Deserialize, Serialize};

use crate::{draft::Draft, expect};

#[derive(Serialize, Deserialize)]
pub(crate) struct Lesson {
    pub name: String,
    /// The one that it began in, and then those that were opened from them.
    pub tabs: Vec<TabId>,
    /// Those that were open before it began.
    pub older: Vec<TabId>,
    pub draft: Draft,
    /// Where the last step was made.
    pub tab: TabId,
    pub frame: FrameId,
    url: String,
    /// The user has left that page by the browser's own controls.
    has_left: bool,
    pub pointing: Option<Pointing>,
    /// Why the last thing that was pointed at was of no use.
    refusal: Option<String>,
    #[serde(skip)]
    pub signals: Option<UnboundedReceiver<Signal>>,
}

impl Record for Lesson {
    const TABLE: &'static str = "lesson";
    const VERSION: u32 = 1;
}

impl Lesson {
    pub fn new(name: &str, top: Frame) -> Self {
        let mut draft = Draft::default();
        draft.add("", Action::Navigate { url: top.url.clone() });
        Self {
            name: name.into(),
            tabs: vec![top.tab],
            older: Vec::new(),
            draft,
            tab: top.tab,
            frame: TOP_FRAME,
            url: top.url,
            has_left: false,
            pointing: None,
            refusal: None,
            signals: None,
        }
    }

    pub fn status(&self) -> Teaching {
        let latest = self.draft.steps().last();
        Teaching {
            name: self.name.clone(),
            tab: self.tabs[0],
            steps: self.draft.steps().len(),
            latest: latest.map(Step::to_string).unwrap_or_default(),
            warnings: self.draft.warnings().into_iter().chain(self.refusal.clone()).collect(),
            pointing: self.pointing,
            may_page: matches!(latest, Some(Step { action: Action::Collect { .. }, target: None, .. })),
        }
    }

    /// `top_url` is the address of the frame's tab.
    pub fn learn(&mut self, frame: &Frame, top_url: &str, Taught { deed, sighting }: Taught) {
        match deed {
            Deed::Leave if frame.id != TOP_FRAME || frame.tab != self.tab => {}
            Deed::Leave => {
                if self.frame == TOP_FRAME {
                    self.draft.observe(&sighting.look);
                }
                self.has_left = true;
            }
            Deed::Again => self.draft.amend_click(|first, _| Action::Click(Clicking { double: true, ..first.clone() })),
            Deed::Drop => self.draft.amend_to_drag(&sighting),
            Deed::Restyle(value) => self.draft.restyle(&self.url, sighting, value),
            Deed::Unfit(what) => {
                self.arrive(frame, top_url);
                self.draft.add_manual(&self.url, prefix(&what, 100));
            }
            Deed::Upload if sighting.role.is_empty() => self.upload_by_last_click(),
            Deed::Upload => self.add(frame, top_url, sighting, Action::Upload),
            Deed::Click(clicking) => self.add(frame, top_url, sighting, Action::Click(clicking)),
            Deed::Fill(value) => self.add(frame, top_url, sighting, Action::Fill { value }),
            Deed::Press(key) => self.add(frame, top_url, sighting, Action::Press { key }),
            // Choosing a row, or from a list, need change no text.
            Deed::Touch if (sighting.place.in_item || sighting.in_list) && sighting.role == CLICKABLE => {
                self.add(frame, top_url, sighting, Action::Click(Clicking::default()));
            }
            Deed::Touch => {
                self.arrive(frame, top_url);
                self.draft.add_tentative(&self.url, sighting, Action::Click(Clicking::default()));
            }
            Deed::ClickAway if frame.id != TOP_FRAME => {}
            Deed::ClickAway => {
                self.arrive(frame, top_url);
                self.draft.add_tentative(&self.url, sighting, Action::ClickAway);
            }
        }
    }

    /// Takes in what the user pointed at. If it is of no use, they are told why and may point again.
    pub fn point(&mut self, frame: &Frame, top_url: &str, Pointed { target, value, list, .. }: Pointed) {
        let Some(pointing) = self.pointing else { return };
        self.arrive(frame, top_url);
        let taken = match pointing {
            Pointing::Value => value.map(|value| {
                let column = if value.name.is_empty() { "Value".into() } else { value.name.clone() };
                self.draft.add_reading(&self.url, &value, Action::Read { column });
            }),
            Pointing::List => list.map(|list| {
                if let Some(target) = target {
                    self.draft.observe_before(&target.look, Some(&target.name));
                }
                self.draft.add(&self.url, Action::Collect { list });
            }),
            Pointing::Pager => target.filter(|pager| !pager.role.is_empty()).and_then(|pager| {
                let collect = |step: &Step| matches!(step.action, Action::Collect { .. }).then(|| step.action.clone());
                let action = self.draft.take_last(collect)?;
                self.draft.add_reading(&self.url, &pager, action);
                Some(())
            }),
        };
        let refusal = match pointing {
            Pointing::Value => {
                "That has no label before it to be known by. Point at another value, or collect its list."
            }
            Pointing::List => "That is in no list or table. Point at a text in one of the rows.",
            Pointing::Pager => "Point at the control that leads to the next page, just after collecting a list.",
        };
        self.refusal = taken.is_none().then(|| refusal.into());
        self.pointing = self.pointing.filter(|_| taken.is_none());
    }

    fn add(&mut self, frame: &Frame, top_url: &str, sighting: Sighting, action: Action) {
        self.arrive(frame, top_url);
        self.draft.add_on(&self.url, sighting, action);
    }

    /// Adds the steps that lead to this frame, if no deed has.
    fn arrive(&mut self, frame: &Frame, top_url: &str) {
        self.refusal = None;
        if frame.tab != self.tab {
            let number = self.tabs.iter().position(|&tab| tab == frame.tab).unwrap_or_default() + 1;
            self.draft.add(&self.url, Action::Tab { number });
        } else if self.has_left || self.draft.is_empty() && expect::place(top_url) != expect::place(&self.url) {
            self.draft.add(&self.url, Action::Navigate { url: top_url.into() });
        } else if frame.id != self.frame {
            // What the earlier frame shows by now may be the work of this step as well.
            self.draft.skip_effect();
        }
        self.has_left = false;
        self.tab = frame.tab;
        self.frame = frame.id;
        self.url = top_url.into();
    }

    /// A hidden file input is known by the button that opened its chooser.
    fn upload_by_last_click(&mut self) {
        match self.draft.last() {
            Some(Step { action: Action::Click(_), .. }) => self.draft.amend_click(|_, _| Action::Upload),
            _ => self.draft.add_manual(&self.url, "an upload through a hidden field"),
        }
    }
}
