use pifold_fold::{Advice, Command};

use super::*;

fn scored() -> Params {
    Params { keep_at_permille: Some(250), ..pruning() }
}

fn recap(number: usize, text: &str) -> Advice {
    Advice::Recap { position: at(number), text: text.to_owned() }
}

fn score(number: usize, keep_permille: u64) -> Advice {
    Advice::Score { position: at(number), keep_permille }
}

fn advised(session: &Transcript, advice: Vec<Advice>) -> Fold {
    let mut fold = fold_of(session);
    note(&mut fold, Note::Advice(advice));
    fold
}

#[test]
fn a_models_recap_is_used_with_the_names_that_it_dropped() {
    let mut fold = advised(&with_runs(begun(), 0..20, 1000), vec![recap(3, "All readings were in range.")]);
    let decision = fold.decide(&pruning(), Trigger::Turn).unwrap();
    let lines = Vec::from_iter(replacement(&decision, 3).unwrap().lines().skip(1));
    assert_eq!(lines, ["All readings were in range.", "names: ledger_key_0x"]);
}

#[test]
fn a_models_recap_is_used_only_if_it_is_shorter() {
    let session = with_runs(with_runs(begun(), 0..2, 100), 2..20, 1000);
    let mut fold = advised(&session, vec![recap(3, "In range."), recap(5, &"In range. ".repeat(50))]);
    let decision = fold.decide(&pruning(), Trigger::Turn).unwrap();
    assert!(replacement(&decision, 3).is_some() && replacement(&decision, 5).is_none());
}

#[test]
fn a_score_keeps_a_result_shrinks_a_long_one_or_lets_it_go() {
    let mut session = with_runs(begun(), 0..1, 1000);
    session.call(run(1, 6000)).call(Exchange::read("src/a.ts", &output(2, 1000)));
    session.call(Exchange::edit("src/a.ts", "row 0001", "row one"));
    let mut fold =
        advised(&with_runs(session, 10..25, 1000), vec![score(3, 250), score(5, 900), score(7, 249)]);

    let decision = fold.decide(&scored(), Trigger::Turn).unwrap();
    assert_eq!(replacement(&decision, 3), None);
    assert!(replacement(&decision, 5).unwrap().starts_with("start of run 1,"));
    assert!(replacement(&decision, 7).unwrap().starts_with("[pruned"));

    let with_no_scorer = fold.decide(&pruning(), Trigger::Turn).unwrap();
    assert!(replacement(&with_no_scorer, 3).is_some() && replacement(&with_no_scorer, 7).is_none());
}

#[test]
fn a_low_score_must_still_repay_the_cache() {
    let mut fold = advised(&with_runs(begun(), 0..14, 1000), vec![score(3, 0), score(5, 0)]);
    assert_eq!(fold.decide(&Params { payback_turns: 2, ..scored() }, Trigger::Turn), None);
}

#[test]
fn only_the_results_that_the_last_reply_was_first_to_see_are_to_be_recapped() {
    let mut session = with_runs(begun(), 0..3, 500);
    session.turn("", &[run(3, 60), Exchange::bash("true", "ok"), run(4, 500)]).call(run(5, 500));
    assert_eq!(fold_of(&session).to_recap(&pruning()), [at(9), at(11)]);
    assert_eq!(fold_of(&session).to_recap(&Params { exclude_tools: vec!["bash".into()], ..pruning() }), []);

    session.prompt("Now the report.").reply("Here it is.");
    assert_eq!(fold_of(&session).to_recap(&pruning()), []);
}

#[test]
fn a_result_is_scored_once_for_each_task() {
    let mut fold = advised(&with_runs(begun(), 0..4, 1000), vec![score(3, 900)]);
    assert_eq!(fold.to_score(&scored()), [at(5)]);

    fold.append(fold.history().branch().at(at(1)).unwrap().body.clone());
    assert_eq!(fold.to_score(&scored()), [at(3), at(5)]);

    note(&mut fold, Note::Command(Command::Off));
    assert_eq!(fold.to_score(&scored()), []);
}
