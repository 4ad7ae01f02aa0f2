//! A section's share of the summary, which it cannot overrun.

use pifold_session::width;

/// The text of one section.
#[derive(Debug, Default)]
pub struct Page {
    text: String,
    /// The width that is left for lines, once the heading is paid for.
    room: usize,
    has_lines: bool,
}

impl Page {
    /// An empty section that may grow to `room`, heading included.
    pub fn new(heading: &str, room: usize) -> Self {
        let text = format!("[{heading}]\n");
        Self { room: room.saturating_sub(text.len()), text, has_lines: false }
    }

    /// The width of the longest line that still fits.
    pub fn room(&self) -> usize {
        self.room.saturating_sub(1)
    }

    /// Adds `line` if it fits.
    pub fn add(&mut self, line: &str) -> bool {
        let Some(room) = self.room.checked_sub(width(line) + 1) else { return false };
        self.room = room;
        self.text.push_str(line);
        self.text.push('\n');
        self.has_lines = true;
        true
    }

    /// Adds as many of `newest_first` as fit, and shows them oldest first.
    pub fn add_latest(&mut self, newest_first: impl Iterator<Item = String>) {
        let mut room = self.room;
        let fits = |line: &String| room.checked_sub(width(line) + 1).map(|left| room = left).is_some();
        for line in newest_first.take_while(fits).collect::<Vec<_>>().iter().rev() {
            self.add(line);
        }
    }

    /// The heading and the lines, or nothing if there is nothing to say.
    pub fn text(&self) -> &str {
        if self.has_lines { &self.text } else { "" }
    }
}
