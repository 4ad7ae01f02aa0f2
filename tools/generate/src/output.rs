//! What the project's tools print.

use crate::project::SourceFile;
use crate::task::Task;
use crate::transcript::Exchange;
use crate::words::Words;

const TEST_CASES: [&str; 6] = [
    "saves the <topic>",
    "keeps the <adjective> <field>",
    "fails without the <other>",
    "leaves other <topic>s alone",
    "counts the call in the metrics",
    "queues one job for each <other>",
];

pub fn read(file: &SourceFile) -> Exchange {
    Exchange::read(&file.path, &file.text())
}

pub fn grep(files: &[SourceFile], word: &str) -> Exchange {
    let hits = files.iter().flat_map(|file| {
        let lines = file.lines.iter().enumerate().filter(|(_, line)| line.contains(word));
        lines.map(|(index, line)| format!("{}:{}:{line}\n", file.path, index + 1))
    });
    Exchange::bash(&format!("rg -n {word} src"), &hits.take(30).collect::<String>())
}

pub fn passing_tests(words: &mut Words, file: &SourceFile, task: &Task) -> Exchange {
    let mut cases = vec![(&task.function, task.test.clone())];
    for function in &file.functions {
        let first = words.below(TEST_CASES.len() - 2);
        cases.extend(TEST_CASES[first..first + 3].iter().map(|case| (function, file.phrase(words, case))));
    }
    let lines: String = cases
        .iter()
        .map(|(function, case)| format!("   ✓ {function} > {case} {}ms\n", words.below(90)))
        .collect();
    let output =
        format!("> tsc && vitest run\n\n {}\n{lines}\n Tests  {} passed", file.test_path(), cases.len());
    Exchange::bash("npm test", &output)
}

pub fn missing_import(file: &SourceFile, task: &Task) -> Exchange {
    let (path, line, symbol) = (&file.path, file.line_of(&task.function) + 2, &task.symbol);
    let error = format!("{path}:{line}: error TS2304: Cannot find name '{symbol}'.");
    Exchange::bash("npm test", &format!("> tsc && vitest run\n\n{error}\n\nCommand exited with code 2"))
        .failing()
}

pub fn new_test(file: &SourceFile, Task { function, test, .. }: &Task) -> Exchange {
    let path = file.test_path().replace(".test.ts", &format!(".{function}.test.ts"));
    let text = format!(
        "import {{ expect, test }} from \"vitest\";\nimport {{ {function} }} from \"../../{}\";\n\
         import {{ scenario }} from \"../fixtures.ts\";\n\ntest(\"{test}\", async (context) => {{\n  \
         const {{ run, expected }} = await scenario(context);\n  \
         expect(await run({function})).toEqual(expected);\n}});\n",
        file.path
    );
    Exchange::write(&path, &text)
}

pub fn commit(words: &mut Words, subject: &str) -> Exchange {
    let output = format!("[main {}] {subject}\n 1 file changed, 2 insertions(+)\n", words.hex(7));
    Exchange::bash(&format!("git add -A && git commit -m \"{subject}\""), &output)
}
