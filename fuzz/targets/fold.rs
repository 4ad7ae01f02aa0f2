//! The fold: within its budget, and the same bytes in one pass as entry by entry.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pifold_fold::{Fold, Params, Trigger};
use pifold_session::{Session, Tokens};

fuzz_target!(|file: &[u8]| {
    let Ok(session) = Session::read(file) else { return };
    let branch = session.last_branch();
    // The parameters follow from the length, so that any session file is a seed.
    let mut rng = fastrand::Rng::with_seed(file.len() as u64);
    let params = Params {
        summary_tokens: Tokens(rng.u64(..2000)),
        keep_tokens: Tokens(rng.u64(..1000)),
        prune_min_chars: rng.usize(..400),
        prune_after_turns: rng.usize(..3),
        ..Params::new(Tokens(rng.u64(500..8000)), Tokens(0))
    };

    let (mut whole, mut stepped) = (Fold::of(&branch), Fold::default());
    for slot in branch.slots() {
        stepped.push(slot.entry.clone());
        stepped.catch_up(&params);
    }
    for cut in [whole.tail_start(params.keep_tokens), branch.end()] {
        let summary = whole.summary(cut, &params);
        assert!(Tokens::of(&summary) <= params.summary_tokens);
        assert_eq!(summary, stepped.summary(cut, &params));
    }
    for trigger in [Trigger::Turn, Trigger::RunEnd, Trigger::Overflow, Trigger::Manual] {
        // A record holds the hash of its output.
        let [one, other] = [&mut whole, &mut stepped].map(|fold| Some(fold.decide(&params, trigger)?.record));
        assert_eq!(one, other);
    }
});
