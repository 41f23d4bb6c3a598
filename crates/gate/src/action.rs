//! Input to a page, and script in it.

use futures::future::{OptionFuture, join_all};
use policy::{
    Place,
    commit::{self, Trigger},
    keys, mentions,
    secrets::has_placeholder,
    urls::WebUrl,
};
use protocol::{
    Result, TabId, bail,
    input::{Key, parse_keys},
    page::{
        Target,
        guard::{Control, ControlKind, Input, InspectControl, MASK},
    },
    prompts::Card,
    receipt::{Consequence, Deed},
    safety::ActivityKind,
};
use runtime::ports::Frame;

use crate::{Cx, observer::Intent, pages::call_page};

const INSPECT_DEADLINE_MS: u64 = 30_000;

/// What is about to be done to an element.
#[derive(Clone, Debug, PartialEq)]
pub enum Gesture {
    Click,
    Hover,
    Drag,
    /// One key or chord, such as `Enter`.
    Key(String),
    /// Text to enter or a value to choose, as the caller wrote it.
    Type(String),
    /// The names of files to attach.
    Upload(Vec<String>),
}

/// Permission to carry out one gesture. Only the gate makes one, and no input is sent without it.
#[derive(Clone)]
pub struct Clearance {
    /// What to really type: the gesture's text, with secrets filled in. It must not appear in a result.
    pub text: String,
    tab: TabId,
}

/// Permission to give one answer to a tab's JavaScript dialog.
pub struct DialogClearance {
    pub(crate) tab: TabId,
    pub(crate) accept: bool,
}

/// Permission to run the caller's script in a tab.
pub struct ScriptClearance {
    pub(crate) tab: TabId,
}

impl Clearance {
    pub(crate) fn check(&self, tab: TabId) -> Result<()> {
        if tab != self.tab {
            bail!(Internal, "Input that was cleared for tab {} was aimed at tab {tab}, and was not sent.", self.tab);
        }
        Ok(())
    }
}

impl Gesture {
    fn key(&self) -> Option<Key> {
        if let Self::Key(chord) = self { parse_keys(chord).ok()?.pop() } else { None }
    }

    fn copies(&self) -> bool {
        *self == Self::Drag || self.key().is_some_and(|key| keys::copies(&key))
    }

    fn trigger(&self) -> Option<Trigger> {
        match self {
            // A drag that ends where it began is a click, and a drop on a bin deletes.
            Self::Click | Self::Drag => Some(Trigger::Click),
            Self::Key(_) => keys::trigger(&self.key()?),
            Self::Hover | Self::Type(_) | Self::Upload(_) => None,
        }
    }
}

impl Cx {
    /// Before each gesture: reach, the flow of typed text, the commitment card and secrets.
    pub async fn clear_action(&self, frame: &Frame, target: &Target, gesture: &Gesture) -> Result<Clearance> {
        Ok(self.clear_actions(&[(frame, target, gesture)]).await?.remove(0))
    }

    /// As [`Cx::clear_action`] for each in turn, but the page is asked about all their elements at once.
    pub async fn clear_actions(&self, gestures: &[(&Frame, &Target, &Gesture)]) -> Result<Vec<Clearance>> {
        let mut places = Vec::new();
        for (frame, ..) in gestures {
            places.push(self.allow_act_on(frame).await?);
        }
        let controls = join_all(gestures.iter().map(async |(frame, target, gesture)| match gesture {
            Gesture::Hover => Ok(None),
            _ => self.inspect(frame, target, gesture.trigger()).await.map(Some),
        }));
        let mut clearances = Vec::new();
        for ((&(frame, target, gesture), place), control) in gestures.iter().zip(places).zip(controls.await) {
            let (control, mut text, mut approved) = (control?, String::new(), None);
            if let Some(control) = &control {
                keys::refuse_unseen(control, gesture.copies())?;
                text = self.clear_data(frame, &place, control, gesture).await?;
                if let Some(trigger) = gesture.trigger() {
                    self.clear_destination(&place, control, trigger).await?;
                    approved = self.clear_commitment(frame, &place, target, control.clone(), trigger).await?;
                }
                self.note_control(control);
            }
            let doing = control.as_ref().map(|control| self.begin_doing(frame, &place, control, approved));
            let secrets = self.watch_secrets(INSPECT_DEADLINE_MS, frame);
            futures::join!(OptionFuture::from(doing), self.show_mark(frame), secrets).2?;
            self.note_intent(Intent::Gesture { frame, target, gesture }).await;
            clearances.push(Clearance { text, tab: frame.tab });
        }
        Ok(clearances)
    }

    /// Before the wheel is turned in the frame, which carries no data and commits to nothing.
    pub async fn clear_wheel(&self, frame: &Frame) -> Result<Clearance> {
        self.allow_act(frame).await?;
        Ok(Clearance { text: String::new(), tab: frame.tab })
    }

    /// Before a page's "Leave page?" is answered, in a navigation that has passed the gate itself.
    pub async fn clear_leaving(&self, tab: TabId, leave: bool) -> Result<DialogClearance> {
        self.allow_write(tab).await?;
        Ok(DialogClearance { tab, accept: leave })
    }

    /// Before a JavaScript dialog of the frame is answered.
    pub async fn clear_dialog(
        &self,
        frame: &Frame,
        message: &str,
        accept: bool,
        text: Option<&str>,
    ) -> Result<DialogClearance> {
        let clearance = DialogClearance { tab: frame.tab, accept };
        self.note_intent(Intent::Dialog {
            message,
            accept,
            typed: accept && text.is_some_and(|text| !text.is_empty()),
        })
        .await;
        if !accept {
            self.allow_write(frame.tab).await?;
            self.drop_unsent().await;
            return Ok(clearance);
        }
        let place = self.allow_act_on(frame).await?;
        if let Some(text) = text.filter(|text| !text.is_empty()) {
            self.allow_value(&place, text).await?;
            self.log(ActivityKind::Sent, &place.site, text);
        }
        let approved = self.clear_acceptance(frame, &place, message, text).await?;
        self.begin_doing(frame, &place, &Control { name: message.into(), ..Control::default() }, approved).await;
        Ok(clearance)
    }

    /// Before the caller's script runs in the frame. Script can send anywhere, so no waiver lifts its card.
    pub async fn allow_script(&self, frame: &Frame, code: &str) -> Result<ScriptClearance> {
        self.allow_source(frame, code).await?;
        let place = self.allow_act_on(frame).await?;
        let fields = vec![("Script".into(), code.into())];
        let (deed, page_url) = (Deed::of("Run script"), frame.url.clone());
        let card =
            Card { target: deed.verb.clone(), consequence: Consequence::Grave, page_url, fields, ..Card::default() };
        let consent = self.show_card(&place.site, Card { deed: deed.clone(), ..card }, false).await?;
        let now = self.env.ports.pages.frame(frame.tab, frame.id).await?;
        if now.document != frame.document || Place::of_url(&now.url) != Place::of_url(&frame.url) {
            bail!(PageGone, "The tab moved to another page before the script ran, so it did not run. Look again.");
        }
        // The script's value may hold a password that the user has typed since the page was last read.
        self.watch_secrets(INSPECT_DEADLINE_MS, frame).await?;
        self.note_own_request(&place.site, deed, consent, String::new());
        Ok(ScriptClearance { tab: frame.tab })
    }

    pub(crate) async fn inspect(&self, frame: &Frame, target: &Target, trigger: Option<Trigger>) -> Result<Control> {
        let input =
            trigger.map_or(Input::Value, |trigger| if trigger == Trigger::Click { Input::Pointer } else { Input::Key });
        let call = InspectControl { target: target.clone(), input };
        let control = call_page(&self.env, INSPECT_DEADLINE_MS, frame, &call).await?;
        // Where the browser cannot tie a message to a document, the frame may have moved on during a question.
        // A blank frame that script has written into takes the writer's address, unknown to the browser.
        let now = Place::of_url(&control.url);
        if now != Place::of_url(&frame.url) && now != self.place_of(frame).await? {
            bail!(PageGone, "The tab moved to another site, so nothing was done. Look again.");
        }
        Ok(control)
    }

    /// Checks what the gesture puts into the page, and returns the text to type.
    async fn clear_data(&self, frame: &Frame, place: &Place, control: &Control, gesture: &Gesture) -> Result<String> {
        let editable = matches!(control.kind, ControlKind::Field | ControlKind::Editor);
        let (data, text) = match gesture {
            Gesture::Type(text) if has_placeholder(text) => {
                let value = self.resolve_secret(frame, control, text).await?;
                self.log(ActivityKind::Sent, &place.site, text);
                return Ok(value);
            }
            Gesture::Type(text) => (text.clone(), text.clone()),
            Gesture::Key(chord) if gesture.key().is_none_or(|key| keys::is_data(&key, editable)) => {
                (format!("The key {chord}"), String::new())
            }
            Gesture::Upload(names) => (format!("Files: {}", names.join(", ")), String::new()),
            Gesture::Drag => match self.call.dragged_from.replace(Some(place.clone())) {
                Some(from) if from != *place => (format!("What is dragged from {}", from.host), String::new()),
                _ => Default::default(),
            },
            Gesture::Click | Gesture::Hover | Gesture::Key(_) => Default::default(),
        };
        if data.is_empty() {
            return Ok(text);
        }
        match gesture {
            Gesture::Type(_) => self.allow_value(place, &data).await?,
            _ => self.allow_flow(place, &data).await?,
        }
        if control.secret.is_some() {
            self.note_known(&data);
        }
        self.log(ActivityKind::Sent, &place.site, if control.secret.is_some() { MASK } else { &data });
        Ok(text)
    }

    /// A link, or a form, that leads to another host takes the caller's choice, or its text, there.
    async fn clear_destination(&self, page: &Place, control: &Control, trigger: Trigger) -> Result<()> {
        let elsewhere = |url: &str| Place::of_url(url).filter(|to| to != page);
        if let Some(href) = control.href.as_deref().filter(|href| elsewhere(href).is_some()) {
            self.allow_link(href).await?;
        }
        if let Some(url) = control.href.as_deref().and_then(|href| WebUrl::resolve(href, None).ok()) {
            for to in self.echoed_hosts(&url).await? {
                self.require(url.as_str(), |judge| judge.flow(&to)).await?;
            }
        }
        let Some(form) = commit::submitted_form(control, trigger) else { return Ok(()) };
        let typed = || commit::typed_fields(control);
        if let Some(to) = elsewhere(&form.action) {
            self.require("", |judge| judge.unblocked(&to.site)).await?;
            for field in typed() {
                self.allow_value(&to, &field.value).await?;
            }
        }
        // A form without a card makes a URL of its values, and a server may redirect to one that they spell.
        if commit::act_of(control, trigger, false).is_none() {
            for field in typed() {
                for to in mentions::hosts_in(&field.value).iter().filter(|to| *to != page) {
                    self.allow_value(to, &field.value).await?;
                }
            }
        }
        Ok(())
    }
}
