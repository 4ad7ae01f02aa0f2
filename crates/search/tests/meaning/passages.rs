use pifold_search::meaning::Tier;
use pifold_session::{Role, ToolResult};

use crate::message;

fn texts(tier: Tier, role: Role, text: &str) -> Vec<String> {
    tier.passages(&message(role, text)).into_iter().map(|passage| passage.text).collect()
}

#[test]
fn dialogue_is_split_between_paragraphs_and_else_between_sentences() {
    let (one, other) = ("One thing is so. ".repeat(30), "Another is not. ".repeat(30));
    assert_eq!(texts(Tier::Dialogue, Role::User, &format!("{one}\n\n{other}")), [one.trim(), other.trim()]);
    let passages = texts(Tier::Dialogue, Role::User, &one.repeat(4));
    assert!(passages.len() > 2 && passages.iter().all(|it| it.starts_with("One") && it.ends_with("so.")));
}

#[test]
fn passages_cover_any_prose_in_order_and_split_no_character() {
    let mut random = fastrand::Rng::with_seed(5);
    let bits = ["word", "密码重置", "é", "слово", " ", "\n", "end. ", "好。", "\n\n", "\n# Head"];
    for _ in 0..200 {
        let kinds = random.usize(2..=bits.len());
        let text: String = (0..random.usize(30..900)).map(|_| bits[random.usize(..kinds)]).collect();
        let passages = Tier::Dialogue.passages(&message(Role::User, &text));
        assert!(passages.iter().all(|passage| passage.span.len() <= 875));
        let covered: String = passages.iter().map(|passage| &text[passage.span.clone()]).collect();
        assert_eq!(covered.replace(char::is_whitespace, ""), text.replace(char::is_whitespace, ""));
    }
}

#[test]
fn of_a_long_output_only_the_start_and_the_end_are_embedded() {
    let output: String = (0..400).map(|number| format!("compiling the module {number}\n")).collect();
    let role = Role::ToolResult(ToolResult::default());
    let passages = texts(Tier::Tools, role.clone(), &output);
    assert_eq!(passages.len(), 3);
    assert!(passages[0].starts_with("compiling the module 0 ") && passages[2].ends_with("module 399"));
    assert!(texts(Tier::Dialogue, role, &output).is_empty());
}

#[test]
fn data_is_left_out_and_rules_are_squeezed() {
    for data in ["aGVsbG8".repeat(500), "12.5, 13.75, 0.25\n".repeat(99), " \n".to_owned()] {
        assert_eq!(texts(Tier::Dialogue, Role::User, &data), [""; 0]);
    }
    assert_eq!(
        texts(Tier::Dialogue, Role::User, "Written in C++\n======\n\t  today"),
        ["Written in C++ == today"]
    );
}
