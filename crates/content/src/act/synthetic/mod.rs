//! Synthetic input, for Firefox and for Chrome when the debugger cannot attach.
//!
//! A browser runs few default actions for events that a script makes, so this module runs them itself.

mod caret;
mod drag;
mod hover;
mod keyboard;
mod pointer;

pub use keyboard::{offer, press_named, shortcut, strike};
pub use pointer::{capture, turn_wheel};
use protocol::{
    Result,
    input::{InputEvent, Modifiers},
    page::act::Synthesize,
};

use super::{edit, focus, watch};

pub async fn synthesize(call: Synthesize) -> Result<()> {
    watch::stay_armed();
    // Taken out of its cell, since the page's handlers can call back in while an event is dispatched.
    let mut pointer = pointer::STATE.take();
    let mut space_pressed = false;
    // Only a hover pays for going through the page's styles. A click has no need of them.
    if let [InputEvent::Move(at)] = call.events[..] {
        reader::dom::at_point(at.x, at.y).inspect(hover::enter);
    }
    let mut typed = false;
    for event in call.events {
        // Editors draw one edit in a microtask, and lose the next if it comes before that.
        if std::mem::replace(&mut typed, matches!(event, InputEvent::Text(_) | InputEvent::KeyUp(_))) {
            reader::timer::give_way().await;
        }
        if let InputEvent::KeyDown(key) | InputEvent::KeyUp(key) = &event {
            pointer.held = key.modifiers;
        }
        match event {
            InputEvent::Move(at) | InputEvent::Drag(at) => pointer.move_to(at),
            InputEvent::Down(at, button, count) => pointer.press(at, button, count),
            InputEvent::Up(at, button, count) => pointer.release(at, button, count),
            InputEvent::KeyDown(key) => space_pressed = keyboard::down(&key) && key.key == " ",
            InputEvent::KeyUp(key) => keyboard::up(&key, std::mem::take(&mut space_pressed)),
            InputEvent::Text(text) => edit::insert(&focus::current(), &text),
        }
    }
    pointer.held = Modifiers::NONE;
    pointer::STATE.set(pointer);
    Ok(())
}
