//! The golden summaries. `store-format/summaries/README.md` says how to renew them.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use pifold_fold::{Params, VERSION};
use serde_json::Value;

use crate::support::fold_of;

#[test]
fn this_version_of_the_fold_gives_its_golden_summaries() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../store-format/summaries");
    let read = |name: &str| fs::read_to_string(root.join(name)).unwrap();
    let cases: BTreeMap<String, Value> = serde_json::from_str(&read("cases.json")).unwrap();
    for (name, case) in cases {
        let mut fold = fold_of(&read(case["session"].as_str().unwrap()));
        let params: Params = serde_json::from_value(case).unwrap();
        let summary = fold.summary(fold.tail_start(params.keep_tokens), &params) + "\n";
        let golden = format!("v{VERSION}/{name}.txt");
        if env::var_os("PIFOLD_BLESS").is_some() {
            fs::create_dir_all(root.join(format!("v{VERSION}"))).unwrap();
            fs::write(root.join(&golden), &summary).unwrap();
        }
        assert!(
            summary == read(&golden),
            "{golden} is now:\n{summary}\nSee store-format/summaries/README.md."
        );
    }
}
