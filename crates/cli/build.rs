//! The extension's files are built into the program.

fn main() {
    println!("cargo::rerun-if-changed=../extension/src");
}
