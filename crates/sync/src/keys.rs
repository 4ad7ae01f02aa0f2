//! Encryption, all of which is `age`'s.
//!
//! A remote's key is a post-quantum identity of age's, kept there under the passphrase. Its public half is written nowhere, so
//! whoever lacks the passphrase can no more make a pack than read one.

use std::collections::BTreeMap;
use std::io::Read;

use age::pq::Identity;
use age::secrecy::{ExposeSecret, SecretString};
use age::{DecryptError, Decryptor, scrypt};
use parking_lot::Mutex;

use crate::name::KeyName;
use crate::secrets::Passphrase;

/// scrypt's cost as a power of two. It is fixed, since the slowest machine must open what the fastest has made.
const WORK_FACTOR: u8 = 18;

/// A passphrase, and the keys that it was tried on. Each try takes about a second.
pub struct Keyring {
    passphrase: Passphrase,
    work_factor: u8,
    tried: Mutex<BTreeMap<KeyName, Option<Identity>>>,
}

/// The keys of one remote. There are several if machines set it up at the same time.
pub(crate) struct Keys {
    pub for_writing: Identity,
    pub all: Vec<Identity>,
}

impl Keyring {
    /// One that has tried no key yet.
    pub fn new(passphrase: Passphrase) -> Self {
        Self { passphrase, work_factor: WORK_FACTOR, tried: Mutex::default() }
    }

    /// One whose new keys are quick to open, and so to guess. It is for tests.
    pub fn weak(passphrase: Passphrase) -> Self {
        Self { work_factor: 1, ..Self::new(passphrase) }
    }

    /// Whether it is that of `passphrase`.
    pub fn has(&self, passphrase: &Passphrase) -> bool {
        self.passphrase == *passphrase
    }

    /// A new key's name and bytes.
    pub(crate) fn make_key(&self) -> (KeyName, Vec<u8>) {
        let (identity, mut recipient) = (Identity::generate(), scrypt::Recipient::new(self.secret()));
        recipient.set_work_factor(self.work_factor);
        let text = format!("{}\n", identity.to_string().expose_secret());
        let bytes = age::encrypt(&recipient, text.as_bytes()).expect("encrypting into memory cannot fail");
        let name = KeyName(pifold_store::Hash::of(&bytes));
        self.tried.lock().insert(name, Some(identity));
        (name, bytes)
    }

    /// `None` if the passphrase is not that key's.
    pub(crate) fn open_key(&self, name: KeyName, bytes: &[u8]) -> Option<Identity> {
        let open = || {
            let mut passphrase = scrypt::Identity::new(self.secret());
            passphrase.set_max_work_factor(WORK_FACTOR + 2);
            String::from_utf8(age::decrypt(&passphrase, bytes).ok()?).ok()?.trim().parse().ok()
        };
        self.tried.lock().entry(name).or_insert_with(open).clone()
    }

    fn secret(&self) -> SecretString {
        self.passphrase.0.clone().into()
    }
}

impl Keys {
    pub fn encrypt(&self, plain: &[u8]) -> Vec<u8> {
        age::encrypt(&self.for_writing.to_public(), plain).expect("encrypting into memory cannot fail")
    }

    pub fn decrypt(&self, bytes: &[u8]) -> Result<Vec<u8>, DecryptError> {
        let identities = self.all.iter().map(|identity| identity as &dyn age::Identity);
        let mut plain = Vec::with_capacity(bytes.len());
        Decryptor::new_buffered(bytes)?.decrypt(identities)?.read_to_end(&mut plain)?;
        Ok(plain)
    }
}
