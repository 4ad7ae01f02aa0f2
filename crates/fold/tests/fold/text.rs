//! Finding names and secrets in text, and clipping it.

use pifold_fold::text::names::{Kind, scan};
use pifold_fold::text::{clip, secrets};
use pifold_session::width;

fn found(text: &str) -> Vec<(&str, Kind)> {
    let mut found = Vec::new();
    scan(text, |name| found.push((name.text, name.kind)));
    found
}

#[test]
fn each_kind_of_name_is_found_in_prose() {
    for (name, kind) in [
        ("rotateToken", Kind::Identifier),
        ("MAX_SKEW_MS", Kind::Identifier),
        ("20260105090000_add_users", Kind::Identifier),
        ("src/auth/session.test.ts", Kind::File),
        ("设计文档.md", Kind::File),
        ("отчёт.xlsx", Kind::File),
        ("/etc/nginx/sites", Kind::Place),
        ("@scope/package", Kind::Place),
        ("fix-token-refresh", Kind::Place),
        ("a1b2c3d", Kind::Hash),
        ("7760aa92-08be-4149-98e8-cf188598fb9c", Kind::Serial),
        ("--dry-run", Kind::Flag),
        ("v1.10.0", Kind::Version),
        ("https://example.com/a_(b)?c=d", Kind::Url),
        ("ECONNREFUSED", Kind::ErrorCode),
        ("TS2345", Kind::ErrorCode),
    ] {
        assert_eq!(found(&format!("See {name}. Then (as in {name}) stop")), [(name, kind); 2]);
    }
}

#[test]
fn a_name_is_found_with_no_space_around_it() {
    assert_eq!(found("请修改rotateToken函数"), [("rotateToken", Kind::Identifier)]);
    assert_eq!(
        found(r#"".\n..\nREADME.md\ttry_again""#),
        [("README.md", Kind::File), ("try_again", Kind::Identifier)]
    );
    assert_eq!(found(r"C:\app\new_user.py"), [("new_user.py", Kind::File)]);
}

#[test]
fn a_method_call_is_no_file() {
    assert_eq!(found("self.open_files.lock().json(body)"), [("open_files", Kind::Identifier)]);
    assert_eq!(found("main.ts(12,3): oops"), [("main.ts", Kind::File)]);
}

#[test]
fn words_numbers_and_data_are_not_names() {
    let base64 =
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ/AAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    for text in
        ["A well-known, step-by-step plan, e.g. and/or _not_.", "1_000_000 3.14 20260105 rwxr-xr-x", base64]
    {
        assert_eq!(found(text), []);
    }
}

#[test]
fn credentials_are_masked() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let key = format!("-----BEGIN {0}-----\nMIIE\n-----END {0}-----", "RSA PRIVATE KEY");
    for (before, secret, after) in [
        ("use ", &*token, " here"),
        ("", &key, "\nnext"),
        ("DB_PASSWORD=", "swordfish", " psql"),
        ("STRIPE_KEY=", "live9f2c41d7", ""),
        ("{\"api_key\": \"", "abcdefgh12345678", "\"}"),
        ("Authorization: Bearer ", "abc123def456", ""),
        ("postgres://shop:", "s3cret", "@db/shop"),
    ] {
        assert_eq!(secrets::mask(&format!("{before}{secret}{after}")), format!("{before}[secret]{after}"));
    }
}

#[test]
fn code_that_only_handles_credentials_is_left_alone() {
    for code in
        ["password: string;", "token = readToken(file)", "TOKEN=$GITHUB_TOKEN", "http://localhost:3000/a"]
    {
        assert_eq!(secrets::mask(code), code);
    }
}

#[test]
fn a_clip_fits_its_room_and_is_marked() {
    let text = "Đăng nhập 登录失败 😀 после сброса пароля, again and again and again";
    for room in 1..width(text) {
        for clipped in [clip::head(text, room), clip::head_and_tail(text, room, clip::GAP)] {
            assert!(width(&clipped) <= room && clipped.contains(clip::MARK), "{room}: {clipped}");
        }
    }
    assert_eq!(clip::head(text, width(text)), text);
    assert_eq!(clip::head("call rotateToken now", 12), "call…");
}
