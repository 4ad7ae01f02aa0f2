//! Real repositories, which are moved, cloned and removed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pifold_project::{Checkouts, ProjectReader, Projects, note_projects};
use pifold_store::{Archive, FileId, SharedStore, Store};
use serde_json::json;
use tempfile::TempDir;

struct Home {
    path: PathBuf,
    store: SharedStore,
    checkouts: Checkouts,
    /// One for the whole test, so that an answer that it wrongly kept would show.
    reader: ProjectReader,
    _scratch: TempDir,
}

impl Home {
    fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().canonicalize().unwrap();
        let store = SharedStore::from(Store::open(&path.join("store")).unwrap());
        let checkouts = Checkouts::new(Some(&path));
        let reader = ProjectReader::new(store.clone(), checkouts.clone());
        Self { path, store, checkouts, reader, _scratch: scratch }
    }

    /// Runs git in `folder`, which is made if need be.
    fn git(&self, folder: &str, arguments: &str) {
        fs::create_dir_all(self.path.join(folder)).unwrap();
        let mut git = Command::new("git");
        git.args(["-c", "user.name=t", "-c", "user.email=t@example.com"]).args(arguments.split(' '));
        let output = git.current_dir(self.path.join(folder)).env("HOME", &self.path).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    fn repository(&self, folder: &str, first_message: &str) {
        self.git(folder, "init");
        self.git(folder, &format!("commit --allow-empty -m {first_message}"));
    }

    fn write_session(&self, number: usize, folder: &str) -> FileId {
        let (cwd, path) = (self.path.join(folder), self.path.join(format!("{number}.jsonl")));
        fs::create_dir_all(&cwd).unwrap();
        let timestamp = format!("2026-01-01T00:00:{number:02}Z");
        let header =
            json!({ "type": "session", "version": 3, "id": path, "cwd": cwd, "timestamp": timestamp });
        fs::write(&path, format!("{header}\n")).unwrap();
        self.store.write(|store| {
            store.take(&path).unwrap();
            store.present_at(&path).unwrap().id()
        })
    }

    /// Stores a session that worked in `folder`, as the first release did: with no project.
    fn old_session(&self, folder: &str) -> FileId {
        self.write_session(self.store.read(|store| store.files().count()), folder)
    }

    fn session(&self, folder: &str) -> FileId {
        let file = self.old_session(folder);
        self.look();
        file
    }

    fn look(&self) {
        note_projects(&self.store, &self.checkouts, |_| true).unwrap();
    }

    fn projects(&self) -> Projects {
        self.reader.read()
    }

    #[track_caller]
    fn assert_around(&self, folder: &str, files: &[FileId]) {
        assert_eq!(self.projects().files_around(&self.path.join(folder)), files.iter().copied().collect());
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path.join(from), self.path.join(to)).unwrap();
    }
}

#[test]
fn a_renamed_repository_a_removed_worktree_and_a_clone_keep_their_history() {
    let home = Home::new();
    home.repository("shop", "shop");
    home.repository("bank", "bank");
    home.git("shop", "worktree add ../tree");
    let ours = [home.session("shop/src"), home.session("tree")];
    let theirs = home.session("bank");
    home.git("shop", "worktree remove ../tree");
    home.rename("shop", "store-front");
    home.git("", "clone store-front copy");
    home.look();

    home.assert_around("store-front", &ours);
    home.assert_around("copy", &ours);
    home.assert_around("bank", &[theirs]);
    for name in [Path::new("shop"), Path::new("tree"), &home.path.join("shop"), &home.path.join("shop/src")] {
        assert_eq!(home.projects().files_named(name), ours.into_iter().collect(), "{name:?}");
    }
    assert_eq!(home.projects().files_beside(Some(ours[1]), &home.path.join("tree")).len(), 2);

    home.session("store-front");
    let project = home.projects().of_file(ours[1]).unwrap().clone();
    assert_eq!((project.root, &*project.name), (home.path.join("store-front"), "store-front"));
}

#[test]
fn a_shallow_clone_is_known_by_its_remote() {
    let home = Home::new();
    home.repository("shop", "first");
    home.git("shop", "commit --allow-empty -m second");
    home.git("shop", "remote add origin git@example.com:team/shop.git");
    let file = home.session("shop");
    home.git("", &format!("clone --depth 1 file://{}/shop shallow", home.path.display()));
    home.git("shallow", "remote set-url origin https://example.com/team/shop");
    home.assert_around("shallow", &[file]);
}

#[test]
fn a_home_folder_that_is_a_repository_is_not_one_project() {
    let home = Home::new();
    home.repository("", "dotfiles");
    let [notes, taxes, top] = ["notes", "taxes", ""].map(|folder| home.session(folder));
    home.assert_around("notes", &[notes]);
    home.assert_around("taxes", &[taxes]);
    home.assert_around("", &[top]);
}

#[test]
fn sessions_from_before_the_first_commit_join_the_repository() {
    let home = Home::new();
    let early = home.session("shop");
    home.repository("shop", "first");
    home.git("shop", "remote add origin https://example.com/shop");
    home.assert_around("shop", &[early]);
    home.look();
    home.rename("shop", "moved");
    home.assert_around("moved", &[early]);
}

#[test]
fn repositories_that_follow_each_other_in_one_folder_stay_apart() {
    let home = Home::new();
    let mut files = Vec::new();
    for name in ["shop", "bank"] {
        home.repository("workspace", name);
        home.git("workspace", &format!("remote add origin https://example.com/{name}"));
        files.push(home.session("workspace"));
        home.rename("workspace", name);
    }
    home.assert_around("shop", &files[..1]);
    home.assert_around("bank", &files[1..]);
}

#[test]
fn sessions_that_were_stored_with_no_project_get_one_once() {
    let home = Home::new();
    home.repository("shop", "first");
    let files = [home.old_session("shop/src"), home.old_session("plain")];
    home.assert_around("shop", &files[..1]);
    home.look();
    let log = Archive::open(&home.path.join("store")).unwrap();
    assert_eq!(log.project(files[0]).unwrap().folder, home.path.join("shop"));

    home.rename("shop", "moved");
    home.look();
    home.assert_around("moved", &files[..1]);
    assert_eq!(home.store.read(|store| store.log_bytes()), log.log_bytes());
}

#[test]
fn a_file_that_is_rewritten_with_another_working_directory_changes_its_project() {
    let home = Home::new();
    home.repository("shop", "shop");
    home.repository("the-bank", "bank");
    let file = home.session("shop");
    assert_eq!(home.write_session(0, "the-bank"), file);
    home.look();
    home.assert_around("shop", &[]);
    home.assert_around("the-bank", &[file]);
}
