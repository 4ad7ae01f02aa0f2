//! A remote of which each machine has a replica, as with a program that carries a folder about.

use std::collections::BTreeMap;
use std::io::Read;

use parking_lot::{Mutex, MutexGuard};
use pifold_sync::{Entry, Error, Listing, Remote};

pub const PASSPHRASE: &str = "correct horse battery staple";

pub type Objects = BTreeMap<String, Vec<u8>>;

pub struct Cloud(Mutex<State>);

pub struct State {
    /// With only one, every machine sees a change at once.
    pub replicas: Vec<Objects>,
    pub in_transit: Vec<Transfer>,
    pub page_entries: usize,
    pub requests: usize,
    /// The request that fails, and whether it takes effect all the same.
    pub failure: Option<(usize, bool)>,
    /// An object that is listed, and cannot be read.
    pub unreadable: Option<String>,
}

#[derive(Clone)]
pub struct Transfer {
    pub to: usize,
    pub name: String,
    /// `None` for a deletion.
    pub bytes: Option<Vec<u8>>,
}

/// The cloud as one machine has it.
pub struct Replica<'a>(&'a Cloud, usize);

impl Cloud {
    pub fn new(replicas: usize) -> Self {
        let replicas = vec![Objects::new(); replicas];
        Self(Mutex::new(State {
            replicas,
            in_transit: Vec::new(),
            page_entries: 1000,
            requests: 0,
            failure: None,
            unreadable: None,
        }))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock()
    }

    pub fn replica(&self, machine: usize) -> Replica<'_> {
        Replica(self, machine % self.state().replicas.len())
    }

    pub fn objects(&self) -> Objects {
        self.state().replicas[0].clone()
    }

    pub fn packs(&self) -> Vec<String> {
        self.objects().into_keys().filter(|name| name.starts_with("pack-")).collect()
    }

    /// All that the packs hold, opened as `store-format/remote.md` says.
    pub fn plain_text(&self) -> String {
        let (objects, mut identities, mut text) = (self.objects(), Vec::new(), Vec::new());
        for (_, bytes) in objects.iter().filter(|(name, _)| name.starts_with("key-")) {
            let key = age::decrypt(&age::scrypt::Identity::new(PASSPHRASE.to_owned().into()), bytes).unwrap();
            identities.push(String::from_utf8(key).unwrap().trim().parse::<age::pq::Identity>().unwrap());
        }
        for name in self.packs() {
            let plain =
                identities.iter().find_map(|identity| age::decrypt(identity, &objects[&name]).ok()).unwrap();
            zstd::Decoder::new(&plain[4..]).unwrap().read_to_end(&mut text).unwrap();
        }
        String::from_utf8_lossy(&text).into_owned()
    }
}

impl State {
    pub fn deliver(&mut self, Transfer { to, name, bytes }: Transfer) {
        match bytes {
            Some(bytes) => self.replicas[to].insert(name, bytes),
            None => self.replicas[to].remove(&name),
        };
    }

    /// Delivers all that is under way, and from then on has one replica, with every object that any had.
    pub fn settle(&mut self) {
        for transfer in std::mem::take(&mut self.in_transit) {
            self.deliver(transfer);
        }
        let mut all = Vec::from_iter(self.replicas.drain(..).flatten());
        all.sort_by_key(|(_, bytes)| bytes.len());
        self.replicas.push(all.into_iter().collect());
    }
}

impl Replica<'_> {
    fn request<T>(&self, effect: impl FnOnce(&mut State) -> T) -> Result<T, Error> {
        let mut state = self.0.state();
        state.requests += 1;
        match state.failure {
            Some((request, takes_effect)) if request <= state.requests => {
                if takes_effect && request == state.requests {
                    effect(&mut state);
                }
                Err(Error::Unreachable { remote: self.name(), cause: "the line is cut".to_owned() })
            }
            _ => Ok(effect(&mut state)),
        }
    }

    fn change(&self, name: &str, bytes: Option<Vec<u8>>) -> Result<(), Error> {
        self.request(|state| {
            for to in 0..state.replicas.len() {
                let transfer = Transfer { to, name: name.to_owned(), bytes: bytes.clone() };
                if to == self.1 { state.deliver(transfer) } else { state.in_transit.push(transfer) }
            }
        })
    }
}

impl Remote for Replica<'_> {
    fn name(&self) -> String {
        "the cloud".to_owned()
    }

    fn list(&self, is_whole_wanted: bool) -> Result<Listing, Error> {
        self.request(|state| {
            let objects = &state.replicas[self.1];
            let limit = if is_whole_wanted { usize::MAX } else { state.page_entries };
            let entry =
                |(name, bytes): (&String, &Vec<u8>)| Entry { name: name.clone(), bytes: bytes.len() as u64 };
            let entries = Vec::from_iter(objects.iter().take(limit).map(entry));
            state.requests += entries.len().saturating_sub(1) / state.page_entries;
            Listing { is_whole: entries.len() < limit, entries }
        })
    }

    fn get(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        if self.0.state().unreadable.as_deref() == Some(name) {
            return Err(Error::Unreadable { object: name.to_owned(), cause: "permission denied".to_owned() });
        }
        self.request(|state| state.replicas[self.1].get(name).cloned())
    }

    fn put(&self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        self.change(name, Some(bytes))
    }

    fn delete(&self, name: &str) -> Result<(), Error> {
        self.change(name, None)
    }
}
