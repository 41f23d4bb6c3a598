//! Judges the controls that `bench/controls/collect.js` found, one JSON object a line, and prints each one's class and
//! the sentence of its card.

use policy::commit::{Trigger, act_of, deed};
use protocol::{page::guard::Control, receipt::Consequence};
use serde::Deserialize;

#[derive(Deserialize)]
struct Collected {
    trigger: String,
    facts: Control,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for line in std::io::stdin().lines() {
        let Collected { trigger, facts } = serde_json::from_str(&line?)?;
        match act_of(&facts, if trigger == "enter" { Trigger::Enter } else { Trigger::Click }, false) {
            None => println!("harmless"),
            Some(act) if act.consequence() == Consequence::Ordinary => println!("ordinary\t{}", deed(&facts, act)),
            Some(act) => println!("grave\t{}", deed(&facts, act)),
        }
    }
    Ok(())
}
