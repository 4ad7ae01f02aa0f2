//! The times that `since` and `until` take, as Unix time.

use jiff::civil::{Date, DateTime};
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};
use pifold_session::unix_secs;

/// The first second of the time that `text` names, and the first after it. Days are those of `now`'s time zone.
pub fn stretch(text: &str, now: &ZonedDateTime) -> Option<(i64, i64)> {
    let text = text.trim();
    let secs = |time: DateTime| now.time_zone().to_timestamp(time).ok().map(Timestamp::as_second);
    let lasting = |first: Date, length: Span| {
        Some((secs(first.into())?, secs(first.checked_add(length).ok()?.into())?))
    };
    let instant = match text.to_lowercase().as_str() {
        "today" => return lasting(now.date(), 1.day()),
        "yesterday" => return lasting(now.date().yesterday().ok()?, 1.day()),
        "now" => now.timestamp().as_second(),
        _ if let Some(secs) = unix_secs(text) => secs,
        _ if let Ok(day) = text.parse::<Date>()
            && day.to_string() == text =>
        {
            return lasting(day, 1.day());
        }
        _ if let Ok(time) = text.parse::<DateTime>() => secs(time)?,
        _ if let Ok(month) = format!("{text}-01").parse::<Date>() => return lasting(month, 1.month()),
        age => now.checked_sub(age.parse::<Span>().ok()?.abs()).ok()?.timestamp().as_second(),
    };
    Some((instant, instant + 1))
}

/// A time that is unreadable counts as the oldest.
pub(crate) fn secs_of(timestamp: &str) -> i64 {
    unix_secs(timestamp).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_read_as_a_model_writes_it() {
        let now = &"2026-03-10T12:00:00Z[UTC]".parse().unwrap();
        for (text, first, after) in [
            ("2026-01-05", "2026-01-05T00:00:00Z", "2026-01-06T00:00:00Z"),
            ("2026-02", "2026-02-01T00:00:00Z", "2026-03-01T00:00:00Z"),
            ("2026-01-05T14:00", "2026-01-05T14:00:00Z", "2026-01-05T14:00:01Z"),
            ("2026-01-05T14:00:00+02:00", "2026-01-05T12:00:00Z", "2026-01-05T12:00:01Z"),
            ("Yesterday", "2026-03-09T00:00:00Z", "2026-03-10T00:00:00Z"),
            ("1w", "2026-03-03T12:00:00Z", "2026-03-03T12:00:01Z"),
            ("3 days ago", "2026-03-07T12:00:00Z", "2026-03-07T12:00:01Z"),
        ] {
            assert_eq!(stretch(text, now), Some((secs_of(first), secs_of(after))), "{text}");
        }
        assert_eq!(stretch("a while back", now), None);
    }
}
