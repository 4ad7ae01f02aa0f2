//! The times that a session records.

/// The Unix time of a header's or an entry's `timestamp`, unless that is unreadable.
#[doc(hidden)]
pub fn unix_secs(timestamp: &str) -> Option<i64> {
    Some(timestamp.parse::<jiff::Timestamp>().ok()?.as_second())
}

#[test]
fn a_timestamp_is_read_to_the_second_and_needs_its_offset() {
    assert_eq!(unix_secs("1970-01-02T00:00:01.999Z"), Some(86_401));
    assert_eq!(unix_secs("1970-01-02T02:00:01+02:00"), Some(86_401));
    assert_eq!(["", "yesterday", "1970-01-02T00:00:01"].map(unix_secs), [None; 3]);
}
