//! What travels, and whose it stays.

use std::path::Path;

use pifold_store::{Archive, State};

use crate::cloud::Cloud;
use crate::machine::{Machine, copy_folder, header, header_in, prompt};

fn pair() -> (Cloud, Machine, Machine) {
    (Cloud::new(1), Machine::new("laptop"), Machine::new("desktop"))
}

#[test]
fn real_sessions_arrive_byte_for_byte_and_then_only_their_news_is_sent() {
    let (cloud, mut laptop, desktop) = pair();
    laptop.limits.pack_bytes = 100_000;
    for seed in 0..3 {
        laptop.write(seed.to_string(), &pifold_generate::Recipe::new(seed).text());
    }
    let first = laptop.sync(&cloud);
    assert!(first.is_new_remote && first.sent_sessions == 3 && cloud.packs().len() > 5);
    assert_eq!(desktop.sync(&cloud).received_sessions, 3);
    assert_eq!(desktop.files(), laptop.files());

    laptop.sync(&cloud);
    laptop.append("1", &prompt("one more"));
    laptop.store.write(|store| store.repack()).unwrap();
    assert!(laptop.sync(&cloud).sent_bytes < 2500);
    assert!(desktop.sync(&cloud).received_bytes < 2500);
    assert_eq!(desktop.files(), laptop.files());
    let titles = |machine: &Machine| {
        let mut all = machine.store.read(|store| Vec::from_iter(store.files().map(|file| store.about(file))));
        all.sort_by_key(|about| about.started.clone());
        all
    };
    assert_eq!(titles(&desktop), titles(&laptop));
}

#[test]
fn the_first_sync_gives_no_file_a_new_id_so_no_cache_is_lost() {
    let (cloud, laptop, _) = pair();
    laptop.write("s", &header("s"));
    let ids = || laptop.store.read(|store| Vec::from_iter(store.files().map(|file| file.id())));
    let before = ids();
    laptop.sync(&cloud);
    assert_eq!(ids(), before);
}

#[test]
fn two_machines_with_one_session_at_one_path_each_keep_their_own() {
    let (cloud, laptop, desktop) = pair();
    let (path, start) = (laptop.path("s"), header("s") + &prompt("common"));
    let found = |machine: &Machine, name: &str| {
        let archive = Archive::open(&machine.config.store).unwrap();
        archive.find(name, Path::new(name)).map(|file| archive.other_machine_of(file))
    };
    laptop.write(&path, &start);
    desktop.write(&path, &(start.clone() + &prompt("at the desk")));
    for machine in [&laptop, &desktop, &laptop] {
        machine.sync(&cloud);
    }
    assert_eq!(found(&laptop, "s").unwrap().as_deref(), Some("desktop"), "the fuller copy stands for both");
    assert_eq!(desktop.store.read(|store| store.files().filter(|file| store.is_spare(file)).count()), 1);

    laptop.write(&path, &(start.clone() + &prompt("on the train")));
    laptop.delete(&path);
    laptop.sync(&cloud);
    desktop.sync(&cloud);
    assert_eq!(desktop.texts(), [start.clone() + &prompt("at the desk"), start + &prompt("on the train")]);
    assert_eq!(desktop.files(), laptop.files());
    assert_eq!(
        desktop.store.read(|store| store.present_at(&path).map(|file| store.is_own(file))),
        Some(true)
    );
    assert!(laptop.store.read(|store| store.present_at(&path).is_none()));
    assert!(found(&desktop, "s").unwrap_err().to_string().contains("s@laptop"));
    assert_eq!(found(&desktop, "s@laptop").unwrap().as_deref(), Some("laptop"));
    assert_eq!(found(&desktop, "s@desktop").unwrap(), None);
}

#[test]
fn only_its_machine_can_call_a_file_deleted() {
    let (cloud, laptop, desktop) = pair();
    laptop.write("s", &header("s"));
    laptop.sync(&cloud);
    desktop.sync(&cloud);
    desktop.store.write(|store| {
        let id = store.files().next().unwrap().id();
        store.stage_deletion(id).and_then(|()| store.commit()).unwrap();
        assert_eq!((store.file(id).unwrap().state(), store.present_files().count()), (State::Present, 0));
    });
    laptop.delete("s");
    laptop.sync(&cloud);
    desktop.sync(&cloud);
    assert!(desktop.files()[0].is_deleted);
}

#[test]
fn an_excluded_session_neither_leaves_nor_comes_in_until_it_is_excluded_no_more() {
    let (cloud, mut laptop, mut desktop) = pair();
    laptop.write("a", &(header_in("a", "/work/client") + &prompt("never leaves")));
    laptop.write("b", &(header_in("b", "/Users/me/diary/2026") + &prompt("not at the desk")));
    laptop.write("c", &header("c"));
    laptop.settings.exclude = vec!["/work/client".to_owned()];
    desktop.settings.exclude = vec!["~/diary".to_owned()];
    laptop.sync(&cloud);
    desktop.sync(&cloud);
    assert!(!cloud.plain_text().contains("client") && !desktop.plain_text().contains("diary"));
    assert_eq!(desktop.texts(), [header("c")]);

    // Replacing the pack that has both keeps the one that this machine does not have.
    desktop.forget("c");
    assert_eq!(desktop.sync(&cloud).cleaned_packs, 1);
    desktop.settings.exclude.clear();
    desktop.sync(&cloud);
    assert!(desktop.texts().concat().contains("not at the desk"));
}

#[test]
fn an_excluded_session_stays_though_the_name_of_its_folder_was_scrubbed() {
    let (cloud, mut laptop, _) = pair();
    laptop.write("a", &(header_in("a", "/work/acme-corporation/app") + &prompt("never leaves")));
    laptop.write("b", &(header_in("b", "/play/acme-corporation/app") + &prompt("may leave")));
    laptop.settings.exclude = vec!["/work/acme-corporation".to_owned()];
    laptop.scrub("acme-corporation");
    laptop.sync(&cloud);
    assert!(!cloud.plain_text().contains("never leaves") && cloud.plain_text().contains("may leave"));
}

#[test]
fn a_copy_of_a_store_is_another_machine() {
    let (cloud, laptop, mut clone) = pair();
    laptop.write("s", &header("s"));
    laptop.sync(&cloud);
    copy_folder(&laptop.config.store, &clone.config.store);
    clone.restart();
    assert_eq!(clone.store.read(|store| store.present_files().count()), 0);

    laptop.append("s", &prompt("later"));
    laptop.sync(&cloud);
    clone.sync(&cloud);
    assert_eq!(clone.files(), laptop.files());
}

#[test]
fn a_store_that_went_back_in_time_splices_nothing_and_loses_nothing() {
    for loses_its_caches in [false, true] {
        let (cloud, mut laptop, desktop) = pair();
        let (log, backup) = (laptop.config.store.join("log"), laptop.path("backup"));
        laptop.write("s", &header("s"));
        laptop.sync(&cloud);
        copy_folder(&log, &backup);
        laptop.append("s", &prompt("one way"));
        laptop.sync(&cloud);

        copy_folder(&backup, &log);
        if loses_its_caches {
            std::fs::remove_dir_all(laptop.config.store.join("derived")).unwrap();
        }
        laptop.restart();
        let other = header("s") + &prompt("another") + &prompt("way");
        laptop.write("s", &other);
        assert!(laptop.sync(&cloud).is_new_machine);
        desktop.sync(&cloud);
        assert_eq!(desktop.texts(), [other, header("s") + &prompt("one way")]);
        assert_eq!(desktop.files(), laptop.files());
    }
}

#[test]
fn twins_that_write_at_the_same_time_part_ways_and_both_versions_are_kept() {
    let (cloud, one, mut twin) = (Cloud::new(2), Machine::new("image"), Machine::new("image"));
    let path = one.path("s");
    one.write(&path, &header("s"));
    one.sync(&cloud);
    copy_folder(&one.config.store.join("log"), &twin.config.store.join("log"));
    twin.restart();
    let versions = [header("s") + &prompt("first twin"), header("s") + &prompt("other twin")];
    for (at, machine) in [&one, &twin].into_iter().enumerate() {
        machine.write(&path, &versions[at]);
        machine.try_sync(&cloud.replica(at), true).unwrap();
    }
    cloud.state().settle();
    let newcomer = Machine::new("new");
    assert!(one.sync(&cloud).is_new_machine && twin.sync(&cloud).is_new_machine);
    for machine in [&one, &twin, &newcomer] {
        machine.sync(&cloud);
        let mut texts = machine.texts();
        texts.dedup();
        assert_eq!(texts, versions);
    }
}

#[test]
fn vectors_travel_once_and_wait_for_a_machine_that_wants_them() {
    let (cloud, laptop, mut desktop) = pair();
    let text = header("s") + &String::from_iter((0..12).map(|line| prompt(&format!("line {line}"))));
    laptop.write("s", &text);
    laptop.embed_all();
    laptop.sync(&cloud);
    desktop.settings.semantic = false;
    desktop.sync(&cloud);
    assert_eq!(*desktop.vectors.lock(), "");

    desktop.settings.semantic = true;
    desktop.sync(&cloud);
    desktop.embed_all();
    assert_eq!(desktop.sync(&cloud).sent_bytes, 0);
    assert_eq!(*desktop.vectors.lock(), text);
}
