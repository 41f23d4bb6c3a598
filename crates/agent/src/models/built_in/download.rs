//! Fetching weights piece by piece, so that whatever ends a download loses one piece at most.

use futures::StreamExt;
use protocol::{Code, Error, Result, bail, built_in::Stage, error};
use runtime::{
    Env,
    ports::{Engine, HttpRequest},
};
use sha2::{Digest, Sha256};

use super::{Source, engine, forget, report, size};

const PIECE: usize = 8 << 20;
const SILENCE_MS: u64 = 60_000;
/// In a row, with no piece gained.
const MAX_RETRIES: u32 = 3;
const FIRST_WAIT_MS: u64 = 1000;

/// Fetches what is missing, and checks the whole. What could not be resumed is deleted.
pub async fn complete(env: &Env, source: &Source) -> Result<()> {
    let engine = engine(env)?;
    let fetched = async {
        fetch_all(env, &*engine, source).await?;
        check(env, &*engine, source).await
    };
    let outcome = fetched.await;
    if outcome.as_ref().is_err_and(|fault| fault.code == Code::InvalidArgument || source.sha256.is_none()) {
        forget(env).await?;
    }
    outcome
}

async fn fetch_all(env: &Env, engine: &dyn Engine, source: &Source) -> Result<()> {
    let (mut held, mut retries) = (engine.pieces().await?.iter().sum::<u64>(), 0);
    while held < source.bytes {
        let before = held;
        let Err(fault) = fetch_rest(env, engine, source, &mut held).await else { break };
        if held > before {
            retries = 0;
        }
        let name = &source.name;
        match fault.code {
            Code::LimitExceeded => bail!(
                LimitExceeded,
                "The disk is full after {} of {name}. Free {}, and try again.",
                size(held),
                size(source.bytes - held)
            ),
            Code::Network if source.sha256.is_none() => {
                bail!(NotFound, "{name} could not be read to its end. Choose the file again.")
            }
            Code::Network if retries == MAX_RETRIES => bail!(
                Network,
                "The download broke off at {} of {}: {}. What came is kept, so check your connection and resume.",
                size(held),
                size(source.bytes),
                fault.message
            ),
            Code::Network => env.ports.clock.sleep(FIRST_WAIT_MS << retries).await,
            _ => return Err(fault),
        }
        retries += 1;
    }
    Ok(())
}

/// One request, from the byte `held`. A `NETWORK_ERROR` may pass, and its message is a clause.
async fn fetch_rest(env: &Env, engine: &dyn Engine, source: &Source, held: &mut u64) -> Result<()> {
    let broke = |why: &str| Error::new(Code::Network, why);
    let silent = || broke("nothing came for a minute");
    let headers = Vec::from_iter((*held > 0).then(|| ("range".into(), format!("bytes={held}-"))));
    let request = HttpRequest { headers, follow_redirects: true, ..HttpRequest::new("GET", &source.url) };
    let response = env.within(SILENCE_MS, crate::direct(env).send(request)).await.ok_or_else(silent)?;
    let mut response = response.map_err(|_| broke("the server cannot be reached"))?;
    // A server that knows no ranges starts again.
    let mut known = match response.status {
        200 => *held,
        206 => 0,
        status @ (408 | 429 | 500..) => return Err(broke(&format!("the server failed with HTTP {status}"))),
        status => bail!(
            NotFound,
            "The hub does not give out {} (HTTP {status}). It may need a sign-in: remove it here, download it yourself and choose the file.",
            source.name
        ),
    };
    let mut buffer = Vec::new();
    while *held < source.bytes {
        let wanted = (source.bytes - *held).min(PIECE as u64) as usize;
        while buffer.len() < wanted {
            let bytes = env.within(SILENCE_MS, response.body.next()).await.ok_or_else(silent)?;
            let bytes = bytes.and_then(Result::ok).ok_or_else(|| broke("the connection was cut"))?;
            let skipped = known.min(bytes.len() as u64);
            known -= skipped;
            buffer.extend_from_slice(&bytes[skipped as usize..]);
        }
        if *held == 0 && !buffer.starts_with(b"GGUF") {
            return Err(error!(InvalidArgument, "{} is not in the GGUF format. Choose a model that is.", source.name));
        }
        let rest = buffer.split_off(wanted);
        engine.write((*held / PIECE as u64) as usize, std::mem::replace(&mut buffer, rest)).await?;
        *held += wanted as u64;
        report(env, source.stage(), *held);
    }
    Ok(())
}

/// Reads the pieces back, so that it checks the disk too.
async fn check(env: &Env, engine: &dyn Engine, source: &Source) -> Result<()> {
    let Some(expected) = &source.sha256 else { return Ok(()) };
    let mut hash = Sha256::new();
    for piece in 0..engine.pieces().await?.len() {
        report(env, Stage::Checking, (piece * PIECE) as u64);
        hash.update(engine.read(piece).await?);
    }
    if String::from_iter(hash.finalize().iter().map(|byte| format!("{byte:02x}"))) != *expected {
        bail!(
            InvalidArgument,
            "The download of {} is damaged: its SHA-256 is not the one that the hub stated. It was deleted, so download it again.",
            source.name
        );
    }
    Ok(())
}
