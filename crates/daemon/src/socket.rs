//! Where a store's socket is, and that only its owner can reach it.

use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use rustix::process::geteuid;

/// macOS allows 103 bytes, and Linux 107.
const PATH_LIMIT_BYTES: usize = 100;

/// The socket of the store in the folder `store`.
pub fn path_for(store: &Path) -> PathBuf {
    // Two spellings of one store must lead to one socket.
    let store = store.canonicalize().unwrap_or_else(|_| store.to_owned());
    let inside = store.join("daemon.sock");
    if inside.as_os_str().len() <= PATH_LIMIT_BYTES {
        return inside;
    }
    // Not `TMPDIR`, which differs between two programs of one person.
    let name = blake3::hash(store.as_os_str().as_bytes()).to_hex();
    format!("/tmp/pifold-{}/{}.sock", geteuid().as_raw(), &name[..24]).into()
}

/// Listens at `path`. The caller holds the store's lock, so a socket that is there is a dead daemon's.
pub fn listen(path: &Path) -> io::Result<UnixListener> {
    let folder = path.parent().expect("a socket's path names a file");
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let metadata = folder.symlink_metadata()?;
    if !metadata.is_dir() || metadata.uid() != geteuid().as_raw() {
        return Err(io::Error::other("its folder belongs to another user"));
    }
    let _ = fs::remove_file(path);
    let listener = UnixListener::bind(path)?;
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    Ok(listener)
}

/// The process at the other end, which must be of this user. Its id is unknown in another namespace.
pub fn peer(stream: &UnixStream) -> io::Result<Option<i32>> {
    let (pid, uid, _) = unix_cred::get_peer_pid_ids(stream)?;
    if uid != geteuid().as_raw() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "another user is at the other end"));
    }
    Ok(pid.filter(|&pid| pid > 0))
}
