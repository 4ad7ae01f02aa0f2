//! The keys that join sessions into a project, as `store-format/README.md` specifies them.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use pifold_store::Hash;

pub(crate) fn of_commit(hex: &str) -> Hash {
    Hash::of(format!("commit:{hex}").as_bytes())
}

/// `None` for a remote that is only a path, which means nothing elsewhere.
pub(crate) fn of_remote(url: &str) -> Option<Hash> {
    Some(Hash::of(format!("remote:{}", host_and_path(url)?).as_bytes()))
}

pub(crate) fn of_folder(folder: &Path) -> Hash {
    Hash::of(&[&b"folder:"[..], &[0; 16], folder.as_os_str().as_bytes()].concat())
}

fn host_and_path(url: &str) -> Option<String> {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        // As scp writes it: `git@host:path`.
        None => url.split_once(':').filter(|(authority, _)| !authority.contains('/'))?,
    };
    let host = authority.rsplit_once('@').map_or(authority, |(_, host)| host);
    let host = match host.rsplit_once(':') {
        Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
        _ => host,
    };
    if host.is_empty() {
        return None;
    }
    let path = path.trim_matches('/');
    Some(format!("{}/{}", host.to_lowercase(), path.strip_suffix(".git").unwrap_or(path)))
}

#[cfg(test)]
mod tests {
    use super::host_and_path;

    #[test]
    fn each_spelling_of_a_remote_gives_one_key() {
        for url in [
            "https://example.com/team/shop",
            "https://user:p@ss@Example.com:8443/team/shop.git/",
            "ssh://git@example.com:22/team/shop.git",
            "git@example.com:team/shop.git",
            "example.com:/team/shop",
        ] {
            assert_eq!(host_and_path(url).as_deref(), Some("example.com/team/shop"), "{url}");
        }
        for url in ["/srv/shop.git", "../shop", "file:///srv/shop", "./odd:name"] {
            assert_eq!(host_and_path(url), None, "{url}");
        }
    }
}
