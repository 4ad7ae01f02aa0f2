use pifold_fold::Command;
use pifold_generate::Recipe;
use pifold_session::Body;
use serde_json::json;

use super::*;

fn pruned_after(first: Exchange, later: &[Exchange]) -> String {
    let mut session = begun();
    session.call(first);
    later.iter().for_each(|each| _ = session.call(each.clone()));
    let decision = fold_of(&with_runs(session, 10..20, 1000)).decide(&pruning(), Trigger::Turn).unwrap();
    replacement(&decision, 3).unwrap().to_owned()
}

#[test]
fn a_recap_has_the_call_its_outcome_what_mattered_and_a_pointer() {
    let log = format!("{}\nerror: retryCount is never read\n{}", output(1, 2000), output(2, 2000));
    let recap = pruned_after(Exchange::bash("npm run lint", &log), &[]);

    let header = "[pruned: bash npm run lint (ok). Do not rerun it to see this: fold_recall #3]";
    assert!(recap.starts_with(header), "{recap}");
    for kept in ["error: retryCount is never read", "end of run 2", "ledger_key_1x"] {
        assert!(recap.contains(kept), "{recap}");
    }
    assert!(recap.lines().count() <= 5 && recap.len() < log.len() / 10);
}

#[test]
fn a_recap_shows_no_secret() {
    let log = format!("{}\npassword=hunter_Two22", output(1, 4000));
    assert!(!pruned_after(Exchange::bash("./login", &log), &[]).contains("hunter_Two22"));
}

#[test]
fn a_long_result_that_the_agent_still_draws_on_keeps_its_head_and_tail() {
    let listing = format!("parseHeader readFooter writeIndex\n{}", output(1, 6000));
    let mut session = begun();
    session.call(Exchange::bash("./symbols", &listing));
    let mut session = with_runs(session, 10..16, 1000);
    session.call(Exchange::bash("./trace parseHeader readFooter writeIndex", "done"));

    let decision = fold_of(&session).decide(&pruning(), Trigger::Turn).unwrap();
    let clip = replacement(&decision, 3).unwrap();
    assert!(
        clip.starts_with("parseHeader") && clip.ends_with("end of run 1") && clip.contains("fold_recall #3")
    );
}

#[test]
fn superseded_results_go_before_the_others() {
    let mut session = with_runs(begun(), 1..2, 1000);
    session.call(Exchange::read("a.txt", &output(2, 3000))).call(run(3, 3000));
    session.call(Exchange::read("a.txt", &output(4, 500))).call(run(3, 500));
    let mut fold = fold_of(&with_runs(session, 10..14, 400));

    let early = fold.decide(&Params { prune_at_tokens: Tokens(16_000), ..pruning() }, Trigger::Turn).unwrap();
    assert_eq!(early.record.edits, [at(5), at(7)]);
    assert!(early.edits.iter().all(|edit| edit.text.contains("(superseded)")));
    let later = fold.decide(&Params { prune_at_tokens: Tokens(8000), ..pruning() }, Trigger::Turn).unwrap();
    assert_eq!(later.record.edits, [at(3), at(5), at(7), at(9)]);
}

#[test]
fn prunes_come_in_batches_that_repay_the_cache() {
    let params = Params { protect_tokens: Tokens(12_000), ..pruning() };
    let batches = play(&with_runs(begun(), 0..100, 1000), &params, |_| ());

    assert!((5..=14).contains(&batches.len()), "{} batches", batches.len());
    for why in batches.iter().map(|batch| &batch.record.why) {
        assert!((why.before - why.after) * 100 * 20 >= why.rewritten * (1250 - 100), "{why:?}");
    }
}

#[test]
fn the_models_own_prices_and_payback_turns_decide() {
    let mut fold = fold_of(&with_runs(begun(), 0..14, 1000));
    let mut prunes = |params: Params| fold.decide(&params, Trigger::Turn).is_some();

    assert!(prunes(pruning()));
    assert!(!prunes(Params { payback_turns: 2, ..pruning() }));
    assert!(!prunes(Params { cache_read_permille: 10, ..pruning() }));
    assert!(prunes(Params {
        payback_turns: 2,
        cache_read_permille: 500,
        cache_write_permille: 1000,
        ..pruning()
    }));
}

#[test]
fn a_replacement_is_always_shorter_than_its_result() {
    let params = Params { prune_min_chars: 0, ..pruning() };
    let text = Recipe::new(3).entries(300).linear().text();
    let mut fold = Fold::of(&Session::read(text.as_bytes()).unwrap().last_branch());
    let decision = fold.decide(&params, Trigger::Turn).unwrap();

    assert!(decision.edits.len() > 10);
    for edit in &decision.edits {
        assert!(
            edit.text.len() < fold.history().visible(edit.position).unwrap().prose().len(),
            "{}",
            edit.text
        );
    }
}

#[test]
fn a_decision_is_the_same_in_one_pass_as_entry_by_entry() {
    let params = Params { cut_at_tokens: Tokens(40_000), auto_cut: true, ..pruning() };
    let mut requests = 0;
    let decisions = play(&with_runs(begun(), 0..40, 2500), &params, |fold| {
        requests += 1;
        let sooner = Params { cut_at_tokens: Tokens(9000), ..params.clone() };
        let anew = Fold::of(fold.history().branch()).decide(&sooner, Trigger::Turn);
        assert_eq!(fold.clone().decide(&sooner, Trigger::Turn), anew);
    });
    assert!(requests == 40 && !decisions.is_empty());
}

/// A read of a part of a log, a write of it, an edit or a run. There are few of each, so that they meet often.
fn any_exchange(random: &mut fastrand::Rng, number: usize) -> Exchange {
    let path = ["logs/a.log", "./logs/a.log", "/srv/logs/a.log", "a.log", "b.log"][random.usize(..5)];
    let text = output(number, [30, 200, 600, 1500][random.usize(..4)]);
    let part = json!({"path": path, "offset": random.usize(1..20), "limit": 2});
    let exchange = match random.u8(..8) {
        0 => Exchange::read(path, &text),
        1..=3 => Exchange::new("read", part, &text),
        4 => Exchange::write(path, "empty"),
        5 => Exchange::edit("src/main.rs", "one", "two"),
        _ => Exchange::bash(&format!("./survey {}", random.u8(..3)), &text),
    };
    if random.u8(..10) == 0 { exchange.failing() } else { exchange }
}

#[test]
fn what_is_kept_from_turn_to_turn_decides_as_a_fresh_look_at_the_context_does() {
    let (mut prunes, mut cuts) = (0, 0);
    for seed in 0..8 {
        let (mut random, mut session) = (fastrand::Rng::with_seed(seed), begun());
        for number in 0..70 {
            session.call(any_exchange(&mut random, number));
        }
        let mut params = Params {
            auto_cut: true,
            cut_at_tokens: Tokens(14_000),
            summary_tokens: Tokens(1000),
            ..pruning()
        };
        (params.keep_tokens, params.prune_at_tokens) = (Tokens(4000), Tokens(5000));
        let mut fold = Fold::default();
        for slot in fold_of(&session).history().branch().slots() {
            fold.push(slot.entry.clone());
            if slot.entry.message().is_none_or(|message| message.result().is_none()) {
                continue;
            }
            match random.u8(..16) {
                0 => note(&mut fold, Note::Command(Command::Prune)),
                1 => note(&mut fold, Note::Command(Command::Reset)),
                2 => params.prune_min_chars = [100, 1500, 4000][random.usize(..3)],
                3 => {
                    let earlier = at(slot.position.index().saturating_sub(3).max(1));
                    let target = fold.history().branch().at(earlier).unwrap().id.clone();
                    fold.append(Body::Edit { target, replacement: None });
                }
                _ => {}
            }
            let fresh = Fold::of(fold.history().branch()).decide(&params, Trigger::Turn);
            assert_eq!(act(&mut fold, &params, Trigger::Turn), fresh, "seed {seed}, {}", slot.position);
            prunes += usize::from(fresh.as_ref().is_some_and(|decision| decision.summary.is_none()));
            cuts += usize::from(fresh.is_some_and(|decision| decision.summary.is_some()));
        }
    }
    assert!(prunes > 20 && cuts > 2, "{prunes} prunes, {cuts} cuts");
}
