//! What each key does.

use anyhow::{Result, bail};
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::app::{App, Ending};
use super::input::Input;
use super::workers::News;

/// The bottom line while searching, and while reading. A narrow screen has only the first few.
pub const LIST_HINTS: [(&str, &str); 4] =
    [("enter", "read"), ("^R", "resume in Pi"), ("↑↓", "choose"), ("esc", "clear, quit")];
pub const READER_HINTS: [(&str, &str); 7] = [
    ("esc", "back"),
    ("r", "resume in Pi"),
    ("enter", "expand"),
    ("o", "expand all"),
    ("n N", "match"),
    ("[ ]", "prompt"),
    ("g G", "start, end"),
];

pub fn take(app: &mut App, news: News) -> Result<Option<Ending>> {
    match news {
        News::Terminal(event) => match event? {
            Event::Key(key) if key.kind != KeyEventKind::Release => return Ok(press(app, key)),
            Event::Paste(text) if !app.is_reading => {
                app.query.insert(&text);
                app.search_again();
            }
            _ => {}
        },
        News::Found(search, findings) => app.take_findings(search, findings),
        News::Read(wanted, transcript) => app.take_transcript(wanted, transcript),
        News::Broken => bail!("browse has stopped on a bug in pifold"),
    }
    Ok(None)
}

fn press(app: &mut App, key: KeyEvent) -> Option<Ending> {
    let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
    match (key.code, has_control, app.is_reading) {
        (KeyCode::Char('c'), true, _) => return Some(Ending::Quit),
        (KeyCode::Esc, _, false) | (KeyCode::Char('d'), true, false) if app.query.text().is_empty() => {
            return Some(Ending::Quit);
        }
        // Until the search is answered, the cursor is on a hit of the one before.
        (KeyCode::Char('r'), true, _) | (KeyCode::Char('r'), _, true) if !app.is_searching() => {
            return app.list.chosen().map(|(card, _)| Ending::Resume(card.clone()));
        }
        (_, _, true) => while_reading(app, key.code, has_control),
        (_, _, false) => while_searching(app, key, has_control),
    }
    None
}

fn while_searching(app: &mut App, key: KeyEvent, has_control: bool) {
    match (key.code, has_control) {
        (KeyCode::Up, _) | (KeyCode::Char('p' | 'k'), true) => return app.list.step(-1),
        (KeyCode::Down, _) | (KeyCode::Char('n' | 'j'), true) => return app.list.step(1),
        (KeyCode::PageUp, _) => return app.list.turn_page(-1),
        (KeyCode::PageDown, _) => return app.list.turn_page(1),
        (KeyCode::Enter, _) => return app.is_reading = true,
        (KeyCode::Esc, _) => app.query = Input::default(),
        (KeyCode::Tab, _) => {
            let chosen = app.list.chosen().map(|(card, _)| card.project.as_str());
            app.narrowing.next_project(&app.sessions, chosen);
        }
        (KeyCode::Char('t'), true) => app.narrowing.next_period(),
        (KeyCode::Char('f'), true) => app.narrowing.next_role(),
        (KeyCode::Char('g'), true) => app.narrowing.switch_meaning(),
        _ => {
            let before = app.query.text().to_owned();
            app.query.press(key);
            if app.query.text() == before {
                return;
            }
        }
    }
    app.search_again();
}

fn while_reading(app: &mut App, key: KeyCode, has_control: bool) {
    if matches!(key, KeyCode::Esc | KeyCode::Left | KeyCode::Char('q' | '/')) {
        app.is_reading = false;
    }
    let Some(Ok(reader)) = &mut app.shown else { return };
    match (key, has_control) {
        (KeyCode::Up | KeyCode::Char('k'), _) | (KeyCode::Char('p'), true) => reader.step(-1),
        (KeyCode::Down | KeyCode::Char('j'), _) | (KeyCode::Char('n'), true) => reader.step(1),
        (KeyCode::PageUp | KeyCode::Char('b'), _) => reader.turn_page(-2),
        (KeyCode::PageDown | KeyCode::Char(' ' | 'f'), _) => reader.turn_page(2),
        (KeyCode::Char('u'), _) => reader.turn_page(-1),
        (KeyCode::Char('d'), _) => reader.turn_page(1),
        (KeyCode::Home | KeyCode::Char('g'), _) => reader.go_to_start(),
        (KeyCode::End | KeyCode::Char('G'), _) => reader.go_to_end(),
        (KeyCode::Char('['), _) => reader.go_to_prompt(-1),
        (KeyCode::Char(']'), _) => reader.go_to_prompt(1),
        (KeyCode::Char('N'), _) => reader.go_to_next_match(-1),
        (KeyCode::Char('n'), _) => reader.go_to_next_match(1),
        (KeyCode::Enter | KeyCode::Right | KeyCode::Tab, _) => reader.toggle(),
        (KeyCode::Char('o'), _) => reader.toggle_all(),
        _ => {}
    }
}
