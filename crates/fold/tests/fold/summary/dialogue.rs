use pifold_fold::Params;
use pifold_generate::Transcript;
use pifold_session::{Position, Tokens};
use serde_json::json;

use crate::support::{assert_holds, budget, fold_of, section, session, summary, summary_under};

fn conversation(rounds: usize, sentence: &str) -> Transcript {
    let mut session = session();
    for round in 0..rounds {
        session.prompt(&format!("Ask {round}. {}End of ask {round}.", sentence.repeat(4)));
        session.reply(&format!("Answer {round}. {}End of answer {round}.", sentence.repeat(12)));
    }
    session
}

const ENGLISH: &str = "This is a sentence of the usual length. ";

#[test]
fn with_room_it_is_word_for_word_with_times_on_prompts() {
    let mut session = session();
    session
        .reply("Two causes:\n\n- the cache")
        .prompt("Fix the first.")
        .prompt("Then write the release notes");
    let summary = summary(&session);
    let [first, reply, "", item, second, _] = section(&summary, "Dialogue")[..] else { panic!("{summary}") };
    assert!(first.starts_with("#1 user 2026-") && first.ends_with("Z: (see Goal)"), "{first}");
    assert_eq!([reply, item], ["#2 assistant: Two causes:", "  - the cache"]);
    assert_eq!(second.replace(char::is_numeric, "0"), "#0 user 00:00: Fix the first.");
}

#[test]
fn times_are_in_utc_however_the_file_spells_them() {
    let header = r#"{"type":"session","version":3,"id":"s"}"#;
    let prompt =
        |time| json!({"type": "message", "timestamp": time, "message": {"role": "user", "content": "go"}});
    let reply = json!({"type": "message", "message": {"role": "toolResult", "content": " ".repeat(4000)}});
    let [first, second, third] =
        ["2026-03-02T05:20:00+05:30", "2026-03-02 00:10:00Z", "yesterday"].map(prompt);
    let summary = fold_of(&format!("{header}\n{first}\n{second}\n{third}\n{reply}"))
        .summary(Position::after(4), &budget(900));
    assert_eq!(
        section(&summary, "Dialogue"),
        ["#1 user 2026-03-01T23:50Z: go", "#2 user 2026-03-02T00:10Z: go", "#3 user: go"]
    );
}

#[test]
fn old_replies_give_way_first_and_then_old_prompts() {
    let session = conversation(20, ENGLISH);
    let at = |tokens| summary_under(&session, &budget(tokens));
    assert_holds(&at(6000), &["End of answer 0."], &["Not shown"]);
    assert_holds(&at(2500), &["End of ask 0.", "End of answer 19."], &["End of answer 0."]);
    assert_holds(&at(900), &["Ask 0.", "Answer 19.", " replies.)"], &["End of ask 0.", "Answer 0."]);
    assert_holds(&at(400), &["Ask 18.", " prompts, "], &["Ask 0."]);
}

#[test]
fn other_languages_fill_the_budget_as_well_and_stay_within_it() {
    for sentence in [
        "重置密码之后登录失败，请找出原因。",
        "비밀번호를 재설정하면 로그인이 실패합니다. ",
        "Đăng nhập thất bại sau khi đặt lại mật khẩu. ",
        "После сброса пароля вход не работает. ",
    ] {
        let summary = summary_under(&conversation(12, sentence), &budget(1000));
        assert!((Tokens(900)..=Tokens(1000)).contains(&Tokens::of(&summary)), "{summary}");
        (0..12).for_each(|round| {
            assert_holds(&summary, &[&format!("Ask {round}. {}", sentence.trim())], &["\u{fffd}"])
        });
        assert_holds(&summary, &[&format!("now: Ask 11. {}End of ask 11.", sentence.repeat(4))], &[]);
    }
}

#[test]
fn the_words_after_compact_keep_the_replies_that_have_them() {
    for (focus, reply) in
        [("focus on the cache", "The cache is keyed by tenant."), ("保留缓存的细节", "缓存按租户分开。")]
    {
        let mut session = session();
        session.reply(reply);
        for _ in 0..30 {
            session.prompt("Carry on with the next one").reply(&ENGLISH.repeat(8));
        }
        assert_holds(&summary_under(&session, &budget(900)), &[], &[reply]);
        assert_holds(
            &summary_under(&session, &Params { focus: focus.to_owned(), ..budget(900) }),
            &[reply, focus],
            &[],
        );
    }
}
