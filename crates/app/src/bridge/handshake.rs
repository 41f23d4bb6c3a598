//! Mutual proof of the pairing token.
//!
//! Each side sends an HMAC of both nonces, so the token never crosses the socket and no proof can be used twice. A
//! proof also names its side, so that it cannot be reflected, and the port, so that a stranger on one port cannot
//! relay the exchange to the real bridge on another.

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, Mac};
use protocol::bridge::{
    Token,
    relay::{Challenge, Hello, VERSION, Welcome},
};
use sha2::Sha256;

const DIALLER: &str = "dialler";
const BRIDGE: &str = "bridge";

/// One connection's handshake, from either side.
pub struct Handshake<'a> {
    pub token: &'a Token,
    pub port: u16,
    pub challenge: &'a Challenge,
}

impl Handshake<'_> {
    /// The dialler's answer to the challenge. `nonce` must be fresh and random.
    pub fn hello(&self, nonce: String) -> Hello {
        Hello { version: VERSION, proof: self.prove(DIALLER, &nonce), nonce }
    }

    /// The bridge's answer, if the dialler has proved itself.
    pub fn welcome(&self, hello: &Hello) -> Option<Welcome> {
        let proved = hello.version == VERSION && self.verify(DIALLER, &hello.nonce, &hello.proof);
        proved.then(|| Welcome { proof: self.prove(BRIDGE, &hello.nonce) })
    }

    /// Whether the bridge has proved itself.
    pub fn trusts(&self, hello: &Hello, welcome: &Welcome) -> bool {
        self.challenge.version == VERSION && self.verify(BRIDGE, &hello.nonce, &welcome.proof)
    }

    fn prove(&self, side: &str, nonce: &str) -> String {
        BASE64_STANDARD.encode(self.mac(side, nonce).finalize().into_bytes())
    }

    fn verify(&self, side: &str, nonce: &str, proof: &str) -> bool {
        BASE64_STANDARD.decode(proof).is_ok_and(|proof| self.mac(side, nonce).verify_slice(&proof).is_ok())
    }

    fn mac(&self, side: &str, nonce: &str) -> Hmac<Sha256> {
        let mut mac = Hmac::<Sha256>::new_from_slice(self.token.reveal().as_bytes()).expect("HMAC takes any key");
        // As a JSON array, no nonce can pass for part of another field.
        let message = serde_json::json!(["tabwright", side, self.port, self.challenge.nonce, nonce]);
        mac.update(message.to_string().as_bytes());
        mac
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn token(digit: &str) -> Token {
        digit.repeat(64).parse().unwrap()
    }

    fn challenge(nonce: &str) -> Challenge {
        Challenge { version: VERSION, nonce: nonce.into() }
    }

    #[test]
    fn both_sides_prove_themselves() {
        let handshake = Handshake { token: &token("a"), port: 4000, challenge: &challenge("one") };
        let hello = handshake.hello("two".into());
        assert!(handshake.trusts(&hello, &handshake.welcome(&hello).unwrap()));
    }

    #[test]
    fn a_proof_holds_for_one_token_port_challenge_and_version() {
        let bridge = Handshake { token: &token("a"), port: 4000, challenge: &challenge("one") };
        for dialler in [
            Handshake { token: &token("b"), ..bridge },
            Handshake { port: 4001, ..bridge },
            Handshake { challenge: &challenge("earlier"), ..bridge },
        ] {
            assert!(bridge.welcome(&dialler.hello("two".into())).is_none());
        }
        assert!(bridge.welcome(&Hello { version: VERSION + 1, ..bridge.hello("two".into()) }).is_none());
    }

    #[test]
    fn a_stranger_cannot_reflect_or_replay_a_proof() {
        let handshake = Handshake { token: &token("a"), port: 4000, challenge: &challenge("one") };
        let hello = handshake.hello("two".into());
        assert!(!handshake.trusts(&hello, &Welcome { proof: hello.proof.clone() }));
        assert!(!handshake.trusts(&hello, &Welcome { proof: String::new() }));
        let earlier = handshake.welcome(&handshake.hello("earlier".into())).unwrap();
        assert!(!handshake.trusts(&hello, &earlier));
    }
}
