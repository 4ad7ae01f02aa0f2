//! Sending what the store has and the remote lacks.

use parking_lot::Mutex;

use crate::error::Error;
use crate::lack::Lack;
use crate::name::PackName;
use crate::packer::{Filled, Packer};
use crate::parallel;
use crate::round::Round;
use crate::summary::Summary;
use crate::watch::Phase;

impl Round<'_> {
    pub fn send(&mut self) -> Result<(), Error> {
        let held = self.held()?;
        let lack = Lack::of(&self.ledger, &held, &self.exclusions, self.given.vectors);
        if lack.is_empty() {
            return Ok(());
        }
        // This also makes durable all that is about to be sent.
        self.announce_change()?;
        self.given.watch.begin(Phase::Sending, lack.bytes());
        let packer = Mutex::new(Packer::new(self.given, self.machine, lack, &held, self.ledger.next_order()));
        let sent = Mutex::new(Vec::new());
        let outcomes = parallel::map(0..self.given.limits.threads, |_| {
            let outcome = self.send_until_done(&packer, &sent);
            packer.lock().give_up();
            outcome
        });

        for (name, summary) in sent.into_inner() {
            self.sent.extend(summary.files.iter().map(|file| file.id));
            self.report.sent_bytes += summary.bytes;
            self.survey.packs.insert(name, summary.bytes);
            self.ledger.packs.insert(name, summary);
        }
        for skipped in packer.into_inner().skipped {
            self.report.skip(skipped.name, skipped.reason);
        }
        outcomes.into_iter().collect()
    }

    /// One thread reads the store while the others compress, encrypt and wait for the remote.
    fn send_until_done(
        &self,
        packer: &Mutex<Packer>,
        sent: &Mutex<Vec<(PackName, Summary)>>,
    ) -> Result<(), Error> {
        loop {
            let Some(Filled { pack, order, copies, free_of }) = packer.lock().next()? else { return Ok(()) };
            let (name, bytes) = self.put(&pack, order)?;
            let mut summary = Summary::of(&pack, bytes, free_of);
            for (file, copy) in summary.files.iter_mut().zip(copies) {
                file.copy = Some(copy);
            }
            for vectors in &mut summary.vectors {
                vectors.is_dealt_with = true;
            }
            sent.lock().push((name, summary));
            self.given.watch.advance(pack.content_bytes());
        }
    }
}
