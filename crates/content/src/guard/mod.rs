//! The facts that the safety rules need from a page. They are judged in the background.

pub mod control;
mod fields;
pub mod mark;
mod selection;
mod surroundings;

use protocol::{
    Result,
    page::guard::{FindChallenge, FindUndo, HasLink, SecretValues},
    prompts::Handover,
    safety::SecretKind,
};
use reader::{
    dom,
    js::{self, Dynamic},
};
use web_sys::{Element, Node};

/// No more inputs than this are looked at for secrets, since that is done before each tool call.
const MAX_INPUTS: usize = 300;
const CAPTCHA: &str = "iframe[src*='captcha' i]:not([src*='size=invisible']),iframe[src*='challenges.cloudflare'],\
    iframe[src*='arkoselabs'],.g-recaptcha:not(button),.h-captcha,.cf-turnstile,img[src*='captcha' i],\
    input[name*='captcha' i],div[id*='captcha' i]";
const CAPTCHA_PROOF: &str = "[name$='captcha-response'],[name='cf-turnstile-response']";

/// What `selector` matches under `root`, short of shadow roots, which take a walk of the whole page to find.
fn find(root: &Node, selector: &str) -> impl Iterator<Item = Element> + use<> {
    let list = root.invoke("querySelectorAll", &[selector.into()]);
    let count = if list.is_object() { list.number("length") as u32 } else { 0 };
    (0..count).filter_map(move |at| js::as_element(list.invoke("item", &[at.into()])))
}

pub fn has_link(HasLink { url }: HasLink) -> Result<bool> {
    let links = dom::query_all("a[href],area[href]")?;
    Ok(links.iter().any(|link| link.string("href") == url && !link.flag("isContentEditable")))
}

pub fn secret_values(_: SecretValues) -> Result<Vec<String>> {
    let inputs = find(&dom::document(), "input:not([type=hidden],[type=checkbox],[type=radio])").take(MAX_INPUTS);
    let filled = inputs.map(|input| (input.string("value"), input)).filter(|(value, _)| !value.is_empty());
    Ok(filled.filter(|(_, input)| dom::is_secret(input)).map(|(value, _)| value).collect())
}

pub fn find_undo(_: FindUndo) -> Result<Option<String>> {
    const OFFERS: &str = ":is([role=status],[role=alert],[aria-live],[class*=notice i],[class*=toast i],\
        [class*=snack i],[class*=flash i]) :is(a[href],button,[role=button])";
    const UNDO: [&str; 8] = ["undo", "rückgängig", "deshacer", "desfazer", "annuler l", "ongedaan", "撤销", "元に戻す"];
    let names = find(&dom::document(), OFFERS).take(20).filter(dom::is_visible).map(|offer| dom::name(&offer));
    Ok(names.filter(|name| name.len() < 60).find(|name| UNDO.iter().any(|word| js::fold(name).starts_with(word))))
}

pub fn find_challenge(_: FindChallenge) -> Result<Option<Handover>> {
    let solved = dom::query_all(CAPTCHA_PROOF)?.iter().any(|proof| !proof.string("value").is_empty());
    if !solved && dom::query_all(CAPTCHA)?.iter().any(dom::is_visible) {
        return Ok(Some(Handover::Captcha));
    }
    let inputs = dom::query_all("input")?;
    Ok(inputs.iter().take(MAX_INPUTS).filter(|input| dom::is_visible(input)).find_map(|input| {
        match fields::secret(input)? {
            SecretKind::Password => Some(Handover::Login),
            SecretKind::OneTimeCode => Some(Handover::SecondFactor),
            _ => None,
        }
    }))
}
