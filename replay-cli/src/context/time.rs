//! Times as people type them, in local time.

use std::str::FromStr;

use chrono::{
    DateTime, Datelike, Days, Local, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc, Weekday,
};

const HOW: &str = "use today, yesterday, a weekday, a span such as 30m, 2h or 3d, or a date such as 2026-12-24, with or without a time of day";
const AMBIGUOUS: &str =
    "the day and the month could be either way round: put the year first, as in 2026-12-24";

const WITH_YEAR: [&str; 5] = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%B %d %Y"];

/// A day has two ends. So has a time of day, which takes in all that `log` would show so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Time {
    pub(crate) first: DateTime<Utc>,
    pub(crate) last: DateTime<Utc>,
}

impl FromStr for Time {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::read(text, Local::now())
    }
}

impl Time {
    fn read(typed: &str, now: DateTime<Local>) -> Result<Self, &'static str> {
        let words: Vec<_> = typed.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect();
        let text = words.join(" ").to_uppercase();
        let today = now.date_naive();
        let instant =
            text.parse().ok().or_else(|| clock(&text, today)).or_else(|| span_ago(&text, now));
        if let Some(first) = instant {
            let slack_millis = if text.contains('.') { 0 } else { 999 };
            return Ok(Self { first, last: first + TimeDelta::milliseconds(slack_millis) });
        }
        let is_numbers = text.chars().all(|c| c.is_ascii_digit() || "-/.".contains(c));
        let starts_with_year = text.chars().take_while(char::is_ascii_digit).count() == 4;
        if is_numbers && !starts_with_year && text.contains(['-', '/', '.']) {
            return Err(AMBIGUOUS);
        }
        day(&text, today).and_then(Self::whole_day).ok_or(HOW)
    }

    fn whole_day(date: NaiveDate) -> Option<Self> {
        // Where summer time starts at midnight, a day starts an hour later.
        let start = |date: NaiveDate| {
            local(date.and_time(NaiveTime::MIN)).or_else(|| local(date.and_hms_opt(1, 0, 0)?))
        };
        Some(Self {
            first: start(date)?,
            last: start(date.succ_opt()?)? - TimeDelta::nanoseconds(1),
        })
    }
}

fn local(time: NaiveDateTime) -> Option<DateTime<Utc>> {
    Some(time.and_local_timezone(Local).earliest()?.to_utc())
}

/// A time of day, after a day or else today.
fn clock(text: &str, today: NaiveDate) -> Option<DateTime<Utc>> {
    let (date, time) = match text.rsplit_once([' ', 'T']) {
        Some((date, time)) => (day(date, today)?, time),
        None => (today, text),
    };
    let time =
        ["%T%.f", "%R"].iter().find_map(|format| NaiveTime::parse_from_str(time, format).ok())?;
    local(date.and_time(time))
}

fn span_ago(text: &str, now: DateTime<Local>) -> Option<DateTime<Utc>> {
    let text = text.trim_end_matches(" AGO");
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let unit_secs = match unit.trim() {
        "S" | "SEC" | "SECS" | "SECOND" | "SECONDS" => 1,
        "M" | "MIN" | "MINS" | "MINUTE" | "MINUTES" => 60,
        "H" | "HR" | "HRS" | "HOUR" | "HOURS" => 3_600,
        "D" | "DAY" | "DAYS" => 86_400,
        "W" | "WEEK" | "WEEKS" => 604_800,
        _ => return None,
    };
    let secs = number.parse::<i64>().ok()?.checked_mul(unit_secs)?;
    now.to_utc().checked_sub_signed(TimeDelta::try_seconds(secs)?)
}

/// A weekday, or a date with no year, is the latest that is not after today.
fn day(text: &str, today: NaiveDate) -> Option<NaiveDate> {
    let latest = |weekday: Weekday, until: NaiveDate| {
        until.checked_sub_days(Days::new(until.weekday().days_since(weekday).into()))
    };
    if text == "TODAY" {
        Some(today)
    } else if text == "YESTERDAY" {
        today.pred_opt()
    } else if let Ok(weekday) = text.parse() {
        latest(weekday, today)
    } else if let Some(weekday) = text.strip_prefix("LAST ") {
        latest(weekday.parse().ok()?, today.pred_opt()?)
    } else {
        let in_year = |year: i32| date(&format!("{text} {year}")).filter(|date| *date <= today);
        date(text).or_else(|| in_year(today.year())).or_else(|| in_year(today.year() - 1))
    }
}

/// `Dec 24` would otherwise be read as the second day of the year 4.
fn date(text: &str) -> Option<NaiveDate> {
    let mut readings = WITH_YEAR.iter().flat_map(|format| NaiveDate::parse_from_str(text, format));
    readings.find(|date| date.year() >= 1000)
}

#[cfg(test)]
mod tests {
    use chrono::TimeZone;

    use super::*;

    /// On a Wednesday.
    fn start_of(typed: &str) -> Result<String, &'static str> {
        let now = Local.with_ymd_and_hms(2027, 1, 6, 15, 30, 0).unwrap();
        Time::read(typed, now)
            .map(|time| time.first.with_timezone(&Local).format("%F %R").to_string())
    }

    #[test]
    fn each_way_to_type_a_time_is_read() {
        for (spellings, meant) in [
            (&["today", " Today ", "wednesday", "WED", "Jan 6"][..], "2027-01-06 00:00"),
            (&["yesterday", "tuesday", "last tue"], "2027-01-05 00:00"),
            (&["monday", "Mon", "4 january"], "2027-01-04 00:00"),
            (&["thursday"], "2026-12-31 00:00"),
            (&["last wednesday"], "2026-12-30 00:00"),
            (
                &["2h", "2H", "2 hours", "2 hours ago", "120min", "13:30", "today 13:30"],
                "2027-01-06 13:30",
            ),
            (
                &["2026-12-24", "2026/12/24", "24 Dec 2026", "December 24, 2026", "dec 24"],
                "2026-12-24 00:00",
            ),
            (&["2026-12-24 09:05", "2026-12-24T09:05:00", "24 dec 9:05"], "2026-12-24 09:05"),
        ] {
            for typed in spellings {
                assert_eq!(start_of(typed).as_deref(), Ok(meant), "{typed}");
            }
        }
    }

    #[test]
    fn what_is_ambiguous_or_no_time_is_refused_with_the_cause() {
        for typed in ["01/02/2026", "1.2.26", "12-11"] {
            assert_eq!(start_of(typed), Err(AMBIGUOUS), "{typed}");
        }
        for typed in ["", "soon", "2", "2026-02-30", "99999999999999999999d"] {
            assert_eq!(start_of(typed), Err(HOW), "{typed}");
        }
    }
}
