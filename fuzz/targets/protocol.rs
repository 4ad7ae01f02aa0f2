//! The socket's protocol: a line is refused, or is a request that reads back as itself.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pifold_daemon::protocol::{Request, VERSION};

fuzz_target!(|line: &[u8]| {
    let Ok(request) = Request::parse(line) else { return };
    let written = serde_json::to_string(&request).expect("a request can be written");
    let again = Request::parse(format!(r#"{{"v":{VERSION},"request":{written}}}"#).as_bytes());
    assert_eq!(serde_json::to_string(&again.expect("what was written can be read")).ok(), Some(written));
});
