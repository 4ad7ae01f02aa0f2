//! The allocator, which hands out a summary's room section by section.

use pifold_session::width;

use super::page::Page;
use super::section::{Section, View};

/// Of the last two sections, the second is sure of two thirds of their room, or of this much.
const ASSURED_WIDTH: usize = 4800;
const WORTH_ANOTHER_PASS: usize = 200;

pub struct Layout<'a> {
    pub view: View<'a>,
    left: usize,
    shown: String,
}

impl<'a> Layout<'a> {
    pub fn new(view: View<'a>, room: usize) -> Self {
        Self { view, left: room, shown: String::new() }
    }

    /// Renders `section` in its share, or in what it claims if that is more but within `claim_limit`.
    pub fn place(&mut self, section: &dyn Section, share: usize, claim_limit: usize) -> Page {
        let view = View { shown: &self.shown, ..self.view };
        let claim = if claim_limit > share { section.claim(&view).min(claim_limit) } else { 0 };
        let mut page = Page::new(section.heading(), claim.max(share).min(self.left));
        if page.room() > 0 {
            section.render(&view, &mut page);
        }
        self.left -= width(page.text());
        self.shown.push_str(page.text());
        page
    }

    /// Shares what is left between two sections that can each use any amount. The second repeats nothing
    /// of the first, so if it leaves room, both are laid out again.
    pub fn place_last_two(&mut self, first: &dyn Section, second: &dyn Section) -> (Page, Page) {
        let (room, shown) = (self.left, self.shown.len());
        let spare = room - (room * 2 / 3).min(ASSURED_WIDTH);
        let pages = (self.place(first, spare / 2, spare), self.place(second, room, 0));
        if self.left < WORTH_ANOTHER_PASS {
            return pages;
        }
        self.left = room;
        self.shown.truncate(shown);
        (self.place(first, room - width(pages.1.text()), 0), self.place(second, room, 0))
    }
}
