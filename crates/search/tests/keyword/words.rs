use pifold_search::{Error, Pattern, Query};

use crate::Corpus;

#[track_caller]
fn assert_finds(text: &str, queries: &[&str]) {
    let corpus = Corpus::of_prompts(&["unrelated filler", text]);
    for query in queries {
        assert_eq!(corpus.find(query), [1], "{query:?} in {text:?}");
    }
}

#[track_caller]
fn assert_misses(text: &str, queries: &[&str]) {
    let corpus = Corpus::of_prompts(&[text]);
    for query in queries {
        assert!(corpus.find(query).is_empty(), "{query:?} in {text:?}");
    }
}

#[test]
fn punctuation_is_never_syntax() {
    let queries =
        ["linker?", "(linker", "c++", "text:linker", "\"linker", "-linker", "--verbose", "linker AND ["];
    assert_finds("the c++ linker fails with --verbose", &queries);
    assert_misses("the linker", &["", "???", "\"\"", "*"]);
    assert_finds("port it from C++ to C#", &["c++", "c#", "\"from c++ to\""]);
    assert_misses("plan c is #6c6c6c", &["c++", "\"c++\"", "c#"]);
}

#[test]
fn a_word_is_found_inside_a_name_or_a_path() {
    assert_finds(
        "call rotateRefreshToken now",
        &["refresh", "refreshToken", "rotate_refresh_token", "ROTATEREFRESHTOKEN"],
    );
    assert_finds("MAX_SKEW_MS = 5", &["skew", "maxSkew", "max_skew_ms"]);
    assert_finds("src/auth/session-store.ts:42", &["auth", "session-store.ts", "auth/session", "42"]);
    assert_finds("parseHTTPHeaders and imageURLs", &["http", "header", "urls"]);
    assert_finds("error TS2339", &["2339", "ts2339"]);
    assert_finds("pushed to github", &["GitHub"]);
}

#[test]
fn one_part_of_a_name_does_not_make_a_hit() {
    assert_misses("the token will rotate", &["rotateToken", "token-41", "auth/token.ts"]);
}

#[test]
fn a_hash_is_found_by_a_prefix_and_a_prefix_by_the_hash() {
    let hash = "3fa9c01b2d7e4455aa66bb77cc88dd99ee00ff11";
    assert_finds(
        &format!("commit {hash}"),
        &[hash, &hash[..6], &hash[..7], &hash[..12], &hash.to_uppercase()],
    );
    assert_finds("[main 3fa9c01] fix", &[hash]);
    assert_finds("1234567abcdef0123", &["1234567"]);
    assert_misses(&format!("{hash} 1000000"), &["3fa9c02", "100000"]);
}

#[test]
fn words_are_stemmed_and_lose_their_case_and_accents() {
    assert_finds("Retrying failed migrations", &["retry", "FAILS", "migration"]);
    assert_finds("Café Straße", &["cafe", "strasse", "cafe\u{301}"]);
    assert_finds("lỗi đăng nhập", &["dang nhap", "LỖI"]);
    assert_finds("Ошибка подключения", &["ошибки", "подключение"]);
    assert_finds("ＡＰＩ ﬁle", &["api", "file"]);
}

#[test]
fn words_are_found_in_scripts_without_spaces() {
    assert_finds("修复数据库连接池的超时问题", &["连接", "池", "数据库", "为什么连接会超时？", "\"连接池\""]);
    assert_misses("修复数据库连接池的超时问题", &["接连", "库存", "\"数据连接\""]);
    assert_finds("用redis做缓存", &["redis", "缓存"]);
    assert_finds(
        "데이터베이스에서 오류가 났습니다",
        &["데이터베이스", "오류를", "\u{110b}\u{1169}\u{1105}\u{1172}"],
    );
    assert_finds("ログインに失敗しました", &["ログイン", "失敗", "ﾛｸﾞｲﾝ"]);
    assert_finds("เชื่อมต่อฐานข้อมูลไม่ได้", &["ฐานข้อมูล"]);
}

#[test]
fn a_phrase_needs_its_words_in_a_row() {
    let corpus =
        Corpus::of_prompts(&["connection was reset", "reset connection", "Connection reset by peer"]);
    assert_eq!(corpus.find("\"connection reset\""), [2]);
    assert_eq!(corpus.find("“connection was reset” peer"), [0]);
    assert!(corpus.find("\"reset reset\"").is_empty());
    assert_finds("on GitHub Actions", &["\"github actions\"", "\"on GitHub action\""]);
}

#[test]
fn stop_words_make_a_hit_only_when_there_is_nothing_else() {
    assert_misses("what is the time", &["what is the zebra"]);
    assert_finds("to be or not to be", &["to be"]);
}

#[test]
fn colour_codes_do_not_stick_to_words() {
    assert_finds("\x1b[1;31merror\x1b[0m: no such file", &["error", "\"error no such\""]);
}

#[test]
fn base64_is_not_indexed_but_long_paths_are() {
    let data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ/Zebra+AAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg";
    assert_misses(&format!("data:image/png;base64,{data}=="), &["zebra", "Jggg"]);
    assert_finds("src/main/java/com/example/billing/InvoiceService/Internal/ZebraFactory", &["zebra"]);
}

#[test]
fn any_text_is_a_query_that_finds_itself() {
    let alphabet: Vec<char> = "abAB09_ \n-+#/.\"“\\[\x1b é\u{301}ß连接한\u{1161}ｶﾞ😀Ж²".chars().collect();
    let mut random = fastrand::Rng::with_seed(4);
    let texts: Vec<String> = (0..300)
        .map(|_| (0..random.usize(..24)).map(|_| random.choice(&alphabet).unwrap()).collect())
        .collect();
    let corpus = Corpus::of_prompts(&texts.iter().map(String::as_str).collect::<Vec<_>>());
    for (place, text) in texts.iter().enumerate() {
        let query = Query::parse(text).unwrap();
        assert!(query.is_empty() || corpus.find(text).contains(&place), "{text:?}");
        for snippet in texts.iter().take(20).filter_map(|other| query.snippet(other, 10)) {
            assert!(!snippet.text.contains(char::is_control));
            assert!(snippet.marks.iter().all(|mark| snippet.text.get(mark.clone()).is_some()));
        }
    }
}

#[test]
fn words_that_differ_in_one_byte_are_told_apart_at_every_length() {
    let words: Vec<String> =
        (1..40).flat_map(|length| ["j", "k"].map(|last| "x".repeat(length) + last)).collect();
    let texts: Vec<String> = words.iter().map(|word| format!("{word}{:40}", "")).collect();
    let twice: Vec<&str> = texts.iter().chain(&texts).map(String::as_str).collect();
    let corpus = Corpus::of_prompts(&twice);
    for (place, word) in words.iter().enumerate() {
        assert_eq!(corpus.find(word), [place + words.len(), place], "{word}");
    }
}

#[test]
fn a_query_past_the_limit_is_refused() {
    assert!(Query::parse(&"a ".repeat(2000)).is_ok());
    assert!(matches!(Query::parse(&"a ".repeat(2001)), Err(Error::LongQuery)));
    assert!(matches!(Pattern::parse(&"a".repeat(4001)), Err(Error::LongQuery)));
}
