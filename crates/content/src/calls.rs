//! From a call's name to its handler.

use std::pin::Pin;

use protocol::{
    Error, Result, error,
    page::{self, PageCall, view::LEASED},
};
use reader::{
    js::Dynamic,
    json::{self, Writer},
};
use serde::Serialize;
use wasm_bindgen::JsValue;

/// A handler is `fn(Call) -> Result<Call::Reply>`. Make it `async` only if it waits, since that costs code.
macro_rules! route {
    ($name:expr, $body:expr, $leased:expr; $($call:ty => $handler:expr,)*) => {
        match $name {
            $(<$call>::NAME => handle::<$call, _, _>($body, $leased, $handler),)*
            _ => None,
        }
    };
}

pub async fn answer(message: &str) -> String {
    let (name, body) = message.split_once('\n').unwrap_or((message, ""));
    let (body, leased) = (json::parse(body), name == LEASED);
    let begun = if leased {
        reader::refs::lease(body.number("next") as u32, body.number("known") as u32).await;
        begin(&body.string("name"), &body.prop("call"), true)
    } else {
        begin(name, &body, false)
    };
    match begun {
        Some(Answer::Ready(text)) => text,
        Some(Answer::Pending(text)) => text.await,
        None => {
            let error = error!(Unsupported, "The script in this page cannot read the call \"{name}\". Reload the tab.");
            encode::<()>(&Err(error), leased)
        }
    }
}

fn begin(name: &str, body: &JsValue, leased: bool) -> Option<Answer> {
    route!(name, body, leased;
        page::GetDocument => document,
        page::SelectText => reader::passage::select,
        // Reading
        ax::calls::GetSnapshot => reader::view::snapshot,
        ax::calls::GetPlaces => reader::view::places::places,
        page::view::MarkShown => reader::view::mark_shown,
        page::view::PresentRefs => reader::refs::present,
        page::view::BeginAction => reader::view::begin,
        page::view::GetPulse => reader::view::pulse,
        ax::calls::GetChanges => reader::view::changes,
        page::news::GetNews => reader::news::news,
        page::news::ListPdfs => reader::news::list_pdfs,
        page::news::StopIfHuge => reader::news::stop_if_huge,
        page::view::GetFraming => reader::view::frames::framing,
        page::view::GetSelection => reader::view::query::selection,
        page::view::GetAddresses => reader::view::query::addresses,
        page::view::Query => reader::view::query::query,

        // Acting
        page::act::Locate => crate::act::locate,
        page::act::FindNearest => crate::act::find_nearest,
        page::act::Aim => crate::act::aim,
        page::act::CheckHit => crate::act::check_hit,
        page::act::Synthesize => crate::act::synthesize,
        page::act::Arm => crate::act::arm,
        page::act::Disarm => crate::act::disarm,
        page::act::ReadFields => crate::act::read_fields,
        page::act::Focus => crate::act::focus,
        page::act::Edit => crate::act::edit,
        page::edit::SelectPassage => crate::act::select_passage,
        page::edit::FindDay => crate::act::find_day,
        page::edit::ReadBlocks => crate::act::read_blocks,
        page::act::FindOption => crate::act::find_option,
        page::act::Scroll => crate::act::scroll,
        page::act::TurnWheel => crate::act::turn_wheel,
        page::act::HasText => crate::act::has_text,
        page::act::CheckLeave => crate::act::check_leave,
        page::act::Traverse => crate::act::traverse,
        page::act::PeekCopy => crate::act::peek_copy,
        page::act::GetViewport => crate::act::viewport,

        page::offered::ListOffered => crate::offered::list,
        page::offered::CallOffered => crate::offered::call,

        // Safety
        page::guard::InspectControl => crate::guard::control::inspect,
        page::guard::InspectForm => crate::guard::control::inspect_form,
        page::guard::FindUndo => crate::guard::find_undo,
        page::guard::HasLink => crate::guard::has_link,
        page::guard::SecretValues => crate::guard::secret_values,
        page::guard::FindChallenge => crate::guard::find_challenge,
        page::guard::SetMark => crate::guard::mark::set,

        // Files, sight and Dev
        page::prose::ReadProse => reader::prose::read,
        page::transfer::HoldPart => crate::files::upload::hold,
        page::transfer::AttachFiles => crate::files::upload::attach,
        page::transfer::ListMedia => crate::files::media::list,
        page::transfer::ListPlaylists => crate::files::media::playlists,
        page::transfer::ReadBlob => crate::files::media::read_blob,
        page::sight::Cover => crate::sight::cover,
        page::sight::Uncover => crate::sight::uncover,
        page::sight::Measure => crate::sight::measure,
        page::dev::InspectStyles => crate::dev::styles::inspect,
        page::dev::AddCss => crate::dev::patch::add_css,
        page::dev::PatchElement => crate::dev::patch::patch,
        page::dev::Revert => crate::dev::patch::revert,
        page::dev::Highlight => crate::dev::highlight,
        page::dev::RunScript => crate::dev::run_script,

        // Workflows
        page::steps::Sight => crate::steps::sight,
        page::steps::Survey => crate::steps::survey,
        page::steps::GetLook => crate::steps::look,
        page::steps::Teach => crate::steps::recorder::teach,
        page::steps::AwaitPoint => crate::steps::pointing::await_point,
        page::steps::ReadList => crate::steps::lists::read,
        page::steps::FindEmptySpot => crate::steps::empty_spot,
        page::steps::GetStatus => crate::steps::status,
        page::Print => print,
    )
}

enum Answer {
    Ready(String),
    Pending(Pin<Box<dyn Future<Output = String>>>),
}

/// What a handler returns. `Kind` only keeps the two implementations apart.
trait Outcome<Reply, Kind> {
    fn answer(self, leased: bool) -> Answer;
}

impl<Reply: Serialize> Outcome<Reply, ()> for Result<Reply> {
    fn answer(self, leased: bool) -> Answer {
        Answer::Ready(encode(&self, leased))
    }
}

impl<Reply: Serialize, F: Future<Output = Result<Reply>> + 'static> Outcome<Reply, Answer> for F {
    fn answer(self, leased: bool) -> Answer {
        Answer::Pending(Box::pin(async move { encode(&self.await, leased) }))
    }
}

#[inline(never)]
fn handle<C: PageCall, O: Outcome<C::Reply, Kind>, Kind>(
    body: &JsValue,
    leased: bool,
    handler: impl FnOnce(C) -> O,
) -> Option<Answer> {
    Some(handler(json::read(body)?).answer(leased))
}

/// Lets one function write the envelope of every reply.
trait Writable {
    fn write(&self, writer: &mut Writer);
}

impl<T: Serialize> Writable for T {
    fn write(&self, writer: &mut Writer) {
        writer.value(self);
    }
}

fn encode<Reply: Serialize>(result: &Result<Reply>, leased: bool) -> String {
    envelop(result.as_ref().map(|reply| reply as _), leased)
}

/// A lease ends with its call, and its reply holds the call's.
#[inline(never)]
fn envelop(result: std::result::Result<&dyn Writable, &Error>, leased: bool) -> String {
    let mut writer = Writer::default();
    if leased {
        writer.raw(r#"{"Ok":["#);
        writer.value(&reader::refs::end_lease());
    }
    writer.raw(if result.is_ok() { r#"{"Ok":"# } else { r#"{"Err":"# });
    result.unwrap_or_else(|error| error).write(&mut writer);
    writer.close(if leased { "}]}" } else { "}" });
    writer.finish()
}

/// The dialog blocks the page, so the call is answered first.
fn print(_: page::Print) -> Result<()> {
    wasm_bindgen_futures::spawn_local(async {
        reader::timer::sleep(50).await;
        reader::dom::window().print().ok();
    });
    Ok(())
}

fn document(_: page::GetDocument) -> Result<page::Document> {
    let document = web_sys::window().and_then(|window| window.document());
    let document = document.ok_or_else(|| error!(PageGone, "The frame has no document. Look again."))?;
    Ok(page::Document {
        url: document.url().unwrap_or_default(),
        title: document.title(),
        content_type: document.content_type(),
    })
}
