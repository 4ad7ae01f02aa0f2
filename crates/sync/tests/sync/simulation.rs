//! Three machines do anything in any order, over a remote that does its worst. A plain model says what must be left.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;
use pifold_store::{Archive, Finding, Reimport, State};
use pifold_sync::{Error, Limits};

use crate::cloud::{Cloud, Transfer};
use crate::machine::{Machine, Stored, copy_folder, header, prompt, without};

const STEPS: usize = 150;

#[test]
fn three_machines_end_with_the_same_sessions_and_lose_and_revive_nothing() {
    (0..12).for_each(simulate);
}

#[test]
#[ignore = "takes minutes"]
fn likewise_for_many_more_seeds() {
    (12..500).for_each(simulate);
}

fn simulate(seed: u64) {
    let mut world = World::new(seed);
    for _ in 0..STEPS {
        world.step();
    }
    world.calm_down();
    world.check_the_end();
}

struct World {
    seed: u64,
    random: Rng,
    cloud: Cloud,
    machines: Vec<Machine>,
    /// What was ever written, as it is on the disk.
    files: Vec<File>,
    /// Each with a machine that has forgotten it.
    forgotten: BTreeSet<(String, usize)>,
    scrubbed: BTreeSet<(String, usize)>,
    /// Each line has one of its own.
    words: Vec<String>,
}

#[derive(Clone)]
struct File {
    machine: usize,
    stored: Stored,
    /// The rest of its last line, if that is unfinished.
    rest: String,
    /// As `keepDeleted: false` does.
    is_erased: bool,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut machines = Vec::from_iter(["a", "b", "c"].map(Machine::new));
        for machine in &mut machines {
            machine.limits = Limits { threads: 1, pack_bytes: 1500, small_packs: 8 };
        }
        // With one replica it is as S3: a change is seen at once, and a listing has pages.
        let cloud = Cloud::new(if seed.is_multiple_of(3) { 1 } else { 3 });
        if seed.is_multiple_of(3) {
            cloud.state().page_entries = 8;
        }
        let (files, forgotten, scrubbed, words) = Default::default();
        Self { seed, random: Rng::with_seed(seed), cloud, machines, files, forgotten, scrubbed, words }
    }

    fn step(&mut self) {
        let machine = self.random.usize(..self.machines.len());
        let own = |(_, file): &(usize, &File)| file.machine == machine && !file.stored.is_deleted;
        let file =
            self.random.choice(Vec::from_iter(self.files.iter().enumerate().filter(own).map(|(at, _)| at)));
        match (self.random.u8(..100), file) {
            (0..30, _) => self.sync(machine),
            (30..45, _) => self.carry_transfers(),
            (45..65, Some(file)) => self.append(file),
            (65..68, Some(file)) => self.fork(file),
            (68..71, Some(file)) => self.copy_to_next_machine(file),
            (71..73, Some(file)) => self.rewrite(file),
            (73..75, Some(file)) => self.rename(file),
            (75..78, Some(file)) => self.delete(file),
            (78..81, _) => self.forget(machine),
            (81..85, _) => self.scrub(machine),
            (85..89, _) => self.machines[machine].store.repack().unwrap(),
            (89..93, _) => self.machines[machine].embed_all(),
            (93..94, _) => _ = fs::remove_dir_all(self.machines[machine].config.store.join("derived")),
            _ => {
                let session = self.word("session");
                let text = header(&session) + &self.lines();
                self.create(machine, session, text);
            }
        }
    }

    fn word(&mut self, kind: &str) -> String {
        self.words.push(format!("{kind}-{:06}-{:06}", self.words.len(), self.random.u32(..1_000_000)));
        self.words[self.words.len() - 1].clone()
    }

    fn lines(&mut self) -> String {
        let mut text = String::new();
        for _ in 0..self.random.usize(1..12) {
            // A text may be said again, also after it was scrubbed.
            let old =
                self.random.choice(Vec::from_iter(self.words.iter().filter(|word| word.starts_with("said"))));
            let quote = old.filter(|_| self.random.u8(..5) == 0).cloned().unwrap_or_default();
            text += &prompt(&format!("{} {quote}", self.word("said")));
        }
        text
    }

    fn create(&mut self, machine: usize, session: String, text: String) {
        let name = self.word("file");
        let path = self.machines[machine].path(&name);
        self.machines[machine].write(&path, &text);
        let stored = Stored { path, session, is_deleted: false, generations: vec![text] };
        self.files.push(File { machine, stored, rest: String::new(), is_erased: false });
    }

    fn append(&mut self, at: usize) {
        let mut more = std::mem::take(&mut self.files[at].rest) + &self.lines();
        let file = &mut self.files[at];
        if self.random.u8(..4) == 0 {
            file.rest = more.split_off(more.len() - self.random.usize(1..4));
        }
        let text = file.stored.generations.last_mut().unwrap();
        *text += &more;
        self.machines[file.machine].write(&file.stored.path, text);
    }

    fn whole_text(&self, at: usize) -> String {
        self.files[at].stored.generations.last().unwrap().clone() + &self.files[at].rest
    }

    fn fork(&mut self, at: usize) {
        let session = self.word("session");
        let text = header(&session) + self.whole_text(at).split_once('\n').unwrap().1;
        self.create(self.files[at].machine, session, text);
    }

    fn copy_to_next_machine(&mut self, at: usize) {
        let (machine, session) = ((self.files[at].machine + 1) % 3, self.files[at].stored.session.clone());
        // A second file of a session on one machine may be taken for the first, moved.
        if !self.files.iter().any(|file| file.machine == machine && file.stored.session == session) {
            self.create(machine, session, self.whole_text(at));
        }
    }

    fn rewrite(&mut self, at: usize) {
        let text = header(&self.files[at].stored.session) + &prompt(&self.word("anew"));
        let file = &mut self.files[at];
        fs::remove_file(&file.stored.path).unwrap();
        self.machines[file.machine].write(&file.stored.path, &text);
        file.stored.generations.push(text);
        file.rest.clear();
    }

    fn rename(&mut self, at: usize) {
        let name = self.word("file");
        let File { machine, stored, .. } = &mut self.files[at];
        fs::remove_file(&stored.path).unwrap();
        stored.path = self.machines[*machine].path(&name);
        self.machines[*machine].write(&stored.path, stored.generations.last().unwrap());
    }

    fn delete(&mut self, at: usize) {
        let file = &mut self.files[at];
        let machine = &self.machines[file.machine];
        machine.delete(&file.stored.path);
        file.stored.is_deleted = true;
        file.is_erased = self.random.bool();
        if file.is_erased {
            machine.store.write(|store| {
                let gone =
                    store.files().filter(|it| it.path() == file.stored.path && it.state() == State::Deleted);
                store.forget(&Vec::from_iter(gone.map(|it| it.id())), Reimport::Allowed).unwrap();
            });
        }
    }

    fn forget(&mut self, machine: usize) {
        let sessions =
            BTreeSet::from_iter(self.machines[machine].files().into_iter().map(|file| file.session));
        if let Some(session) = self.random.choice(sessions) {
            self.machines[machine].forget(&session);
            self.forgotten.insert((session, machine));
        }
    }

    fn scrub(&mut self, machine: usize) {
        let said = Vec::from_iter(self.words.iter().filter(|word| word.starts_with("said")));
        if let Some(secret) = self.random.choice(said)
            && self.scrubbed.insert((secret.clone(), machine))
        {
            self.machines[machine].scrub(secret);
        }
    }

    /// One in three fails: at a request, or by a crash that leaves the caches as they were.
    fn sync(&mut self, at: usize) {
        let (machine, fault) = (&mut self.machines[at], self.random.u8(..9));
        let (derived, before) = (machine.config.store.join("derived"), machine.path("derived-before"));
        copy_folder(&derived, &before);
        if fault < 2 {
            let mut cloud = self.cloud.state();
            cloud.failure = Some((cloud.requests + self.random.usize(1..12), self.random.bool()));
        } else if fault == 2 {
            machine.disk.die_after(self.random.i64(0..24));
        }
        match machine.try_sync(&self.cloud.replica(at), self.random.bool()) {
            Ok(report) => {
                let is_sound = report.skipped.iter().all(|skipped| !skipped.reason.contains("contradicts"));
                assert!(is_sound && !report.is_new_machine, "seed {}: {report:?}", self.seed);
            }
            Err(Error::Store(_)) if fault == 2 => {}
            Err(Error::Unreachable { .. }) => {}
            Err(Error::Refused(why)) if why.contains("no sound key") => {}
            Err(error) => panic!("seed {}: {error}", self.seed),
        }
        self.cloud.state().failure = None;
        if fault == 1 || fault == 2 {
            copy_folder(&before, &derived);
            machine.restart();
        }
        self.check_nothing_is_back(at);
    }

    /// Transfers come late, in any order, in part, twice, or never.
    fn carry_transfers(&mut self) {
        let mut cloud = self.cloud.state();
        for _ in 0..self.random.usize(..=cloud.in_transit.len()) {
            let at = self.random.usize(..cloud.in_transit.len());
            let transfer = cloud.in_transit[at].clone();
            match self.random.u8(..10) {
                0 => cloud.deliver(transfer),
                1 => {
                    let half = transfer.bytes.as_ref().map(|bytes| bytes[..bytes.len() / 2].to_vec());
                    cloud.deliver(Transfer { bytes: half, ..transfer });
                }
                2 if transfer.name.starts_with("pack-") => _ = cloud.in_transit.remove(at),
                _ => {
                    cloud.in_transit.remove(at);
                    cloud.deliver(transfer);
                }
            }
        }
        // A remote that is mirrored may also lose a pack for good.
        let packs =
            Vec::from_iter(cloud.replicas[0].keys().filter(|name| name.starts_with("pack-")).cloned());
        if cloud.replicas.len() > 1 && self.random.u8(..8) == 0 && !packs.is_empty() {
            let lost = &packs[self.random.usize(..packs.len())];
            cloud.replicas.iter_mut().for_each(|replica| _ = replica.remove(lost));
        }
    }

    fn check_nothing_is_back(&self, at: usize) {
        let text = self.machines[at].plain_text();
        for (word, _) in self.forgotten.iter().chain(&self.scrubbed).filter(|(_, machine)| *machine == at) {
            assert!(!text.contains(word), "seed {}: {word} is back on machine {at}", self.seed);
        }
    }

    /// With no more faults, a few rounds must bring the exchanges to a halt.
    fn calm_down(&mut self) {
        self.cloud.state().settle();
        for _ in 0..6 {
            let before = self.cloud.objects();
            let reports = Vec::from_iter(self.machines.iter().map(|machine| machine.sync(&self.cloud)));
            if self.cloud.objects() == before {
                for report in reports {
                    assert!(
                        report.skipped.is_empty() && report.waiting_sessions == 0,
                        "seed {}: {report:?}",
                        self.seed
                    );
                }
                return;
            }
        }
        panic!("seed {}: the remote goes on changing", self.seed);
    }

    fn expected(&self) -> Vec<Stored> {
        let is_forgotten =
            |file: &File| self.forgotten.iter().any(|(session, _)| *session == file.stored.session);
        let kept = self.files.iter().filter(|file| !file.is_erased && !is_forgotten(file));
        let mut expected = Vec::from_iter(kept.map(|file| file.stored.clone()));
        for text in expected.iter_mut().flat_map(|file| &mut file.generations) {
            for (secret, _) in &self.scrubbed {
                *text = without(secret, text);
            }
        }
        expected.sort();
        expected
    }

    fn check_the_end(&mut self) {
        let (seed, expected) = (self.seed, self.expected());
        let newcomer = Machine::new("d");
        newcomer.sync(&self.cloud);
        self.machines.push(newcomer);

        let kept = format!("{expected:?}");
        // A file's former names stay in the log.
        let gone = Vec::from_iter(
            self.words.iter().filter(|word| !word.starts_with("file") && !kept.contains(*word)),
        );
        let mut places = vec![("the remote".to_owned(), self.cloud.plain_text())];
        places.push(("the newcomer's vectors".to_owned(), self.machines[3].vectors.lock().clone()));
        for (at, machine) in self.machines.iter().enumerate() {
            assert_eq!(machine.files(), expected, "seed {seed}, machine {at}");
            assert_both_verifiers_pass(&machine.config.store, seed);
            places.push((format!("machine {at}"), machine.plain_text()));
        }
        for (place, text) in places {
            for word in &gone {
                assert!(!text.contains(*word), "seed {seed}: {place} still has {word}");
            }
        }
    }
}

fn assert_both_verifiers_pass(store: &Path, seed: u64) {
    let archive = Archive::open(store).unwrap();
    assert!(!archive.verify(&|_| {}).unwrap().iter().any(Finding::is_fault), "seed {seed}");
    let repository = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut second = Command::new(repository.join(".tools/python/bin/python3"));
    second.arg(repository.join("tools/verify")).arg(store).args(["--root", &archive.root().to_string()]);
    let verdict = second.output().expect("`tools/test` has set up Python");
    assert!(verdict.status.success(), "seed {seed}: {verdict:?}");
}
