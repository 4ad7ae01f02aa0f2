use pifold_fold::{Command, Fold, Model, Note, Params, Prices, Trigger};
use pifold_generate::Recipe;
use pifold_replay::{Cut, Tariff, Trace, answered_by, savings, simulate, simulate_pi_alone, text_only};
use pifold_session::{Detail, Slot, Tokens};
use serde_json::json;

use crate::recorder::{Recorder, branch, params};

fn empty() -> Recorder {
    Recorder::after(r#"{"type":"session","version":3,"id":"s"}"#)
}

fn tokens(count: usize) -> String {
    "word".repeat(count)
}

fn reply(recorder: &mut Recorder, usage: serde_json::Value) {
    let message = json!({"role": "assistant", "content": tokens(100), "usage": usage});
    recorder.append(json!({"type": "message", "message": message}));
}

#[test]
fn the_recorded_parameters_give_the_recorded_session() {
    let recorded = branch(&Recorder::playing(Recipe::new(4).entries(500)).file);
    let simulated = simulate(&recorded, &params());
    let summaries = |branch| Cut::all(branch).into_iter().map(|cut| cut.summary).collect::<Vec<_>>();
    let totals = Trace::of(&recorded).totals();
    assert!(totals.cuts > 2 && totals.prunes > 0);
    assert_eq!(Trace::of(&simulated).totals(), totals);
    assert_eq!(summaries(&simulated), summaries(&recorded));
}

#[test]
fn the_bill_is_in_dollars_where_the_replies_record_a_cost() {
    let dollars = |recipe: Recipe| {
        let recorded = branch(&recipe.entries(100).linear().text());
        (Tariff::of(&recorded).dollars(&Trace::of(&recorded)), recorded)
    };
    assert_eq!(dollars(Recipe::new(4)).0, None);

    let (billed, recorded) = dollars(Recipe::new(4).priced());
    let cost = |slot: &Slot| match slot.entry.detail() {
        Some(Detail::Cost(cost)) => cost.input + cost.cache_read + cost.cache_write,
        _ => 0.0,
    };
    let paid: f64 = recorded.slots().iter().map(cost).sum();
    assert!((billed.unwrap() / paid - 1.0).abs() < 0.1, "{billed:?} against {paid}");
}

#[test]
fn nothing_is_saved_before_pifold_has_done_anything() {
    let recipe = Recipe::new(4).entries(300).linear();
    assert_eq!(savings(&branch(&recipe.text())), []);

    let recorded = branch(&Recorder::playing(recipe).file);
    let first = &savings(&recorded)[0];
    assert!(first.reply.index() >= Trace::of(&recorded).events()[0].after && first.tokens > 0);
}

#[test]
fn recorded_cuts_and_prunes_are_undone() {
    let recipe = Recipe::new(4).entries(300).linear();
    let idle = Params { auto_cut: false, prune: false, ..Params::new(Tokens(1_000_000), Params::PI_RESERVE) };
    let simulated = simulate(&branch(&Recorder::playing(recipe.clone()).file), &idle);
    assert_eq!(Trace::of(&simulated).totals(), Trace::of(&branch(&recipe.text())).totals());
}

#[test]
fn what_is_unchanged_is_read_from_the_cache_and_the_rest_is_written() {
    let mut recorder = empty();
    let billed = |recorder: &Recorder| Trace::of(&branch(&recorder.file)).totals().billed.0;
    recorder.say("user", &tokens(1000));
    recorder.say("assistant", &tokens(100));
    let first_reply = recorder.leaf();
    assert_eq!(billed(&recorder), 1250);

    recorder.say("user", &tokens(300));
    recorder.say("assistant", &tokens(100));
    assert_eq!(billed(&recorder), 1250 + (100 + 500));

    let replacement = json!({"content": tokens(40)});
    recorder.append(json!({"type": "context_edit", "targetId": first_reply, "replacement": replacement}));
    recorder.say("assistant", "");
    assert_eq!(billed(&recorder), 1850 + (100 + (40 + 300 + 100) * 5 / 4));
}

#[test]
fn a_cache_that_the_provider_had_lost_is_written_again() {
    let bill = |last_usage| {
        let mut recorder = empty();
        recorder.say("user", &tokens(1000));
        reply(&mut recorder, json!({"cacheWrite": 1000}));
        reply(&mut recorder, json!({"cacheRead": 1000, "cacheWrite": 100}));
        reply(&mut recorder, last_usage);
        Trace::of(&branch(&recorder.file)).totals().billed.0
    };
    let (warm, cold) =
        (bill(json!({"cacheRead": 1100, "cacheWrite": 100})), bill(json!({"cacheWrite": 1200})));
    assert_eq!((warm, cold), (1250 + 225 + 235, 1250 + 225 + 1500));
}

#[test]
fn the_providers_overhead_and_rate_carry_over_to_a_smaller_context() {
    let mut recorder = empty();
    recorder.say("user", "go");
    for turn in 0..40 {
        reply(&mut recorder, json!({"input": 3001 + 2 * 1100 * turn, "output": 200}));
        recorder.say("user", &tokens(1000));
    }
    let simulated = simulate(&branch(&recorder.file), &params());
    let trace = Trace::of(&simulated);
    let cut = &trace.events()[0];
    let estimate =
        pifold_replay::Context::of(&simulated, Some(pifold_session::Position::after(cut.after))).tokens;
    assert!(trace.sizes()[cut.turn].0.abs_diff(3000 + 2 * estimate.0) < 5);
    assert!(trace.totals().largest_request <= params().window);
}

#[test]
fn with_no_decision_the_figures_are_the_recorded_ones_however_the_provider_counts() {
    let mut recorder = empty();
    for input in [3000, 3200, 9000, 1000, 20, 5000] {
        recorder.say("user", &tokens(100));
        reply(&mut recorder, json!({"input": input}));
    }
    let recorded = branch(&recorder.file);
    let simulated = simulate(&recorded, &Params::new(Tokens(1_000_000), Params::PI_RESERVE));
    assert_eq!(Trace::of(&simulated).totals(), Trace::of(&recorded).totals());
}

/// A reply of `model` to a request that read and wrote so much of the cache, at these dollars a million.
fn priced_reply(
    recorder: &mut Recorder,
    model: &str,
    [read, written]: [u64; 2],
    [read_at, write_at]: [f64; 2],
) {
    let cost =
        json!({"cacheRead": read as f64 * read_at / 1e6, "cacheWrite": written as f64 * write_at / 1e6});
    let usage = json!({"cacheRead": read, "cacheWrite": written, "cost": cost});
    let message = json!({"role": "assistant", "model": model, "content": "", "usage": usage});
    recorder.append(json!({"type": "message", "message": message}));
}

#[test]
fn the_bill_is_at_the_prices_that_the_replies_record_and_their_tiers() {
    let mut recorder = empty();
    for (read, prices) in [(0, [0.2, 5.0]), (40_000, [0.2, 5.0]), (80_000, [1.0, 25.0])] {
        recorder.say("user", &tokens(40_000));
        priced_reply(&mut recorder, "claude-haiku-5-5", [read, 40_000], prices);
    }
    let billed = Trace::of(&branch(&recorder.file)).totals().billed.0;
    assert_eq!(billed, 50_000 + (2000 + 50_000) + 5 * (4000 + 50_000));
}

#[test]
fn a_count_from_before_a_cut_is_neither_drawn_nor_simulated() {
    let mut recorder = empty();
    for turn in 1..=10 {
        recorder.say("user", &tokens(30_000));
        reply(&mut recorder, json!({"input": 30_100 * turn}));
    }
    recorder.append(json!({"type": "compaction", "summary": tokens(2000)}));
    for input in [301_000, 2400] {
        recorder.say("user", &tokens(100));
        reply(&mut recorder, json!({"input": input}));
    }
    let recorded = branch(&recorder.file);
    assert!(Trace::of(&recorded).sizes()[10] < Tokens(3000));
    assert!(Trace::of(&simulate(&recorded, &Params::default())).totals().largest_request < Tokens(100_000));
}

#[test]
fn a_saving_is_against_the_same_prices() {
    let mut recorder = empty();
    for read in [0, 10_000] {
        recorder.say("user", &tokens(10_000));
        priced_reply(&mut recorder, "claude-opus-5-5", [read, 10_000], [0.2, 5.0]);
    }
    recorder.note(Note::Command(Command::Cut { keep: Some(0) }));
    // In this window, Pi alone would not have cut.
    recorder.decide(&Params::new(Tokens(200_000), Params::PI_RESERVE), Trigger::Turn).unwrap();
    let size = recorder.fold.history().ledger().estimate().0;
    priced_reply(&mut recorder, "claude-opus-5-5", [0, size], [0.2, 5.0]);

    // With no cut, all 20,000 tokens would have been read from the cache.
    let expected = (20_000.0 * 0.2 - size as f64 * 5.0) / 1e6;
    let [saving] = savings(&branch(&recorder.file))[..] else { panic!("one request follows the cut") };
    assert!((saving.dollars - expected).abs() < 1e-5, "{saving:?} against {expected}");
}

#[test]
fn pi_alone_cuts_only_once_the_room_is_full_and_pays_for_the_summary() {
    let mut recorder = empty();
    for _ in 0..7 {
        recorder.say("user", &tokens(9000));
        recorder.say("assistant", &tokens(1000));
    }
    let alone = |window| {
        let params = Params::new(Tokens(window), Tokens(16_000));
        Trace::of(&simulate_pi_alone(&branch(&recorder.file), &params))
    };
    assert_eq!(alone(100_000).totals(), Trace::of(&branch(&recorder.file)).totals());

    // The sixth turn passes the room of 55,000. Two turns stay, behind a summary of 1,500 in Pi's words.
    let cut = alone(71_000);
    assert_eq!(cut.sizes()[5..], [Tokens(59_000), Tokens(1528 + 20_000 + 9000)]);
    let before_cut = 59_000 * 5 / 4 + (9000 + 19_000 + 29_000 + 39_000 + 49_000) / 10;
    assert_eq!(cut.totals().billed.0, before_cut + 40_000 + 30_528 * 5 / 4);
}

#[test]
fn another_model_bills_at_its_own_prices_and_loses_its_cache_in_a_pause() {
    let mut recorder = empty();
    for (minute, input) in [(0, 1000), (4, 2000), (10, 3000)] {
        let timestamp = format!("2026-01-05T09:{minute:02}:00Z");
        // The recorded provider never had a cache.
        let reply = json!({"role": "assistant", "model": "other", "content": "", "usage": {"input": input}});
        for message in [json!({"role": "user", "content": tokens(1000)}), reply] {
            recorder.append(json!({"type": "message", "timestamp": timestamp, "message": message}));
        }
    }
    let billed = |id| {
        let mut model = Model::named("", id);
        model.prices = vec![Prices::new(Tokens(0), 50, 2000)];
        let conversation = answered_by(&branch(&recorder.file), &model);
        Trace::of(&simulate_pi_alone(&conversation, &Params::default())).totals().billed.0
    };
    // Claude's cache lasts for five minutes, and that of this GPT for thirty.
    assert_eq!(billed("claude-opus-5-5"), 2000 + (50 + 2000) + 6000);
    assert_eq!(billed("gpt-6.2"), 2000 + (50 + 2000) + (100 + 2000));
}

#[test]
fn the_text_alone_has_no_counts_no_thinking_and_no_pauses() {
    let mut recorder = empty();
    for hour in 1..=2 {
        let timestamp = format!("2026-01-05T0{hour}:00:00Z");
        let content =
            json!([{"type": "thinking", "thinking": tokens(500)}, {"type": "text", "text": tokens(100)}]);
        let reply = json!({"role": "assistant", "content": content, "usage": {"input": 30_000 * hour}});
        for message in [json!({"role": "user", "content": tokens(1000)}), reply] {
            recorder.append(json!({"type": "message", "timestamp": timestamp, "message": message}));
        }
    }
    let bare = text_only(&answered_by(&branch(&recorder.file), &Model::named("", "claude-opus-5-5")));
    assert_eq!(Trace::of(&bare).sizes(), [Tokens(1000), Tokens(2100)]);
    assert_eq!(Trace::of(&bare).totals().billed.0, 1250 + (100 + 1100 * 5 / 4));
    assert!(!Fold::of(&bare).history().is_cache_cold());
}
