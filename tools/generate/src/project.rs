//! The source files that the agent works on.

use crate::words::{Words, capitalised};

const COMMENTS: [&str; 5] = [
    "The {n} may be {a} here, so {v} it first.",
    "The {a} {n} has no {n} yet.",
    "Callers {v} the {n} themselves when it is {a}.",
    "We {v} once for each {n}, not for each {n}.",
    "Keep this in step with the {a} {n}.",
];

pub struct SourceFile {
    pub path: String,
    pub topic: &'static str,
    pub functions: Vec<String>,
    pub lines: Vec<String>,
    suffix: String,
}

impl SourceFile {
    /// A new file. `suffix` ends each of its identifiers.
    pub fn new(words: &mut Words, suffix: String) -> Self {
        let (folder, topic) = (words.noun(), words.noun());
        let path = format!("src/{folder}/{topic}-{}{}.ts", words.verb(), suffix.to_lowercase());
        let mut file = Self { path, topic, functions: Vec::new(), lines: Vec::new(), suffix };
        for _ in 0..3 {
            let module = words.noun();
            let line = format!("import {{ {} }} from \"../{module}/index.ts\";", file.function_name(words));
            file.lines.push(line);
        }
        for _ in 0..4 + words.below(14) {
            file.add_function(words);
        }
        file
    }

    fn function_name(&self, words: &mut Words) -> String {
        format!("{}{}{}", words.verb(), capitalised(words.noun()), self.suffix)
    }

    fn add_function(&mut self, words: &mut Words) {
        let (name, topic) = (self.function_name(words), self.topic);
        self.lines.extend([
            String::new(),
            format!("/** {} */", words.phrase(&COMMENTS)),
            format!("export async function {name}({topic}: {}, options: Options) {{", capitalised(topic)),
        ]);
        for _ in 0..3 + words.below(9) {
            self.lines.push(self.statement(words));
        }
        self.lines.extend([format!("  return {topic};"), "}".to_owned()]);
        self.functions.push(name);
    }

    pub fn statement(&self, words: &mut Words) -> String {
        let (topic, noun, adjective) = (self.topic, words.noun(), words.adjective());
        match words.below(7) {
            0 | 1 => format!("  // {}", words.phrase(&COMMENTS)),
            2 => format!("  const {noun} = await {}({topic}, options);", self.function_name(words)),
            3 => format!("  if (!{topic}.{noun}) throw new Error(\"the {noun} is {adjective}\");"),
            4 => format!(
                "  {topic}.{adjective}{}{} = options.{noun} ?? {};",
                capitalised(noun),
                self.suffix,
                words.below(900)
            ),
            5 => format!(
                "  if ({topic}.size > MAX_{}{}) return null;",
                noun.to_uppercase(),
                self.suffix.to_uppercase()
            ),
            _ => format!(
                "  for (const item of {topic}.{noun}) await {}(item, {});",
                words.verb(),
                words.below(5000)
            ),
        }
    }

    pub fn text(&self) -> String {
        self.lines.join("\n") + "\n"
    }

    /// Changes a few lines, and returns the text before and after.
    pub fn edit(&mut self, words: &mut Words) -> (String, String) {
        let start = 4 + words.below(self.lines.len() - 8);
        let before = self.lines[start..start + 4].join("\n");
        self.lines.insert(start + 2, self.statement(words));
        let mut length = 5;
        if self.lines.len() > 150 {
            self.lines.remove(start + 1);
            length -= 1;
        }
        (before, self.lines[start..start + length].join("\n"))
    }
}
