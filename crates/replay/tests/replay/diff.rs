use pifold_fold::Params;
use pifold_generate::Recipe;
use pifold_replay::{Cut, Diff, Side, Tone, last_cut_diff};
use pifold_session::Tokens;
use serde_json::json;

use crate::recorder::{Recorder, branch, params};

fn diff(old: &str, new: &str) -> Diff {
    let side = |label: &str, text: &str| Side { label: label.to_owned(), text: text.to_owned() };
    Diff::of(side("old", old), side("new", new))
}

fn marked(diff: &Diff) -> String {
    diff.render(|tone, text| match tone {
        Tone::RemovedWords | Tone::AddedWords => format!("«{text}»"),
        _ => text.to_owned(),
    })
}

#[test]
fn changed_words_are_marked_even_in_a_line_that_has_moved() {
    let old = "[Goal]\n#1 Fix the login\n[Files]\nread tests/auth.test.ts #22\nedited src/session.ts #41";
    let new = "[Goal]\n#1 Fix the login\n[Files]\nedited src/session.ts #90\ncreated docs/rotateToken.md #77";
    let expected = "\
--- old, 22 tokens
+++ new, 23 tokens

[Goal] unchanged

[Files] +2 -2
- read tests/auth.test.ts #22
- edited src/session.ts «#41»
+ edited src/session.ts «#90»
+ created docs/rotateToken.md #77

Files only in the old summary 1
  auth.test.ts

Files only in the new summary 1
  rotateToken.md";
    assert_eq!(marked(&diff(old, new)), expected);
}

#[test]
fn text_without_spaces_is_compared_by_character() {
    assert!(
        marked(&diff("请修复登录页面的错误", "请修复注册页面的错误")).contains("+ 请修复«注册»页面的错误")
    );
}

#[test]
fn pis_headings_are_matched_with_pifolds() {
    let diff = diff(
        "## Goal\nFix rotateToken\n<read-files>\nsrc/a.test.ts\n</read-files>",
        "[Goal]\nFix rotateToken",
    );
    let diff = json!(diff);
    let sections: Vec<_> =
        diff["sections"].as_array().unwrap().iter().map(|s| (&s["name"], &s["removed"])).collect();
    assert_eq!(sections, [(&json!("Goal"), &json!(0)), (&json!("read-files"), &json!(2))]);
    assert_eq!(diff["onlyOld"], json!({"files": ["a.test.ts"], "names": []}));
}

#[test]
fn the_unified_form_is_that_of_diff() {
    assert_eq!(diff("a\nb", "a\nc").unified(), "--- old\n+++ new\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n");
    assert_eq!(diff("a", "a").unified(), "");
}

#[test]
fn no_control_character_reaches_the_terminal() {
    assert!(marked(&diff("", "red \x1b[31m")).contains("+ red ␛[31m"));
}

#[test]
fn the_pieces_of_the_lines_make_up_both_summaries() {
    let cuts = Cut::all(&branch(&Recorder::playing(Recipe::new(2).entries(400)).file));
    assert!(cuts.len() > 2);
    for pair in cuts.windows(2) {
        let diff = json!(Diff::of(pair[0].side(), pair[1].side()));
        for (cut, other_side) in [(&pair[0], "added"), (&pair[1], "removed")] {
            let sections = diff["sections"].as_array().unwrap().iter();
            let lines = sections.flat_map(|section| section["lines"].as_array().unwrap());
            let text = |line: &serde_json::Value| -> String {
                line["pieces"].as_array().unwrap().iter().map(|piece| piece.as_str().unwrap()).collect()
            };
            let mut found: Vec<String> =
                lines.filter(|line| line["change"] != other_side).map(text).collect();
            let mut expected: Vec<&str> = cut.summary.lines().filter(|line| !line.starts_with('[')).collect();
            found.sort();
            expected.sort_unstable();
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn a_cut_is_folded_again_from_the_entries_before_it() {
    let branch = branch(&Recorder::playing(Recipe::new(2).entries(400)).file);
    let cut = &Cut::all(&branch)[1];
    assert_eq!(cut.refold(&branch, &params()), cut.summary);
    let smaller = cut.refold(&branch, &Params { summary_tokens: Tokens(500), ..params() });
    assert!(smaller.starts_with("[Goal]") && Tokens::of(&smaller) <= Tokens(500));
}

#[test]
fn the_last_cut_is_compared_with_the_one_before_or_with_nothing() {
    let mut recorder = Recorder::after(&Recipe::new(5).entries(20).linear().text());
    assert_eq!(last_cut_diff(&branch(&recorder.file)), None);
    recorder.append(json!({"type": "compaction", "summary": "first"}));
    assert!(last_cut_diff(&branch(&recorder.file)).unwrap().starts_with("--- no summary"));
    recorder.append(json!({"type": "compaction", "summary": "second"}));
    assert!(last_cut_diff(&branch(&recorder.file)).unwrap().ends_with("- first\n+ second"));
}

#[test]
fn the_last_cuts_diff_counts_what_a_screen_has_no_room_for() {
    let mut recorder = Recorder::after(&Recipe::new(5).entries(20).linear().text());
    recorder.append(json!({"type": "compaction", "summary": format!("[Long]\n{}", "line\n".repeat(900))}));
    let brief = last_cut_diff(&branch(&recorder.file)).unwrap();
    assert!(brief.ends_with("[Long] +900 -0\n+ line\n+ line\n+ line\n+ line\n  ⋯ 896 more"), "{brief}");
}
