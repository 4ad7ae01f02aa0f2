//! The source files that the agent works on.

use crate::words::{Words, capitalised, fill};

/// Each folder of the project, and the things that its code is about.
const AREAS: [(&str, &str); 8] = [
    ("auth", "token session grant invite role password permission device"),
    ("billing", "invoice refund payout coupon receipt subscription charge credit"),
    ("orders", "order cart shipment parcel discount reservation label quote"),
    ("media", "upload thumbnail avatar playlist caption album preview attachment"),
    ("jobs", "job webhook lease schedule export backup snapshot migration"),
    ("teams", "member project board comment mention reminder milestone draft"),
    ("alerts", "alert incident digest report metric monitor escalation silence"),
    ("content", "article revision template translation redirect tag banner widget"),
];
const VERBS: &str = "load save validate update create refresh list cancel publish archive restore merge verify \
    renew resolve approve sync transfer copy render parse count notify import reconcile assign lock expire";
const ASPECTS: &str = "history owner status details settings summary batch metadata totals events";
const ADJECTIVES: &str =
    "active pending default cached previous next primary legacy partial signed hidden total";
const FIELDS: &str = "count id version region limit state locale source amount reason";
const COMMENTS: [&str; 8] = [
    "The <topic> may have changed since it was loaded, so check its version.",
    "Older <topic>s have no <other> yet.",
    "Callers <verb> the <other> themselves; doing it here would run it twice.",
    "This runs once for each <topic>, not once for each <other>.",
    "Keep this in step with the <other> schema.",
    "Order matters: the <other> refers to the <topic> by its id.",
    "A failure here is safe to retry, since nothing has been written yet.",
    "The public API exposes this field, so its name cannot change.",
];
const STATEMENTS: [&str; 8] = [
    "  // <comment>",
    "  // <comment>",
    "  await <verb><Other><suffix>(<topic>.<other>Id, options);",
    "  if (!<topic>.<other>Id) throw new Error(\"the <topic> has no <other>\");",
    "  <topic>.<adjective><Field><suffix> = options.<field> ?? <number>;",
    "  if (<topic>.<other>s.length > MAX_<OTHER>S<suffix>) return null;",
    "  for (const <other> of <topic>.<other>s) await queue.add(\"<verb>\", <other>.id);",
    "  metrics.increment(\"<topic>.<verb>\", { <field>: options.<field> });",
];
/// A file stops growing here, so that entries stay the same size in a session of any length.
const LONGEST_FILE_LINES: usize = 220;

pub struct SourceFile {
    pub path: String,
    /// What the file is about, such as "invoice".
    pub topic: &'static str,
    pub functions: Vec<String>,
    pub lines: Vec<String>,
    /// Ends each of its identifiers.
    suffix: String,
    topics: &'static str,
}

/// The text of some lines before a change, and after it.
pub struct Change {
    pub old: String,
    pub new: String,
}

impl SourceFile {
    pub fn new(words: &mut Words, suffix: &str) -> Self {
        let &(area, topics) = words.pick(&AREAS);
        let topic = words.word(topics);
        let (path, suffix) = (format!("src/{area}/{topic}{suffix}.ts"), suffix.to_owned());
        let mut file = Self { path, topic, functions: Vec::new(), lines: Vec::new(), suffix, topics };
        file.lines = vec![
            "import { db, metrics, queue } from \"../shared/index.ts\";".to_owned(),
            file.phrase(words, "import type { <Topic>, <Other>, Options } from \"./types.ts\";"),
        ];
        for _ in 0..6 + words.below(14) {
            file.add_function(words);
        }
        file
    }

    /// `template`, with its placeholders filled from this file's vocabulary.
    pub fn phrase(&self, words: &mut Words, template: &str) -> String {
        let other = words.word(self.topics);
        let other = if other == self.topic { "account" } else { other };
        let field = words.word(FIELDS);
        fill(template, |key| {
            Some(match key {
                "topic" => self.topic.to_owned(),
                "Topic" => capitalised(self.topic),
                "TOPIC" => self.topic.to_uppercase(),
                "other" => other.to_owned(),
                "Other" => capitalised(other),
                "OTHER" => other.to_uppercase(),
                "field" => field.to_owned(),
                "Field" => capitalised(field),
                "verb" => words.word(VERBS).to_owned(),
                "adjective" => words.word(ADJECTIVES).to_owned(),
                "Aspect" => capitalised(words.word(ASPECTS)),
                "number" => (10 * (1 + words.below(90))).to_string(),
                "path" => self.path.clone(),
                "suffix" => self.suffix.clone(),
                "comment" => {
                    let comment = *words.pick(&COMMENTS);
                    self.phrase(words, comment)
                }
                _ => return None,
            })
        })
    }

    fn add_function(&mut self, words: &mut Words) {
        let shape = *words.pick(&["<verb><Topic><suffix>", "<verb><Topic><Aspect><suffix>"]);
        let name = self.phrase(words, shape);
        if self.functions.contains(&name) {
            return;
        }
        let signature = format!("export async function {name}(<topic>: <Topic>, options: Options) {{");
        let mut templates = vec!["", "/** <comment> */", &signature];
        templates.extend((0..3 + words.below(8)).map(|_| *words.pick(&STATEMENTS)));
        templates.extend(["  return db.<topic>s.save(<topic>);", "}"]);
        for template in templates {
            self.lines.push(self.phrase(words, template));
        }
        self.functions.push(name);
    }

    pub fn text(&self) -> String {
        self.lines.join("\n") + "\n"
    }

    pub fn test_path(&self) -> String {
        self.path.replace("src/", "tests/").replace(".ts", ".test.ts")
    }

    /// The index of the line on which `function` starts.
    pub fn line_of(&self, function: &str) -> usize {
        let signature = format!("function {function}(");
        self.lines.iter().position(|line| line.contains(&signature)).unwrap_or_default()
    }

    /// Makes `statement` the first of `function`.
    pub fn insert(&mut self, function: &str, statement: String) -> Change {
        let start = self.line_of(function);
        let old = self.lines[start..start + 3].join("\n");
        let replaced = usize::from(self.lines.len() >= LONGEST_FILE_LINES);
        self.lines.splice(start + 1..start + 1 + replaced, [statement]);
        Change { old, new: self.lines[start..start + 4 - replaced].join("\n") }
    }

    /// Imports `symbol`, unless the file has it already.
    pub fn import(&mut self, symbol: &str) -> Option<Change> {
        let new = self.lines[0].replacen(" }", &format!(", {symbol} }}"), 1);
        let is_missing = !self.lines[0].contains(symbol);
        is_missing.then(|| Change { old: std::mem::replace(&mut self.lines[0], new.clone()), new })
    }
}
