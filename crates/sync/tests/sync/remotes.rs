//! Keys, damage, and what a remote is asked.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use pifold_sync::{Bucket, Error, Keyring, Location, Passphrase, Secrets, Standing, Watch};

use crate::cloud::Cloud;
use crate::machine::{Machine, header, prompt};

fn with_three_packs() -> (Cloud, Machine) {
    let (cloud, laptop) = (Cloud::new(1), Machine::new("laptop"));
    for session in ["a", "b", "c"] {
        laptop.write(session, &(header(session) + &prompt("plain words")));
        laptop.sync(&cloud);
    }
    (cloud, laptop)
}

#[test]
fn a_wrong_key_changes_nothing_here_or_there() {
    let (cloud, mut laptop) = with_three_packs();
    let mut desktop = Machine::new("desktop");
    desktop.write("d", &header("d"));
    for machine in [&mut desktop, &mut laptop] {
        machine.keyring = Keyring::weak(Passphrase::new("wrong"));
        let before = (cloud.objects(), machine.plain_text());
        assert!(matches!(machine.try_sync(&cloud.replica(0), true), Err(Error::WrongKey(_))));
        assert!((cloud.objects(), machine.plain_text()) == before);
    }
}

#[test]
fn a_damaged_pack_is_named_and_skipped_and_its_writer_sends_it_again() {
    let (cloud, laptop) = with_three_packs();
    let (desktop, damaged) = (Machine::new("desktop"), cloud.packs().remove(1));
    cloud.state().replicas[0].get_mut(&damaged).unwrap()[1700] ^= 1;
    let report = desktop.sync(&cloud);
    assert_eq!((report.received_sessions, &report.skipped[0].name), (2, &damaged));

    laptop.sync(&cloud);
    assert!(desktop.sync(&cloud).skipped.is_empty());
    assert_eq!(desktop.files(), laptop.files());
}

#[test]
fn a_pack_that_cannot_be_read_is_named_and_skipped_until_it_can() {
    let (cloud, laptop) = with_three_packs();
    let (desktop, unreadable) = (Machine::new("desktop"), cloud.packs().remove(1));
    cloud.state().unreadable = Some(unreadable.clone());
    let report = desktop.sync(&cloud);
    assert_eq!((report.received_sessions, &report.skipped[0].name), (2, &unreadable));

    cloud.state().unreadable = None;
    assert!(desktop.sync(&cloud).skipped.is_empty());
    assert_eq!(desktop.files(), laptop.files());
}

#[test]
fn a_pack_of_another_remote_and_a_stray_file_are_named_and_left_alone() {
    let ((cloud, laptop), (other, _)) = (with_three_packs(), with_three_packs());
    let foreign = other.packs().remove(0);
    let strays = [(foreign.clone(), other.objects()[&foreign].clone()), ("notes.txt".to_owned(), vec![1])];
    cloud.state().replicas[0].extend(strays.into_iter().chain([(".stfolder/".to_owned(), Vec::new())]));
    for machine in [&laptop, &Machine::new("desktop")] {
        let skipped = Vec::from_iter(machine.sync(&cloud).skipped.into_iter().map(|skipped| skipped.name));
        assert_eq!((skipped, machine.files().len()), (vec![foreign.clone(), "notes.txt".to_owned()], 3));
    }
}

#[test]
fn a_conflicted_copy_is_told_from_a_stray_file() {
    let (cloud, laptop) = with_three_packs();
    let pack = cloud.packs().remove(0);
    let copies =
        [" (conflicted copy 2026-03-01)", ".sync-conflict-20260301"].map(|end| format!("{pack}{end}"));
    for name in copies.into_iter().chain(["notes.txt".to_owned()]) {
        cloud.state().replicas[0].insert(name, vec![1]);
    }
    let skipped = laptop.sync(&cloud).skipped;
    let are_copies = Vec::from_iter(skipped.iter().map(|skipped| skipped.reason.contains("no forget")));
    assert_eq!(are_copies, [false, true, true]);
}

#[test]
fn a_remote_that_has_lost_its_key_or_everything_is_made_whole() {
    let (cloud, laptop) = with_three_packs();
    let desktop = Machine::new("desktop");
    cloud.state().replicas[0].retain(|name, _| !name.starts_with("key-"));
    assert!(desktop.try_sync(&cloud.replica(0), true).unwrap_err().to_string().contains("no sound key"));
    laptop.sync(&cloud);
    assert_eq!(desktop.sync(&cloud).received_sessions, 3);

    // Unasked, that is taken for a drive which is not mounted.
    cloud.state().replicas[0].clear();
    assert!(matches!(desktop.try_sync(&cloud.replica(0), false), Err(Error::Unreachable { .. })));
    assert!(cloud.objects().is_empty());
    assert_eq!(desktop.sync(&cloud).sent_sessions, 3);
}

#[test]
fn a_key_that_is_damaged_but_has_kept_its_size_is_put_back() {
    let (cloud, laptop) = with_three_packs();
    let key = cloud.objects().into_keys().find(|name| name.starts_with("key-")).unwrap();
    cloud.state().replicas[0].get_mut(&key).unwrap()[100] ^= 1;
    laptop.sync(&cloud);
    assert_eq!(Machine::new("desktop").sync(&cloud).received_sessions, 3);
}

#[test]
fn with_nothing_new_there_is_one_request_however_many_pages_the_listing_has() {
    let (cloud, mut laptop, desktop) = (Cloud::new(1), Machine::new("laptop"), Machine::new("desktop"));
    cloud.state().page_entries = 5;
    laptop.limits.pack_bytes = 2000;
    laptop.limits.small_packs = usize::MAX;
    laptop.write("s", &pifold_generate::Recipe::new(1).entries(60).text());
    for machine in [&laptop, &desktop, &laptop] {
        machine.sync(&cloud);
    }
    assert!(cloud.packs().len() > 20);
    for machine in [&laptop, &desktop] {
        cloud.state().requests = 0;
        machine.try_sync(&cloud.replica(0), false).unwrap();
        assert_eq!(cloud.state().requests, 1);
        // When a person asks, the key is checked too.
        machine.sync(&cloud);
        assert_eq!(cloud.state().requests, 1 + 2);
    }
    laptop.append("s", &prompt("news on the last page"));
    laptop.sync(&cloud);
    assert_eq!(desktop.sync(&cloud).received_sessions, 1);
}

#[test]
fn a_pack_for_each_turn_does_not_pile_up() {
    let (cloud, laptop, desktop) = (Cloud::new(1), Machine::new("laptop"), Machine::new("desktop"));
    laptop.write("s", &header("s"));
    for turn in 0..70 {
        laptop.append("s", &prompt(&format!("turn {turn}")));
        laptop.sync(&cloud);
    }
    assert!(cloud.objects().len() < 12);
    desktop.sync(&cloud);
    assert_eq!(desktop.files(), laptop.files());
}

#[test]
fn a_real_folder_gives_nothing_away_and_one_with_other_things_is_refused() {
    let (laptop, desktop, watch) = (Machine::new("laptop"), Machine::new("desktop"), Watch::default());
    let open =
        |name: &str| Bucket::open(&Location::Folder(laptop.path(name)), &Secrets::default(), true, &watch);
    laptop.write("telling-name", &(header("telling-id") + &prompt("telling words")));
    laptop.try_sync(&open("remote").unwrap(), true).unwrap();
    desktop.try_sync(&open("remote").unwrap(), true).unwrap();
    assert_eq!(desktop.files(), laptop.files());
    for entry in fs::read_dir(laptop.path("remote")).unwrap().flatten() {
        let all =
            format!("{:?} {}", entry.file_name(), String::from_utf8_lossy(&fs::read(entry.path()).unwrap()));
        assert!(!all.contains("telling") && !all.contains("laptop"));
    }
    let machines = Standing::load(&desktop.config.store).machines;
    assert_eq!(
        Vec::from_iter(machines.iter().map(|it| (&*it.name, it.is_own))),
        [("desktop", true), ("laptop", false)]
    );

    assert!(laptop.try_sync(&open("").unwrap(), true).unwrap_err().to_string().contains("new or empty"));
    assert!(matches!(open("unmounted/remote"), Err(Error::Unreachable { .. })));
}

#[test]
fn the_passphrase_is_the_same_from_a_variable_and_from_a_file_that_only_its_owner_can_read() {
    let machine = Machine::new("laptop");
    let passphrase = |secrets: Secrets| secrets.passphrase(&machine.config, &machine.settings);
    let refusal = || passphrase(Secrets::default()).err().unwrap().to_string();
    assert!(refusal().contains("PIFOLD_SYNC_KEY"));
    let path = machine.path("pifold-sync.key");
    let named = Secrets::new([], Some(path.clone()));
    assert!(passphrase(named).err().unwrap().to_string().ends_with("does not exist"));
    fs::write(&path, "\u{feff}two words\r\n").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    assert!(refusal().contains("chmod 600"));

    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    let variable = Secrets::new([("PIFOLD_SYNC_KEY".to_owned(), "two words".to_owned())], None);
    assert!(!format!("{variable:?}").contains("two words"));
    assert!(passphrase(Secrets::default()).unwrap() == passphrase(variable).unwrap());
}
