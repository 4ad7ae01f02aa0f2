//! Secrets in a URL: a password before the host, the path of a webhook, or a key that ends the path of an API.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::looks::{is_number, is_random, is_stand_in};
use super::{Spans, head, is_listed, leading, place_in, tail};

const LONGEST_URL: usize = 600;
const OPENING: &str = "://";

static OPENINGS: LazyLock<Finder> = LazyLock::new(|| Finder::new(OPENING));
static TCP_HOSTS: LazyLock<Finder> = LazyLock::new(|| Finder::new("@tcp("));

pub fn find(text: &str, found: &mut Spans) {
    for at in OPENINGS.find_iter(text.as_bytes()) {
        let rest = head(&text[at + OPENING.len()..], LONGEST_URL);
        let url = leading(rest, |c| c.is_ascii_graphic() && !"\"'`\\<>".contains(c));
        let url = url.split(OPENING).next().unwrap_or(url);
        for secret in password(url).into_iter().chain(webhook_secret(url)).chain(key_in_path(url)) {
            found.push(place_in(text, secret));
        }
    }
    // Go's MySQL driver has no scheme.
    for at in TCP_HOSTS.find_iter(text.as_bytes()) {
        let before =
            tail(&text[..at], 100).rsplit([' ', '"', '\'', '`', '=', '\n']).next().unwrap_or_default();
        if let Some((_, password)) = before.split_once(':').filter(|(_, password)| is_password(password)) {
            found.push(place_in(text, password));
        }
    }
}

/// The password in `user:password@host`, which may itself hold `@` and `/`, or a token that stands alone there.
fn password(url: &str) -> Option<&str> {
    let user = leading(url, |c| !":/?#[".contains(c));
    let Some(rest) = url[user.len()..].strip_prefix(':') else {
        return user.split_once('@').map(|(token, _)| token).filter(|token| is_random(token));
    };
    let first_end = rest.find('@')?;
    let authority_end = rest[first_end..].find(['/', '?']).map_or(rest.len(), |at| first_end + at);
    let ends_host = |host: &str| host.contains(['.', ':']) || authority_end == rest.len();
    let seen = if ends_host(&rest[first_end..authority_end]) {
        &rest[..authority_end]
    } else {
        rest.split('?').next()?
    };
    let (password, _) = seen.rsplit_once('@')?;
    let is_port =
        password.split_once(['/', '?']).is_some_and(|(port, _)| is_number(port) || is_stand_in(port));
    (!is_port && is_password(password)).then_some(password)
}

fn is_password(text: &str) -> bool {
    !text.is_empty() && !is_stand_in(text) && !is_listed(text, "password pass pwd secret token %s")
}

fn key_in_path(url: &str) -> Option<&str> {
    let (api, key) = url.rsplit_once('/')?;
    let follows_version =
        api.rsplit_once("/v").is_some_and(|(_, version)| version.len() == 1 && is_number(version));
    (follows_version && key.len() >= 32 && !key.contains(['?', '.']) && is_random(key)).then_some(key)
}

/// Whoever knows a webhook's path can post to it.
fn webhook_secret(url: &str) -> Option<&str> {
    let (address, _) = url.split_once('?').unwrap_or((url, ""));
    let (host, path) = address.split_once('/')?;
    let is_hook = |part: &str| part.starts_with("hook") || part.starts_with("webhook");
    if !host.split('.').any(is_hook) && !path.split('/').any(is_hook) {
        return None;
    }
    let is_secret = |part: &&str| part.len() >= 20 && is_random(part) && !is_stand_in(part);
    let first = path.split('/').find(is_secret)?;
    Some(path[place_in(path, first).start..].trim_end_matches([')', ',', '.', ';', ']']))
}
