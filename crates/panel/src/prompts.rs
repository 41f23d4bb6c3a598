//! Cards for the questions that only the user can answer.

pub mod commitment;

use display::{typed, untrusted::revealed};
use leptos::{prelude::*, task::spawn_local};
use protocol::prompts::{Answer, AnswerPrompt, Prompt, Question};

use crate::{
    app::{self, app},
    browser, files,
    i18n::{t, tf, tn, variant},
    ui::*,
};

/// One card at a time: this conversation's first, then those of other tabs, schedules and bridge clients.
pub fn view() -> AnyView {
    let is_own = |prompt: &Prompt| app().chat.id.read().as_ref() == Some(&prompt.session);
    // A card stays until it is closed, so that another can never slide under a click that was meant for it.
    let shown = Memo::new(move |shown: Option<&Option<Prompt>>| {
        let prompts = app().prompts.read();
        let kept = prompts.iter().find(|prompt| shown.and_then(Option::as_ref) == Some(*prompt));
        kept.or_else(|| prompts.iter().find(|prompt| is_own(prompt))).or(prompts.first()).cloned()
    });
    keyed(
        move || shown.get().map(|prompt| (is_own(&prompt), prompt)),
        |shown| shown.map(|(is_own, prompt)| card(prompt, is_own)),
    )
}

struct Content {
    icon: &'static str,
    title: String,
    body: Vec<AnyView>,
    buttons: Vec<AnyView>,
}

fn card(prompt: Prompt, is_own: bool) -> AnyView {
    let asker = match &prompt.asker {
        Some(name) => Some(tf("prompt.asked_by", &[("name", &revealed(name))])),
        None => (!is_own).then(|| t("prompt.other_chat")),
    };
    let elsewhere = prompt.tab.filter(|&tab| app().tab.read().as_ref().is_none_or(|own| own.id != tab));
    let show_tab = elsewhere.map(|tab| button(t("prompt.show_tab"), move || browser::show_tab(tab)).style("quiet"));
    let queue = dynamic(|| match app().prompts.read().len() {
        0 | 1 => None,
        count => Some(badge(Tone::Plain, tn("prompt.more", count as u64 - 1))),
    });
    let Content { icon: symbol, title, body, buttons } = content(&prompt.id, prompt.question);
    announce_while_shown(format!("{} {title}", t("prompt.announce")));
    // The card takes no focus: a key press meant for the message box must not answer it.
    view! {
        <section class="card" aria-labelledby="card-title">
            {div("card-source", parts![asker.map(|asker| text("span", "", asker)), queue, show_tab])}
            <div class="card-head">{icon(symbol)}<h2 id="card-title">{title}</h2></div>
            <div class="card-body stack" tabindex="0">{body}</div>
            {actions(buttons)}
        </section>
    }
    .into_any()
}

/// A screen reader can still find the last announcement, so that of a closed card is taken back.
fn announce_while_shown(words: String) {
    let announcement = app().announcement;
    announcement.set(words.clone());
    on_cleanup(move || {
        if announcement.try_get_untracked().is_some_and(|said| said == words) {
            announcement.set(String::new());
        }
    });
}

fn answer(id: &str, answer: Answer) {
    app::run(AnswerPrompt { id: id.into(), answer });
    browser::focus("#message");
}

fn reply(id: &str, label: String, chosen: Answer) -> Button {
    let (id, kind) = (id.to_string(), serde_json::json!(chosen)["kind"].take());
    button(label, move || answer(&id, chosen.clone())).answer(kind.as_str().unwrap_or_default())
}

fn content(id: &str, question: Question) -> Content {
    let deny = || reply(id, t("prompt.deny"), Answer::Deny);
    let once = |label| reply(id, label, Answer::Once).primary();
    let grant_buttons = || parts![deny(), reply(id, t("prompt.always"), Answer::Always), once(t("prompt.once"))];
    let (icon, title, body, buttons) = match question {
        Question::Grant { site, act } => {
            let (title, about) =
                if act { ("prompt.act", "prompt.act_about") } else { ("prompt.read", "prompt.read_about") };
            ("shield", tf(title, &[("site", &site)]), parts![hint(t(about))], grant_buttons())
        }
        Question::Flow { from, to, data } => {
            let about = hint(tf("prompt.flow_about", &[("sources", &from.join(", "))]));
            ("send", tf("prompt.flow", &[("site", &to)]), parts![about, verbatim(revealed(&data))], grant_buttons())
        }
        Question::Commit { site, card, waivable, for_task } => {
            let task = for_task.then(|| reply(id, t("prompt.for_task"), Answer::Task).style("quiet apart"));
            let waive = waivable.then(|| reply(id, t("prompt.waive"), Answer::Always).style("quiet apart"));
            let buttons = parts![deny(), once(t("prompt.approve")), task, waive];
            (commitment::symbol(&card), commitment::title(&card), commitment::body(&site, *card), buttons)
        }
        Question::Clarify { question, options, reason } => {
            ("help", question, clarification(id, options, reason), Vec::new())
        }
        Question::Plan { steps, sites } => {
            let (body, approve) = plan(id, &steps, &sites);
            ("list", t("prompt.plan"), body, parts![deny(), approve])
        }
        Question::Handover { site, reason } => {
            let about = hint(tf("prompt.handover_about", &[("site", &site)]));
            let cancel = reply(id, t("common.cancel"), Answer::Deny);
            ("hand", variant("prompt.handover", reason), parts![about], parts![cancel, once(t("prompt.handed_back"))])
        }
        Question::PickFiles { site } => (
            "upload",
            tf("prompt.pick", &[("site", &site)]),
            parts![hint(t("prompt.pick_about"))],
            parts![deny(), picker(id)],
        ),
        Question::Confirm { title, detail } => {
            ("help", title, parts![text("p", "exact", revealed(&detail))], parts![deny(), once(t("prompt.approve"))])
        }
    };
    Content { icon, title, body, buttons }
}

fn clarification(id: &str, options: Vec<String>, reason: String) -> Vec<AnyView> {
    let options =
        each(options, |option| reply(id, revealed(&option), Answer::Text { text: option }).style("option").view());
    let (id, typed) = (id.to_string(), input(""));
    let own = form(
        parts![field(t("prompt.your_answer"), typed).required().placeholder(t("prompt.your_answer"))],
        t("composer.send"),
        move || app::change(AnswerPrompt { id: id.clone(), answer: Answer::Text { text: typed.get_untracked() } }),
    );
    parts![(!reason.is_empty()).then(|| hint(reason)), options, div("inline-form", parts![own])]
}

fn plan(id: &str, steps: &[String], sites: &[String]) -> (Vec<AnyView>, Button) {
    // The sites come first and in full, because approving grants them.
    let (step_rows, site_rows) = (steps.len().clamp(2, 7) as u32 + 1, sites.len().max(1) as u32);
    let (id, steps, sites) = (id.to_string(), input(steps.join("\n")), input(sites.join("\n")));
    let approve = button(t("prompt.approve_plan"), move || {
        let (steps, sites) = (typed::lines(&steps.get_untracked()), typed::lines(&sites.get_untracked()));
        answer(&id, Answer::Plan { steps, sites });
    });
    let sites = field(t("prompt.plan_sites"), sites).lines(site_rows).hint(t("prompt.plan_about"));
    (parts![sites, field(t("prompt.plan_steps"), steps).lines(step_rows)], approve.primary().answer("plan"))
}

fn picker(id: &str) -> AnyView {
    let id = id.to_string();
    file_button(button(t("common.choose_file"), || ()).primary(), "", true, move |chosen| {
        let id = id.clone();
        spawn_local(async move {
            match files::read_all(&chosen, 0, protocol::files::MAX_FILE_BYTES).await {
                Ok(picked) if picked.is_empty() => {}
                Ok(picked) => answer(&id, Answer::Files { files: picked.iter().map(files::Picked::data).collect() }),
                Err(error) => app::fail(&error),
            }
        });
    })
}
