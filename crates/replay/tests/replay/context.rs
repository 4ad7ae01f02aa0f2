use pifold_fold::{Command, Note, Trigger};
use pifold_generate::Recipe;
use pifold_replay::{Context, Cut};
use pifold_session::Position;

use crate::recorder::{Recorder, branch, params};

fn texts(context: &Context) -> Vec<String> {
    let summary = context.cut.iter().map(|cut| cut.summary.clone());
    summary.chain(context.messages.iter().map(|sent| sent.message.prose().into_owned())).collect()
}

#[test]
fn a_pending_decision_shows_as_it_will_once_it_is_written() {
    for command in [Command::Cut { keep: Some(1) }, Command::Prune] {
        let mut recorder = Recorder::after(&Recipe::new(5).entries(80).linear().text());
        let untouched = Context::of(&branch(&recorder.file), None);
        recorder.note(Note::Command(command));
        let decision = recorder.fold.decide(&params(), Trigger::Request).unwrap();
        recorder.note(Note::Pending(decision.clone()));
        let pending = Context::of(&branch(&recorder.file), None);
        recorder.carry_out(&decision);
        let written = Context::of(&branch(&recorder.file), None);

        assert!(pending.tokens < untouched.tokens);
        assert_eq!(texts(&pending), texts(&written));
        assert!(
            pending.cut.is_none_or(|cut| cut.is_pending) && written.cut.is_none_or(|cut| !cut.is_pending)
        );
        assert_eq!(Cut::all(&branch(&recorder.file)).len(), usize::from(decision.summary.is_some()));
    }
}

#[test]
fn a_position_names_the_request_that_the_next_reply_answered() {
    let mut recorder = Recorder::after(r#"{"type":"session","version":3,"id":"s"}"#);
    for (role, text) in [("user", "one"), ("assistant", "two"), ("user", "three"), ("user", "four")] {
        recorder.say(role, text);
    }
    recorder.say("assistant", "five");
    recorder.say("user", "six");
    let at = |number: usize| Context::of(&branch(&recorder.file), Some(Position::after(number - 1)));
    assert_eq!(texts(&at(2)), ["one"]);
    assert_eq!(texts(&at(3)), ["one", "two", "three", "four"]);
    assert_eq!(at(3).answered_by, Some(Position::after(4)));
    assert_eq!((at(6).messages.len(), at(6).answered_by), (6, None));
}
