use pifold_fold::Command;

use super::*;

fn obey(fold: &mut Fold, params: &Params, command: Command) -> Option<Decision> {
    note(fold, Note::Command(command));
    act(fold, params, Trigger::Request)
}

#[test]
fn reset_writes_results_back_for_good() {
    let mut fold = fold_of(&with_runs(begun(), 0..20, 1000));
    let pruned = act(&mut fold, &pruning(), Trigger::Turn).unwrap();
    let reset = obey(&mut fold, &pruning(), Command::Reset).unwrap();

    assert_eq!(reset.record.edits, pruned.record.edits);
    assert_eq!(fold.history().sent(at(3)).unwrap().prose(), output(0, 1000));
    assert_eq!(fold.history().ledger().saved(), Tokens(0));
    assert_eq!(fold.decide(&pruning(), Trigger::Turn), None);
}

#[test]
fn reset_writes_back_no_more_than_fits() {
    let mut fold = fold_of(&with_runs(begun(), 0..40, 1000));
    act(&mut fold, &pruning(), Trigger::Turn).unwrap();
    let reset = obey(&mut fold, &window(32_768), Command::Reset).unwrap();

    assert!(reset.edits.len() > 10 && fold.history().is_pruned(at(3)));
    assert!(fold.history().ledger().size() <= window(32_768).ceiling());
}

#[test]
fn off_stops_prunes_and_early_cuts_but_not_pis_own() {
    let (params, mut fold) = (window(131_072), fold_of(&with_runs(begun(), 0..40, 2000)));
    obey(&mut fold, &params, Command::Off);
    assert_eq!(fold.decide(&params, Trigger::Turn), None);
    assert!(fold.decide(&params, Trigger::Threshold).is_some());
    obey(&mut fold, &params, Command::On);
    assert!(fold.decide(&params, Trigger::Turn).is_some());
}

#[test]
fn a_threshold_is_a_share_of_the_room_or_a_size() {
    let params = Params { prune: false, ..window(116_384) };
    for (value, cuts) in [(25, true), (35, false), (25_000, true), (35_000, false)] {
        let mut fold = fold_of(&with_runs(begun(), 0..30, 1000));
        obey(&mut fold, &params, Command::Threshold { value: Some(value) });
        assert_eq!(fold.decide(&params, Trigger::Turn).is_some(), cuts, "at {value}");
        obey(&mut fold, &params, Command::Threshold { value: None });
        assert_eq!(fold.decide(&params, Trigger::Turn), None);
    }
}

#[test]
fn the_tools_that_were_picked_replace_those_of_the_settings() {
    let params = Params { exclude_tools: vec!["bash".to_owned()], ..pruning() };
    let mut fold = fold_of(&with_runs(begun(), 0..20, 1000));
    assert_eq!(fold.decide(&params, Trigger::Turn), None);
    obey(&mut fold, &params, Command::Tools { exclude: Vec::new() });
    assert!(fold.decide(&params, Trigger::Turn).is_some());
}

#[test]
fn a_command_with_nothing_to_do_does_not_hold_up_a_cut() {
    let mut fold = fold_of(&with_runs(begun(), 0..40, 1000));
    assert!(obey(&mut fold, &window(32_768), Command::Reset).unwrap().summary.is_some());
}

#[test]
fn a_cut_keeps_the_prompts_that_were_asked_for_or_is_not_made() {
    let mut session = with_runs(begun(), 0..4, 1000);
    session.reply("Done.").prompt("And the coast.");
    let mut session = with_runs(session, 4..7, 1000);
    session.reply("Done.");
    let kept_from = |keep| {
        obey(&mut fold_of(&session), &window(131_072), Command::Cut { keep: Some(keep) })?.record.kept_from
    };
    assert_eq!([0, 1, 2, 99].map(kept_from), [Some(at(19)), Some(at(11)), None, None]);
}

#[test]
fn cutting_again_at_once_does_nothing() {
    let mut session = with_runs(begun(), 0..20, 1000);
    let mut fold = fold_of(session.reply("Done."));
    assert!(obey(&mut fold, &window(131_072), Command::Cut { keep: None }).is_some());
    assert_eq!(obey(&mut fold, &window(131_072), Command::Cut { keep: None }), None);
}

#[test]
fn a_cut_that_was_refused_does_not_follow_the_next_prompt() {
    let mut session = with_runs(begun(), 0..20, 1000);
    let mut fold = fold_of(session.reply("Done."));
    obey(&mut fold, &window(131_072), Command::Cut { keep: None }).unwrap();
    assert_eq!(obey(&mut fold, &window(131_072), Command::Cut { keep: None }), None);

    let prompt = fold.history().branch().slots().iter().find(|slot| slot.entry.message().is_some()).unwrap();
    fold.append(prompt.entry.body.clone());
    assert_eq!(fold.decide(&window(131_072), Trigger::Request), None);
}
