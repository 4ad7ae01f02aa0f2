//! `[Standing instructions]`: what the person said to always or never do, or prefers.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use pifold_session::{Position, Role, char_width, width};

use super::page::Page;
use super::section::{Section, Step, View};
use crate::text::{clip, prompt, quote};

const SENTENCE_WIDTH: usize = 240;
/// Anything longer is data, such as JSON on one line.
const LONGEST_SENTENCE_BYTES: usize = 2000;
/// Half an instruction is worse than none.
const SHORTEST_CLIP_WIDTH: usize = 120;
/// Words after which a new clause begins.
const LEAD_INS: &str = "and but also please so just y pero favor und aber et mais и но пожалуйста và";

struct Cues {
    finder: AhoCorasick,
    starts_clause: Vec<bool>,
}

static CUES: LazyLock<Cues> = LazyLock::new(|| {
    let lines = include_str!("cues.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let cues: Vec<&str> = lines.flat_map(|line| line.split('|')).collect();
    Cues {
        finder: AhoCorasick::new(cues.iter().map(|cue| cue.trim_start_matches('^')))
            .expect("the cues are few"),
        starts_clause: cues.iter().map(|cue| cue.starts_with('^')).collect(),
    }
});

#[derive(Clone, Debug, Default)]
pub struct Instructions {
    sentences: Vec<(Position, String)>,
}

impl Section for Instructions {
    fn heading(&self) -> &'static str {
        "Standing instructions"
    }

    fn step(&mut self, step: &Step) {
        if step.message.role != Role::User {
            return;
        }
        let prose = step.message.prose();
        for line in prompt::own_lines(&prompt::without_skill(&prose)) {
            let instructions = sentences(line).filter(|sentence| is_instruction(sentence));
            self.sentences.extend(instructions.map(|sentence| (step.position, sentence.to_owned())));
        }
    }

    fn render(&self, view: &View, page: &mut Page) {
        let mut seen = foldhash::HashSet::default();
        let mut sentences: Vec<_> =
            view.before_cut(&self.sentences, |(at, _)| *at).iter().enumerate().collect();
        sentences.reverse();
        sentences.retain(|(_, (_, sentence))| seen.insert(sentence));
        // The ground rules come with the first words, so old and new instructions take turns for the room.
        let mut sentences = sentences.into_iter();
        let from_both_ends =
            (0..).map_while(|turn| if turn % 2 == 0 { sentences.next() } else { sentences.next_back() });
        let room = (page.room() / 2).clamp(SHORTEST_CLIP_WIDTH, SENTENCE_WIDTH);
        page.add_best(from_both_ends.map(|(order, (at, sentence))| {
            (order, format!("{} {}", view.pointer(*at), fit(sentence, room)))
        }));
    }
}

/// A sentence that is too long loses its middle before it loses the instruction.
fn fit(sentence: &str, room: usize) -> String {
    let mut starts =
        sentence.match_indices([',', ';', '(', '，', '、']).rev().map(|(at, mark)| at + mark.len());
    let is_clipped_away = width(sentence) > room && !is_instruction(clip::prefix(sentence, room / 2));
    match starts.find(|&start| is_clipped_away && is_instruction(&sentence[start..])) {
        Some(start) => {
            let clause = quote::line(&sentence[start..], room * 2 / 3);
            format!("{} {clause}", quote::line(&sentence[..start], room.saturating_sub(width(&clause) + 1)))
        }
        None => quote::line(sentence, room),
    }
}

fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let mut previous = ' ';
    let ends_sentence = move |character: char| {
        let after_stop = matches!(std::mem::replace(&mut previous, character), '.' | '!' | '?');
        (after_stop && character == ' ') || matches!(character, '。' | '！' | '？')
    };
    line.split_inclusive(ends_sentence).map(str::trim)
}

fn is_instruction(sentence: &str) -> bool {
    if sentence.len() > LONGEST_SENTENCE_BYTES || sentence.ends_with(['?', '？']) {
        return false;
    }
    let sentence = sentence.to_lowercase().replace('’', "'");
    // Scripts that are written without spaces, or that attach endings, have no word boundary to check.
    let continues_word =
        |neighbour: Option<char>| neighbour.is_some_and(|c| c.is_alphanumeric() && char_width(c) == 1);
    CUES.finder.find_overlapping_iter(&sentence).any(|cue| {
        let (before, after) = (&sentence[..cue.start()], &sentence[cue.end()..]);
        let is_spaced = sentence[cue.range()].starts_with(|c| char_width(c) == 1);
        let is_whole = !is_spaced
            || !(continues_word(before.chars().next_back()) || continues_word(after.chars().next()));
        is_whole && (!CUES.starts_clause[cue.pattern()] || starts_clause(before))
    })
}

fn starts_clause(before: &str) -> bool {
    let before = before.trim_end();
    let last_word = before.rsplit(' ').next().unwrap_or(before);
    !before.ends_with(char::is_alphanumeric) || LEAD_INS.split(' ').any(|word| word == last_word)
}
