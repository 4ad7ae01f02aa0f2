use crate::support::{budget, section, session, summary, summary_under};

#[test]
fn instructions_are_found_in_nine_languages() {
    for (other, instruction) in [
        ("That works now. ", "Never push without asking me."),
        ("这个可以了。", "以后都用 pnpm。"),
        ("動きました。", "必ずテストを実行してください。"),
        ("잘 됩니다. ", "항상 테스트를 먼저 실행하세요."),
        ("Ya funciona. ", "Nunca hagas push sin preguntar."),
        ("Das geht jetzt. ", "Verwende immer pnpm."),
        ("Ça marche. ", "Désormais, écris les tests d’abord."),
        ("Работает. ", "Никогда не трогай рабочую базу."),
        ("Chạy được rồi. ", "Đừng bao giờ xóa tệp cấu hình."),
    ] {
        let summary = summary(session().prompt(&format!("{other}{instruction}")));
        assert_eq!(section(&summary, "Standing instructions"), [format!("#2 {instruction}")]);
    }
}

#[test]
fn reports_questions_pastes_and_the_agents_words_are_no_instructions() {
    let mut session = session();
    session.prompt("It always crashes, and I don't know why. Should we always retry?");
    session
        .prompt(&format!("```\n{}```", "Never call this twice\n".repeat(8)))
        .reply("Never mind, I found it.");
    session.prompt(&format!("[{}\"never\"]", "1,".repeat(5000)));
    assert_eq!(section(&summary(&session), "Standing instructions"), [""; 0]);
}

#[test]
fn a_clip_spares_the_instruction_itself() {
    let sentence = format!("{}, but never touch the lock file", "so that is what happened then".repeat(12));
    let summary = summary(session().prompt(&sentence));
    let shown = section(&summary, "Standing instructions")[0];
    assert!(
        shown.starts_with("#2 so that is") && shown.ends_with("… but never touch the lock file"),
        "{shown}"
    );
}

#[test]
fn the_first_and_the_latest_instructions_outlast_those_between() {
    let mut session = session();
    for rule in 0..60 {
        session.prompt(&format!("Always obey rule {rule}."));
    }
    let summary = summary_under(&session, &budget(1000));
    let shown = section(&summary, "Standing instructions");
    assert!(shown.len() < 60);
    assert_eq!([shown[0], shown[shown.len() - 1]], ["#2 Always obey rule 0.", "#61 Always obey rule 59."]);
}
