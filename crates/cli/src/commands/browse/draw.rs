//! Where everything goes on the screen.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Padding, Paragraph, Wrap};
use unicode_width::UnicodeWidthStr;

use super::app::App;
use super::keys::{LIST_HINTS, READER_HINTS};
use super::paint::ACCENT;
use crate::terminal::{counted, one_line};

/// A narrower screen has no room for a transcript beside the list.
const PREVIEW_FROM_COLUMNS: u16 = 96;

pub fn all(frame: &mut Frame, app: &mut App) {
    let [top, middle, bottom] = Layout::vertical([Length(2), Fill(1), Length(1)]).areas(frame.area());
    let rules = Block::new().borders(Borders::TOP | Borders::BOTTOM).border_style(Style::new().dim());
    let body = rules.inner(middle);
    frame.render_widget(rules, middle);
    if app.is_reading {
        heading(frame, top, app);
        transcript(frame, body, app);
        return hints(frame, bottom, &READER_HINTS, "");
    }
    query(frame, top, app);
    hints(frame, bottom, &LIST_HINTS, &app.note);
    if body.width < PREVIEW_FROM_COLUMNS || app.list.chosen().is_none() {
        return list(frame, body, app);
    }
    let [left, right] = Layout::horizontal([Percentage(42), Fill(1)]).areas(body);
    let divider = Block::new().borders(Borders::LEFT).border_style(Style::new().dim());
    list(frame, left, app);
    transcript(frame, divider.inner(right), app);
    frame.render_widget(divider, right);
}

fn query(frame: &mut Frame, area: Rect, app: &App) {
    let [first, second] = Layout::vertical([Length(1); 2]).areas(area);
    let more = if app.is_full { "the best " } else { "" };
    let count = Line::from(format!(" {more}{} ", counted(app.list.sessions(), "session"))).dim();
    let [sign, field, right] =
        Layout::horizontal([Length(2), Fill(1), Length(count.width() as u16)]).areas(first);
    frame.render_widget(Span::styled(if app.is_busy() { "·" } else { "›" }, ACCENT.bold()), sign);
    frame.render_widget(count, right);

    let cursor = u16::try_from(app.query.before_cursor().width()).unwrap_or(u16::MAX / 2);
    let scrolled = cursor.saturating_sub(field.width.saturating_sub(1));
    let text = if app.query.text().is_empty() { "Type to search".dim() } else { app.query.text().bold() };
    frame.render_widget(Paragraph::new(text).scroll((0, scrolled)), field);
    frame.set_cursor_position((field.x + cursor - scrolled, field.y));

    let mut filters = Line::from("  ");
    for (key, choice, is_set) in app.narrowing.labels() {
        let style = if is_set { Style::new().yellow().bold() } else { Style::new() };
        filters.extend([format!("{key} ").dim(), Span::styled(one_line(&choice, 48), style), "   ".into()]);
    }
    frame.render_widget(filters, second);
}

fn heading(frame: &mut Frame, area: Rect, app: &App) {
    let Some((card, _)) = app.list.chosen() else { return };
    let mut particulars = Line::from("  ");
    particulars.extend(card.particulars());
    if let Some(Ok(reader)) = &app.shown {
        particulars.push_span(format!(" · {}", reader.whereabouts()).dim());
    }
    particulars.push_span(format!(" · {}", one_line(&card.session.0, 40)).dim());
    let title = Line::from(format!("  {}", card.heading(usize::from(area.width).saturating_sub(3)))).bold();
    frame.render_widget(Paragraph::new(vec![title, particulars]), area);
}

fn list(frame: &mut Frame, area: Rect, app: &mut App) {
    if app.list.chosen().is_some() {
        return frame
            .render_widget(Paragraph::new(app.list.rows(area.width.into(), area.height.into())), area);
    }
    let is_narrowed = app.narrowing.labels()[..3].iter().any(|&(_, _, is_set)| is_set);
    if app.sessions.is_empty() {
        remark(frame, area, "No session is stored yet; `pifold index` stores Pi's.");
    } else if !app.is_searching() {
        remark(
            frame,
            area,
            if is_narrowed { "Nothing matches within these filters." } else { "Nothing matches." },
        );
    }
}

fn transcript(frame: &mut Frame, area: Rect, app: &mut App) {
    match &mut app.shown {
        Some(Ok(reader)) => {
            let rows = reader.screen(area.width.into(), area.height.into(), app.is_reading);
            frame.render_widget(Paragraph::new(rows), area);
        }
        Some(Err(reason)) => remark(frame, area, reason),
        None => {}
    }
}

fn remark(frame: &mut Frame, area: Rect, text: &str) {
    let margin = Block::new().padding(Padding::new(2, 1, 1, 0));
    frame.render_widget(
        Paragraph::new(one_line(text, 1000).dim()).wrap(Wrap { trim: true }).block(margin),
        area,
    );
}

/// As many as fit whole, or else the `note`, if there is one.
fn hints(frame: &mut Frame, area: Rect, hints: &[(&'static str, &str)], note: &str) {
    let mut line = Line::from("  ");
    if !note.is_empty() {
        line.push_span(one_line(note, 400).yellow());
        return frame.render_widget(line, area);
    }
    for &(key, action) in hints {
        if line.width() + key.width() + 1 + action.width() > area.width.into() {
            break;
        }
        line.extend([Span::styled(key, ACCENT), format!(" {action}   ").dim()]);
    }
    frame.render_widget(line, area);
}
