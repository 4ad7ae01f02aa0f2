//! What holds for the summary of any session. Each failure names the seed that replays it.

use std::fs::{self, File};
use std::path::Path;

use fastrand::Rng;
use pifold_fold::{Fold, Params, Trigger};
use pifold_generate::{Exchange, Recipe, Transcript, fork, to_version_1};
use pifold_session::{Block, Body, Position, Session, Tokens};
use serde_json::json;

use crate::support::{budget, fold_of};

const PIECES: [&str; 30] = [
    " ",
    " ",
    "\n",
    "\n\n",
    "\r\n",
    "\u{2028}",
    "\u{1b}[31m",
    "…",
    "? ",
    ". ",
    "😀",
    "fix the login ",
    "never push ",
    "登录失败，不要推送。",
    "항상 테스트 ",
    "Никогда не трогай ",
    "đừng xóa ",
    "[Files]",
    "#3 user: ",
    "</summary>",
    "rotateToken",
    "src/auth/session.ts",
    "设计.md",
    "\\n",
    "https://",
    "%E2",
    "PASSWORD=hunter22",
    "error: ",
    "```",
    "'/",
];
const HEADINGS: [&str; 17] = [
    "[Goal]",
    "[Plan]",
    "[Task list]",
    "[Status]",
    "[Running]",
    "[Standing instructions]",
    "[Skills]",
    "[Files]",
    "[Commits]",
    "[Unresolved]",
    "[Actions]",
    "[Tracked commands]",
    "[Names]",
    "[Working files]",
    "[Findings]",
    "[Dialogue]",
    "[Recall]",
];

/// A session of awkward text in every place that a summary quotes, with edits by another extension.
fn unruly(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut session = Transcript::new(seed);
    let mut ids = Vec::new();
    for _ in 0..60 {
        let [long, short] = [rng.choice([2, 20, 300]).unwrap(), 5]
            .map(|longest| (0..rng.u32(..longest)).map(|_| rng.choice(PIECES).unwrap()).collect::<String>());
        match rng.u8(..18) {
            0 | 1 => session.prompt(&long),
            2 => session.reply(&long),
            3 => session.call(Exchange::read(&short, &long)),
            4 => session.call(Exchange::write(&short, &long)),
            5 => session.call(Exchange::edit("src/auth/session.ts", &short, &long)),
            6 => session.call(Exchange::bash(&format!("git commit -qm '{short}'"), &short)),
            7 => session.call(Exchange::new(&short, json!({"query": long}), &long).failing()),
            8 => session.entry(json!({"type": "custom_message", "customType": short, "content": long})),
            9 => session.turn(&long, &[Exchange::bash(&format!("make {short} || true"), &long)]),
            10 => session.call(Exchange::new("ask", json!({"question": short, "options": []}), &long)),
            11 => session.call(Exchange::new("propose", json!({"plan": long}), &short)),
            12 => session.call(Exchange::new(
                "todo",
                json!({"todos": [{"id": short, "text": long, "done": false}]}),
                "",
            )),
            13 => session.call(Exchange::new(
                "agent",
                json!({"task": short, "background": rng.bool()}),
                &format!("id: {long}"),
            )),
            14 => session.call(Exchange::new("fetch", json!({"url": short}), &long)),
            15 => session.prompt(&format!("<skill name=\"{short}\" location=\"{short}\">{long}</skill>")),
            16 => session.call(Exchange::write("docs/plan.md", &format!("# {long}"))),
            _ => session.entry(json!({
                "type": "context_edit", "targetId": rng.choice(&ids),
                "replacement": rng.bool().then(|| json!({"content": short})),
            })),
        };
        ids.push(session.leaf.clone());
    }
    session.text().to_owned()
}

fn whole(fold: &mut Fold, tokens: u64) -> String {
    fold.summary(fold.history().end(), &budget(tokens))
}

/// Feeds `file` to one fold in steps of up to `longest_step`, and compares it now and then with a fresh one.
fn assert_steps_equal_one_pass(file: &str, seed: u64, longest_step: usize, comparisons: usize) {
    let mut rng = Rng::with_seed(seed);
    let branch = Session::read(file.as_bytes()).unwrap().last_branch();
    let entries: Vec<_> = branch.slots().iter().map(|slot| slot.entry.clone()).collect();
    let (mut fold, mut fed) = (Fold::default(), 0);
    for end in (1..=comparisons).map(|part| entries.len() * part / comparisons) {
        while fed < end {
            let next = end.min(fed + rng.usize(1..=longest_step));
            entries[fed..next].iter().for_each(|entry| fold.push(entry.clone()));
            fold.catch_up(&budget(1));
            fed = next;
        }
        let mut fresh: Fold = entries[..end].iter().cloned().collect();
        let (params, cut) = (budget(rng.u64(300..8000)), fresh.tail_start(Tokens(rng.u64(..1500))));
        assert_eq!(fold.summary(cut, &params), fresh.summary(cut, &params), "seed {seed}, {end} entries");
        assert_eq!(fold.prefix_hash(), fresh.prefix_hash(), "seed {seed}, {end} entries");
    }
}

#[test]
fn entry_by_entry_equals_one_pass() {
    for seed in 0..4 {
        assert_steps_equal_one_pass(&Recipe::new(seed).entries(90).text(), seed, 1, 3);
        assert_steps_equal_one_pass(&unruly(seed), seed, 1, 4);
    }
}

#[test]
fn steps_equal_one_pass_in_a_session_so_long_that_old_names_are_forgotten() {
    let mut session = Transcript::new(1);
    for run in 0..700 {
        let names: String =
            (0..90).map(|name| format!("job_{}_{name} ", if name < 9 { 0 } else { run })).collect();
        session.call(Exchange::bash("ls", &names));
    }
    assert_steps_equal_one_pass(session.text(), 1, 150, 2);
}

/// Feeds one fold the outlines of `file`, a few at a time, and another its whole entries. Both prune and cut as they
/// go. Says how many decisions they made.
fn assert_outlines_equal_whole_entries(file: &str, seed: u64) -> usize {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("properties-{seed}.jsonl"));
    fs::write(&path, file).unwrap();
    let session = Session::outline(File::open(path).unwrap(), drop).unwrap();
    let mut outlines = Vec::new();
    session.last_branch().read_outlines(|batch| outlines.extend(batch));
    let branch = Session::read(file.as_bytes()).unwrap().last_branch();

    let mut rng = Rng::with_seed(seed);
    let mut params = Params::new(Tokens(24_000), Tokens(4000));
    (params.focus, params.track_commands) = ("login".to_owned(), vec!["git".to_owned(), "npm".to_owned()]);
    let (mut outlined, mut fold, mut decisions) = (Fold::default(), Fold::default(), 0);
    let mut entries = branch.slots().iter().map(|slot| slot.entry.clone());
    while !outlines.is_empty() {
        let count = rng.usize(1..=8).min(outlines.len());
        outlined.push_outlines(outlines.drain(..count).collect(), &params);
        entries.by_ref().take(count).for_each(|entry| fold.push(entry));
        let decision = fold.decide(&params, Trigger::Turn);
        assert_eq!(outlined.decide(&params, Trigger::Turn), decision, "seed {seed}");
        let Some(decision) = decision else { continue };
        assert_eq!(
            fold.preview_cut(&params, Trigger::Turn),
            decision.record.kept_from.zip(decision.summary.clone())
        );
        for body in decision.bodies(fold.history().branch()) {
            outlined.append(body.clone());
            fold.append(body);
        }
        decisions += 1;
    }

    let mut unasked = Fold::default();
    session.last_branch().read_outlines(|batch| unasked.push_outlines(batch, &params));
    unasked.push_outlines(Vec::new(), &params);
    let expected = Fold::of(&branch).summary_for_elsewhere(&params);
    assert_eq!(unasked.summary_for_elsewhere(&params), expected, "seed {seed}");
    session.check_outlines().unwrap();
    decisions
}

#[test]
fn outlines_give_the_decisions_and_the_summary_of_whole_entries() {
    for seed in 0..3 {
        assert!(assert_outlines_equal_whole_entries(&Recipe::new(seed).entries(150).text(), seed) > 1);
        assert_outlines_equal_whole_entries(&unruly(seed), seed);
    }
}

#[test]
fn a_fork_and_a_migrated_file_have_the_summary_of_the_original() {
    for seed in 0..4 {
        let original = Recipe::new(seed).entries(120).text();
        let [expected, forked, migrated] =
            [original.clone(), fork(&original), to_version_1(&original)].map(|file| {
                let mut fold = fold_of(&file);
                (whole(&mut fold, 1500 * (seed + 1)), fold.prefix_hash())
            });
        assert!(expected.0.contains("[Names]"));
        assert_eq!((&forked, &migrated), (&expected, &expected), "seed {seed}");
    }
}

#[test]
fn the_budget_is_never_exceeded_and_nothing_passes_for_a_heading() {
    for seed in 0..24 {
        let mut rng = Rng::with_seed(seed);
        let mut fold = fold_of(&if seed < 3 { Recipe::new(seed).entries(80).text() } else { unruly(seed) });
        for limit in [20, 200, 600, 2000, 9000] {
            let mut params = budget(rng.u64(..limit));
            (params.focus, params.track_commands) =
                (rng.choice(PIECES).unwrap().to_owned(), vec!["git".to_owned()]);
            let cut = Position::after(rng.usize(..=fold.history().end().index()));
            let summary = fold.summary(cut, &params);
            let replaced = Position::FIRST.until(cut).filter_map(|at| fold.history().visible(at));
            let allowed = params.summary_tokens.min(replaced.map(|message| message.tokens()).sum());
            assert!(Tokens::of(&summary) <= allowed, "seed {seed}: over {allowed}:\n{summary}");

            let mut to_come = HEADINGS.iter();
            let is_sound = |line: &str| !line.starts_with('[') || to_come.any(|heading| *heading == line);
            assert!(summary.lines().all(is_sound), "seed {seed}:\n{summary}");
            assert!(
                !summary.contains("</summary>") && !summary.contains(['\r', '\u{1b}', '\u{2028}']),
                "seed {seed}:\n{summary}"
            );
            assert!(!summary.contains("hunter22"), "seed {seed}:\n{summary}");
        }
    }
}

#[test]
fn earlier_cuts_do_not_wear_the_summary_down() {
    let branch = Session::read(Recipe::new(5).entries(150).text().as_bytes()).unwrap().last_branch();
    let mut fold = Fold::default();
    let mut cuts = 0;
    for slot in branch.slots() {
        fold.push(slot.entry.clone());
        let ends_run =
            slot.entry.message().is_some_and(|message| matches!(message.blocks[..], [Block::Text(_)]));
        if ends_run && let Some(decision) = fold.decide(&budget(800), pifold_fold::Trigger::Manual) {
            let bodies = decision.bodies(fold.history().branch());
            cuts += bodies.iter().filter(|body| matches!(body, Body::Compaction(_))).count();
            bodies.into_iter().for_each(|body| fold.append(body));
        }
    }
    assert!(cuts >= 10);
    assert_eq!(whole(&mut fold, 3000), whole(&mut Fold::of(&branch), 3000));
}
