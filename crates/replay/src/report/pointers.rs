//! Which of the `#N` in a summary are pointers, and which are quoted words such as `pull request #45`.

use pifold_session::Position;

use super::outline::bracketed;

/// The pointers in one of pifold's summaries, each with the offset of its `#` in bytes.
pub fn find(summary: &str) -> Vec<(usize, Position)> {
    let (mut found, mut section, mut start) = (Vec::new(), "", 0);
    for line in summary.split('\n') {
        if let Some(name) = bracketed(line) {
            section = name;
        } else if !line.starts_with(' ') {
            // An indented line is all quotation.
            for (at, _) in line.match_indices('#') {
                let digits = line[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
                let (number, after) = line[at + 1..].split_at(digits);
                if let Ok(position) = number.parse()
                    && is_pointer(section, &line[..at], after)
                {
                    found.push((start + at, position));
                }
            }
        }
        start += line.len() + 1;
    }
    found
}

/// A record starts with a pointer. Any further one stands among words that its section always uses.
fn is_pointer(section: &str, before: &str, after: &str) -> bool {
    if before.is_empty() {
        return after.starts_with(' ');
    }
    let is_between = |left: &str, right: &str| before.ends_with(left) && after.starts_with(right);
    let is_last_word = before.ends_with(' ') && after.is_empty();
    let is_in_label = !before.contains(": ");
    match section {
        "Plan" => is_in_label && is_between(" put to the user (", " "),
        "Status" => is_in_label && is_between(" before prompt ", ":"),
        "Standing instructions" => is_between(" (but later, ", ": "),
        "Files" => is_last_word || is_between(" ", ", ") || is_between(" (changed ", ")"),
        // Version 1 put the pointer after the subject.
        "Commits" => before == "(The branch at " || (is_last_word && !before.starts_with('#')),
        "Unresolved" => is_between(" run has passed since, ", ")"),
        "Actions" | "Tracked commands" => {
            let outcomes = [" (ok, ", " (failed, ", " (printed errors, "];
            outcomes.iter().any(|outcome| is_between(outcome, ")")) || is_between(" (it had failed at ", ": ")
        }
        "Names" => is_between(" ", " "),
        "Working files" => is_between(" as of ", "") || is_between(" the formatter of ", " changed"),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(summary: &str) -> Vec<u32> {
        find(summary).iter().map(|(_, position)| position.number()).collect()
    }

    #[test]
    fn every_pointer_of_the_golden_summaries_is_found() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../store-format/summaries");
        for version in 1..=pifold_fold::VERSION {
            for file in std::fs::read_dir(format!("{folder}/v{version}")).unwrap() {
                let path = file.unwrap().path();
                let summary = std::fs::read_to_string(&path).unwrap();
                // The only other `#` in them is in quoted lines.
                let records = summary.lines().filter(|line| !line.starts_with(' '));
                let signs: usize = records.map(|line| line.matches('#').count()).sum();
                assert_eq!(find(&summary).len(), signs, "{}", path.display());
            }
        }
    }

    #[test]
    fn a_quoted_number_is_no_pointer() {
        let summary = "\
[Goal]
#1 now: Close #45, and then #45
  #45 is the oldest
[Plan]
#2 put to the user (#3 fine, do #45 first): It was put to the user (#45 says so)
[Status]
#4 last report, before prompt #5: Seen before prompt #45: yes
[Standing instructions]
#6 Never reopen #45 (but later, #7: reopen #45)
[Files]
created docs/: notes on #45.md (changed #8), a.md #9, b.md #10
[Commits]
#11 [main 9f3c2ab] Merge pull request #45
(The branch at #12 was fix-#45.)
9f3c2ab Merge pull request #45 #13
[Unresolved]
#14 bash make: see #45 (only another or a narrower run has passed since, #15)
[Actions]
#16 bash gh pr view #45 (printed errors, #17): Fix it (#45) (it had failed at #18: no #45)
[Working files]
file a.css, lines 1-2, as of #19, but for what the formatter of #20 changed:
  color: #45;
[Dialogue]
#21 assistant: It printed (ok, #45) as of #45.";
        assert_eq!(numbers(summary), Vec::from_iter(1..=21));
    }
}
