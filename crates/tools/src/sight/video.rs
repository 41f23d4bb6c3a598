//! A WebM video of a conversation's tab, which the user starts and stops.
//!
//! It is made of screenshots, so it needs no further permission, works in a background tab and in both browsers, and
//! has secret fields covered. The price is a few frames a second, and no sound.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use gate::{Cx, DirectKey};
use protocol::{Code, Result, bail, error};
use runtime::{Env, Session};

use super::{
    capture::{Viewer, capture},
    reel::Reel,
    webm,
};
use crate::{
    files::{self, File},
    state,
};

const TICK_MS: u64 = 250;
const WIDTH: f64 = 1_280.0;
const MAX_MS: u64 = 30 * 60_000;
const MAX_BYTES: usize = 100 << 20;

pub(crate) struct Film {
    /// The user asked for it.
    key: DirectKey,
    reel: Reel,
    /// The session as the latest action saw it, whose tab the video follows.
    session: RefCell<Option<Rc<Session>>>,
    clicks: RefCell<Vec<(f64, f64)>>,
    ended: Cell<bool>,
}

fn film_of(env: &Env, session: &Session) -> Option<Rc<Film>> {
    state::worker(env).films.borrow().get(&session.id).cloned()
}

pub fn is_filming(env: &Env, session: &Session) -> bool {
    film_of(env, session).is_some()
}

pub(super) fn note_click(cx: &Cx, x: f64, y: f64) {
    if let Some(film) = film_of(&cx.env, &cx.session) {
        film.clicks.borrow_mut().push((x, y));
        film.session.replace(Some(cx.session.clone()));
    }
}

/// Returns what to tell the user.
pub async fn start_video(env: &Rc<Env>, key: DirectKey, session: &Rc<Session>) -> Result<String> {
    if is_filming(env, session) {
        bail!(InvalidArgument, "This conversation is being recorded already. Stop that recording first.");
    }
    let film = Rc::new(Film {
        key,
        reel: Reel::default(),
        session: Some(session.clone()).into(),
        clicks: RefCell::default(),
        ended: Cell::default(),
    });
    shoot(env, &film).await?;
    state::worker(env).films.borrow_mut().insert(session.id.clone(), film.clone());
    env.spawn(roll(env.clone(), session.clone(), film));
    Ok("Recording this tab, without sound.".into())
}

async fn shoot(env: &Env, film: &Film) -> Result<()> {
    let tab = film.session.borrow().as_ref().and_then(|session| session.tab.get());
    let tab = tab.ok_or_else(|| error!(NotFound, "This conversation has no tab. Open a page first."))?;
    env.ports.tabs.get(tab).await?;
    let capture = capture(Viewer::User { direct: film.key.open(env), tab, filming: true }, |_| None).await?;
    film.reel.add(&capture, &film.clicks.take(), WIDTH, env.now()).await
}

/// At a limit, or when the tab closes, the video is saved rather than lost.
async fn roll(env: Rc<Env>, session: Rc<Session>, film: Rc<Film>) {
    let _awake = env.ports.host.keep_awake();
    let deadline = env.now() + MAX_MS;
    loop {
        env.ports.clock.sleep(TICK_MS).await;
        if film.ended.get() {
            return;
        }
        // A page that is loading cannot be pictured, and the last frame stands for it.
        let over = shoot(&env, &film).await.is_err_and(|error| matches!(error.code, Code::NotFound | Code::Stopped));
        let bytes: usize = film.reel.stills.borrow().iter().map(|still| still.webp.len()).sum();
        if !film.ended.get() && (over || bytes > MAX_BYTES || env.now() > deadline) {
            let message = stop_video(&env, &session, None).await.unwrap_or_else(|error| error.message);
            return env.ports.host.notify("The recording has ended", &message);
        }
    }
}

/// Saves the video. Returns what to tell the user.
pub async fn stop_video(env: &Rc<Env>, session: &Rc<Session>, name: Option<&str>) -> Result<String> {
    let film = state::worker(env).films.borrow_mut().remove(&session.id);
    let film = film.ok_or_else(|| error!(NotFound, "Nothing is being recorded in this conversation."))?;
    film.ended.set(true);
    shoot(env, &film).await.ok();
    let bytes = webm::write(&film.reel.stills.borrow(), film.reel.size.get().unwrap_or_default(), env.now() + TICK_MS);
    let bytes = bytes.ok_or_else(|| error!(Unsupported, "This browser cannot encode the frames of a video."))?.into();
    let name = files::with_extension(name.unwrap_or("recording"), "webm");
    let saved = files::save_for_user(env, File { name, mime: "video/webm".into(), bytes, ..File::default() }).await?;
    Ok(format!("Saved {} to your downloads.", saved.name))
}
