//! Opening a remote's keys, and setting up a remote that is empty.

use pifold_store::Hash;

use crate::error::Error;
use crate::keys::{Keyring, Keys};
use crate::ledger::Ledger;
use crate::remote::Remote;
use crate::report::Report;
use crate::survey::Survey;

/// Each takes a second to try.
const KEY_LIMIT: usize = 16;
const KEY_LIMIT_BYTES: u64 = 4096;

/// If this fails, it has changed nothing. Only if a person has asked is a remote set up that was in use and is empty
/// now, and is a known key read again.
pub(crate) fn unlock(
    remote: &dyn Remote,
    keyring: &Keyring,
    is_asked_for: bool,
    survey: &Survey,
    ledger: &mut Ledger,
    report: &mut Report,
) -> Result<Keys, Error> {
    let was_in_use = !ledger.keys.is_empty();
    // Unless a pack shows that it is the same remote, a key that is gone from it belongs to a former one.
    if !ledger.packs.keys().any(|name| survey.packs.contains_key(name)) {
        ledger.keys.retain(|name, _| survey.keys.contains_key(name));
    }
    for (&name, &bytes) in survey.keys.iter().filter(|(_, bytes)| **bytes <= KEY_LIMIT_BYTES).take(KEY_LIMIT)
    {
        if !ledger.keys.contains_key(&name) && bytes > 0 {
            match remote.get(&name.to_string())? {
                Some(bytes) if Hash::of(&bytes) == name.0 => _ = ledger.keys.insert(name, bytes),
                _ => report.skip(name, "it is damaged or half-written"),
            }
        }
    }
    if ledger.keys.is_empty() {
        refuse_set_up(remote, survey, was_in_use && !is_asked_for)?;
        let (name, bytes) = keyring.make_key();
        ledger.keys.insert(name, bytes);
        report.is_new_remote = true;
    }

    let mut opened = Vec::new();
    for (&name, bytes) in &ledger.keys {
        match keyring.open_key(name, bytes) {
            Some(identity) => opened.push((name, bytes, identity)),
            None => report.skip(name, "it is a key with another passphrase"),
        }
    }
    let Some((_, _, first)) = opened.first() else { return Err(Error::WrongKey(remote.name())) };
    for (name, bytes, _) in &opened {
        let mut is_sound = survey.keys.get(name) == Some(&(bytes.len() as u64));
        // Damage can keep the size. This machine would not miss the key, and a new one can read nothing without it.
        if is_sound && is_asked_for {
            is_sound = remote.get(&name.to_string())?.is_some_and(|there| Hash::of(&there) == name.0);
        }
        if !is_sound {
            remote.put(&name.to_string(), bytes.to_vec())?;
        }
    }
    Ok(Keys {
        for_writing: first.clone(),
        all: opened.iter().map(|(_, _, identity)| identity.clone()).collect(),
    })
}

fn refuse_set_up(remote: &dyn Remote, survey: &Survey, may_be_unmounted: bool) -> Result<(), Error> {
    let remote = remote.name();
    if !survey.packs.is_empty() {
        return Err(Error::Refused(format!(
            "{remote} has packs, but no sound key; if it is still being copied, wait, and else run `pifold sync` on a machine that has used it"
        )));
    }
    if let Some(name) = survey.strangers.first() {
        return Err(Error::Refused(format!(
            "{remote} is no remote of pifold's, and holds {name:?}; name a new or empty folder or prefix"
        )));
    }
    if may_be_unmounted {
        let cause = "it is empty now; if that is meant, `pifold sync REMOTE` sets it up anew".to_owned();
        return Err(Error::Unreachable { remote, cause });
    }
    Ok(())
}
