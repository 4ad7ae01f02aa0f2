//! `why` on generated histories, in which each line's true author is known.

mod code;
mod world;

use std::ops::Range;

use self::world::World;
use crate::{Home, in_order};

const SESSIONS: usize = 10;

#[derive(Debug, Default)]
struct Score {
    by_agent: usize,
    right: usize,
    by_person: usize,
    /// Of the lines of both.
    wrong: usize,
}

#[test]
fn the_right_edit_is_named_for_nine_lines_in_ten_and_a_wrong_one_for_under_one_in_a_hundred() {
    check(0..12);
}

#[test]
#[ignore = "it takes a while, and gives the figures in docs/usage.md"]
fn and_so_on_histories_that_the_rules_were_not_chosen_on() {
    check(100..160);
}

fn check(seeds: Range<u64>) {
    let mut score = Score::default();
    for seed in seeds {
        let (home, mut world) = (Home::new(), World::new(seed));
        for (number, mut transcript) in in_order::<SESSIONS>(seed).into_iter().enumerate() {
            world.session(&mut transcript);
            home.store_here(&format!("{number}.jsonl"), &transcript);
        }
        for file in &world.files {
            let named =
                home.blame(&file.path, &file.text(), |edit| edit.reason.as_ref().unwrap().text.clone());
            for (line, named) in file.lines.iter().zip(named) {
                score.by_agent += usize::from(line.author.is_some());
                score.by_person += usize::from(line.author.is_none());
                score.right += usize::from(named.is_some() && named == line.author);
                score.wrong += usize::from(named.is_some() && named != line.author);
            }
        }
    }
    #[expect(clippy::print_stdout, reason = "the docs give this figure")]
    {
        println!("{score:?}");
    }
    assert!(score.by_agent > 2000 && score.by_person > 500, "{score:?}");
    assert!(score.right * 10 >= score.by_agent * 9, "{score:?}");
    assert!(score.wrong * 100 < score.by_agent, "{score:?}");
}
