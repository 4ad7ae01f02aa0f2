use pifold_generate::{Exchange, Transcript};
use serde_json::json;

use crate::support::{assert_holds, budget, section, session, summary, summary_under};

#[test]
fn the_current_request_comes_first_and_then_the_first_real_one() {
    for opener in ["hi", "/modle", "/modle sonnet-large"] {
        let mut session = Transcript::new(1);
        session.prompt(opener);
        for topic in ["login", "billing", "search", "upload", "export", "profile"] {
            session
                .prompt(&format!("Now fix the {topic} page"))
                .call(Exchange::write(&format!("{topic}.ts"), ""));
        }
        assert_eq!(
            section(&summary(&session), "Goal"),
            [
                "#17 now: Now fix the profile page",
                "#2 first: Now fix the login page",
                "#5 then: Now fix the billing page",
                "#8 then: Now fix the search page",
                "#11 then: Now fix the upload page",
                "#14 then: Now fix the export page",
            ]
        );
    }
}

#[test]
fn praise_is_no_change_of_scope() {
    let mut session = session();
    session.call(Exchange::write("a.ts", "")).prompt("this looks amazing, carry on with it");
    session.call(Exchange::write("b.ts", "")).prompt("Now write the release notes");
    assert_eq!(section(&summary(&session), "Goal").len(), 2);
}

#[test]
fn a_mere_yes_comes_with_the_question_that_it_answers() {
    let mut session = session();
    session.reply("The old token is revoked. Shall I reissue it?").prompt("yes");
    assert_eq!(
        section(&summary(&session), "Goal")[1..],
        ["#3 since: yes", "#2 in answer to: The old token is revoked. Shall I reissue it?"]
    );
}

#[test]
fn one_long_prompt_stays_whole_after_200_calls() {
    let prompt: String = (0..130).map(|step| format!("Then carry out step {step} of the plan. ")).collect();
    let mut session = Transcript::new(1);
    session.prompt(&prompt);
    for call in 0..200 {
        session.call(Exchange::read(&format!("src/part{call}.ts"), &format!("const someValue{call} = 1")));
    }
    assert_holds(&summary_under(&session, &budget(1500)), &[prompt.trim_end(), "part199.ts"], &[]);
}

#[test]
fn a_request_that_breaks_the_budget_keeps_both_ends_and_leaves_room() {
    let mut session = Transcript::new(1);
    session.prompt(&format!("Start here. {}End here.", "And so it goes on. ".repeat(2000)));
    session.call(Exchange::write("src/plan.ts", ""));
    assert_holds(
        &summary_under(&session, &budget(500)),
        &["#1 now: Start here.", "[…]", "End here.", "plan.ts"],
        &[],
    );
}

#[test]
fn the_first_request_gets_at_most_12000_characters() {
    let mut session = Transcript::new(1);
    session.prompt(&"Build all of this. ".repeat(9000)).prompt("Now write the release notes");
    let summary = summary_under(&session, &budget(50_000));
    assert!((11_900..12_010).contains(&section(&summary, "Goal")[1].len()));
}

#[test]
fn an_extensions_message_is_not_the_goal() {
    let mut session = Transcript::new(1);
    session.entry(
        json!({"type": "custom_message", "customType": "plan", "content": "Always plan before you act."}),
    );
    let summary = summary(session.prompt("Fix the login page"));
    assert_eq!(section(&summary, "Goal"), ["#2 now: Fix the login page"]);
    assert_holds(&summary, &["#1 extension plan: Always plan"], &["[Standing instructions]"]);
}

#[test]
fn the_persons_words_survive_a_skills_text() {
    let skill = "Always follow these steps with care.\n".repeat(500);
    let prompt =
        format!("<skill name=\"deploy\" location=\"/s/SKILL.md\">\n{skill}</skill>\n\nonly to staging");
    let summary = summary(Transcript::new(1).prompt(&prompt));
    assert_holds(&summary, &["#1 now: /skill:deploy only to staging"], &["follow these steps"]);
}

#[test]
fn the_persons_words_survive_between_pasted_logs() {
    let log = "2026-01-05 09:00:00 ERROR [pool-3] timeout after 3000ms\n".repeat(400);
    let mut session = Transcript::new(1);
    session.prompt(&format!("{log}This only happens on Mondays, so look at the cron job.\n{log}"));
    let expected = ["This only happens on Mondays, so look at the cron job.", "400 pasted lines"];
    assert_holds(&summary_under(&session, &budget(600)), &expected, &[]);
    session.prompt("Now write the release notes");
    assert_holds(&summary_under(&session, &budget(2000)), &expected, &[]);
}
