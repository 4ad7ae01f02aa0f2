//! Forgetting and scrubbing, across machines.

use pifold_session::SessionId;

use crate::cloud::Cloud;
use crate::machine::{Machine, header, prompt, without};

const SECRET: &str = "sk-live-0123456789abcdef";

fn synced_pair(text: &str) -> (Cloud, Machine, Machine) {
    let (cloud, laptop, desktop) = (Cloud::new(1), Machine::new("laptop"), Machine::new("desktop"));
    laptop.write("s", text);
    laptop.write("other", &(header("other") + &prompt("stays")));
    laptop.embed_all();
    laptop.sync(&cloud);
    desktop.sync(&cloud);
    assert!(cloud.plain_text().contains(SECRET));
    (cloud, laptop, desktop)
}

#[test]
fn a_session_of_a_machine_that_is_gone_leaves_the_remote_and_an_old_copy_does_not_bring_it_back() {
    let (cloud, laptop, desktop) = synced_pair(&(header("s") + &prompt(SECRET)));
    let old_copy = cloud.objects();
    desktop.forget("s");
    desktop.sync(&cloud);
    assert!(!cloud.plain_text().contains(SECRET) && cloud.plain_text().contains("stays"));

    cloud.state().replicas[0].extend(old_copy);
    let newcomer = Machine::new("new");
    newcomer.sync(&cloud);
    laptop.append("s", &prompt(SECRET));
    assert_eq!(laptop.sync(&cloud).forgotten_sessions, 1);
    laptop.append("s", &prompt(SECRET));
    laptop.sync(&cloud);
    for text in [cloud.plain_text(), laptop.plain_text(), desktop.plain_text(), newcomer.plain_text()] {
        assert!(!text.contains(SECRET) && text.contains("stays"));
    }
}

#[test]
fn what_was_forgotten_before_the_first_sync_goes_from_the_others_too() {
    let (cloud, laptop, desktop) = (Cloud::new(1), Machine::new("laptop"), Machine::new("desktop"));
    for machine in [&laptop, &desktop] {
        machine.write("s", &(header("s") + &prompt(SECRET)));
    }
    laptop.forget("s");
    for machine in [&desktop, &laptop, &desktop] {
        machine.sync(&cloud);
    }
    assert!(desktop.files().is_empty() && laptop.files().is_empty() && !cloud.plain_text().contains(SECRET));
}

#[test]
fn a_pardon_on_any_machine_lets_the_session_back_in_everywhere() {
    let text = header("s") + &prompt(SECRET);
    let (cloud, laptop, desktop) = synced_pair(&text);
    desktop.forget("s");
    desktop.sync(&cloud);
    laptop.sync(&cloud);
    desktop.store.write(|store| store.pardon(&SessionId("s".to_owned()))).unwrap();
    desktop.sync(&cloud);
    laptop.sync(&cloud);
    laptop.write("s", &text);
    laptop.sync(&cloud);
    for machine in [&desktop, &Machine::new("new")] {
        machine.sync(&cloud);
        assert!(machine.texts().contains(&text));
    }
}

#[test]
fn a_scrub_reaches_lines_that_its_machine_never_saw_and_the_file_goes_on_as_one() {
    let (cloud, laptop, desktop) = synced_pair(&(header("s") + &prompt(SECRET)));
    laptop.append("s", &prompt(&format!("again {SECRET}")));
    desktop.scrub(SECRET);
    desktop.sync(&cloud);
    assert!(!cloud.plain_text().contains(SECRET));
    assert_eq!(laptop.sync(&cloud).scrubs, 1);
    laptop.append("s", &prompt("goes on"));
    laptop.sync(&cloud);
    desktop.sync(&cloud);

    let expected = without(SECRET, &std::fs::read_to_string(laptop.path("s")).unwrap());
    assert_eq!(desktop.files().iter().find(|file| file.session == "s").unwrap().generations, [expected]);
    assert_eq!(desktop.files(), laptop.files());
    assert!(![cloud.plain_text(), laptop.plain_text(), desktop.plain_text()].concat().contains(SECRET));
}

#[test]
fn a_withdrawn_scrub_leaves_no_print_on_the_remote_or_on_another_machine() {
    let (cloud, laptop, desktop) = synced_pair(&(header("s") + &prompt(SECRET)));
    desktop.scrub(SECRET);
    desktop.sync(&cloud);
    laptop.sync(&cloud);
    let fingerprint = desktop.store.read(|store| store.fingerprints()).remove(0);
    let print = String::from_utf8_lossy(&pifold_log::encode(&fingerprint.prints)).into_owned();
    // Its last bytes may join the next in a character.
    let print = String::from_iter(print.chars().take(40));
    assert!(cloud.plain_text().contains(&print));
    desktop.store.write(|store| store.withdraw_scrubs(&[fingerprint.salt])).unwrap();
    desktop.sync(&cloud);
    laptop.sync(&cloud);
    assert!(!cloud.plain_text().contains(&print) && !laptop.plain_text().contains(&print));
}
