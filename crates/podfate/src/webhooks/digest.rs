//! The digest that identifies a request in a recording without revealing it.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Mutex, PoisonError};

use anyhow::anyhow;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use podfate_data::Value;
use ring::digest::{SHA256, digest};
use ring::pbkdf2;
use ring::rand::{SecureRandom, SystemRandom};

/// PBKDF2 rounds. Whoever has the file and the rest of the request can test guesses at a password, so each guess must
/// be slow. Format 2 fixes this number.
const ROUNDS: NonZeroU32 = NonZeroU32::MIN.saturating_add(99_999);
const BYTES: usize = 12;

/// How much work a digest takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cost {
    /// For a request with nothing sensitive in it.
    Quick,
    Slow,
}

impl Cost {
    /// What its digests start with.
    pub(super) fn prefix(self) -> &'static str {
        match self {
            Cost::Quick => "sha256:",
            Cost::Slow => "pbkdf2:",
        }
    }
}

/// Makes the digests of one recording.
#[derive(Default)]
pub(super) struct Digester {
    pub(super) salt: String,
    /// Slow digests by quick ones, since several webhooks get the same request.
    known: Mutex<HashMap<String, String>>,
}

impl Digester {
    pub(super) fn with_salt(salt: &str) -> Digester {
        Digester { salt: salt.into(), known: Mutex::default() }
    }

    pub(super) fn with_new_salt() -> anyhow::Result<Digester> {
        let mut salt = [0; 16];
        SystemRandom::new().fill(&mut salt).map_err(|_| anyhow!("the system gives no random numbers"))?;
        Ok(Digester::with_salt(&STANDARD_NO_PAD.encode(salt)))
    }

    pub(super) fn digest(&self, request: &Value, cost: Cost) -> String {
        let written = |bytes: &[u8]| format!("{}{}", cost.prefix(), STANDARD_NO_PAD.encode(&bytes[..BYTES]));
        let hash = digest(&SHA256, format!("{}{request}", self.salt).as_bytes());
        let quick = written(hash.as_ref());
        if cost == Cost::Quick {
            return quick;
        }
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(slow) = known().get(&quick) {
            return slow.clone();
        }
        let mut slow = [0; BYTES];
        pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA256, ROUNDS, self.salt.as_bytes(), hash.as_ref(), &mut slow);
        known().entry(quick).or_insert(written(&slow)).clone()
    }
}
