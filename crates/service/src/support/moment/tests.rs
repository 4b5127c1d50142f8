use super::*;

/// A Tuesday.
const NOW: &str = "2027-01-05T18:00:00Z";

fn read(ticket: &str) -> Reading {
    let now = NOW.parse().unwrap();
    Reading::of(ticket, Defaults { now, latest: now, zone: Tz::UTC })
}

/// Such as `01-05 14:30 to 01-05 14:45`, in UTC.
fn summary(ticket: &str) -> String {
    let Reading { moment, questions, .. } = read(ticket);
    let times = moment.into_iter().flat_map(|moment| [Some(moment.at), moment.to]).flatten();
    let times = times.map(|time| time.utc().format("%m-%d %H:%M")).join(" to ");
    let questions = questions.iter().map(|question| format!("{}: {}", question.about, question.written));
    [times].into_iter().chain(questions).filter(|part| !part.is_empty()).join(", ")
}

#[track_caller]
fn assert_read(cases: &[(&str, &str)]) {
    let read = cases.iter().map(|&(ticket, expected)| (ticket, expected, summary(ticket)));
    let wrong = read.filter(|(_, expected, got)| got != expected).collect_vec();
    assert!(wrong.is_empty(), "{}", wrong.iter().map(|case| format!("{case:?}")).join("\n"));
}

#[test]
fn times_of_day() {
    assert_read(&[
        ("acme around 14:30", "01-05 14:30"),
        ("acme 22:00", "01-04 22:00"),
        ("acme at 9am", "01-05 09:00"),
        ("acme 2:30 p.m.", "01-05 14:30"),
        ("acme 14h", "01-05 14:00"),
        ("acme a las 14 hs", "01-05 14:00"),
        ("acme às 14", "01-05 14:00"),
        ("acme at 14.30", "01-05 14:30"),
        ("acme 14h30min", "01-05 14:30"),
        ("acme 3 da tarde", "01-05 15:00"),
        ("acme last night at 11:30", "01-04 23:30"),
        ("acme ontem à noite, 11:30", "01-04 23:30"),
        ("acme yesterday evening at 8:15", "01-04 20:15"),
        ("Good evening. It failed at 8:15", "01-05 08:15"),
        ("acme at 1430 UTC", "01-05 14:30"),
        ("acme 14.30 CET", "01-05 13:30"),
        ("acme at noon", "01-05 12:00"),
        ("acme 20 minutes ago", "01-05 17:40"),
        ("acme hace 2 horas", "01-05 16:00"),
        ("< date: Fri, 01 Jan 2027 12:04:59 GMT", "01-01 12:04"),
        ("203.0.113.1 - - [05/Jan/2027:12:01:06 -0300] \"GET /\" 429", "01-05 15:01"),
        ("acme 25:70", "no_such_time: 25:70"),
        ("acme at 14:30 and 16:10", "01-05 14:30, other_times: 16:10"),
    ]);
}

#[test]
fn zones() {
    assert_read(&[
        ("acme around 14:30 America/Sao_Paulo", "01-05 17:30"),
        ("acme às 14h30 (BRT)", "01-05 17:30"),
        ("acme 14:30 sao paulo", "01-05 17:30"),
        ("acme 14:30 Sa\u{303}o Paulo time", "01-05 17:30"),
        ("acme 14:30 de ontem, no horário de Brasília", "01-04 17:30"),
        ("acme 10:30, hora de la Ciudad de México", "01-05 16:30"),
        ("acme 10:30 La Paz", "01-05 14:30"),
        ("acme 10:30 hora de Nueva York", "01-05 15:30"),
        ("acme 10:30 Eastern Standard Time", "01-05 15:30"),
        ("acme 14:30 Central European Time", "01-05 13:30"),
        ("All times are in CET. It failed at 14:30.", "01-05 13:30"),
        ("acme, Lisbon time, 14:30", "01-05 14:30"),
        ("acme 2:30 pm UTC-3", "01-05 17:30"),
        ("acme 14:30 (GMT+1)", "01-05 13:30"),
        ("acme 14:30 -0300", "01-05 17:30"),
        ("acme 14:30-03:00", "01-05 17:30"),
        ("acme yesterday at 14:30 +05:30", "01-04 09:00"),
        ("\"ts\":\"2026-12-24T02:30:59.123-03:00\"", "12-24 05:30"),
        ("2026-12-24T14:30:00Z", "12-24 14:30"),
        ("Our users in Lima got a 429 at 14:30.", "01-05 14:30"),
        ("acme 14:30 GET /v1/orders", "01-05 14:30"),
        ("acme 14:30 (17:30 UTC)", "01-05 17:30, other_times: 14:30"),
        ("acme 14:30 CST", "ambiguous_zone: CST"),
        ("acme 14:30 MEZ", "unknown_zone: MEZ"),
        ("acme 14:30 XYT", "unknown_zone: XYT"),
        ("acme 14:30 Narnia time", "unknown_zone: Narnia time"),
        ("acme 14:30 hora local", "unknown_zone: hora local"),
        ("acme 14:30 in Springfield", "unknown_zone: Springfield"),
        ("acme 14:30 America/Sao_Paolo", "unknown_zone: America/Sao_Paolo"),
        ("acme 14:30 UTC+25", "unknown_zone: UTC+25"),
        ("2026-11-01 01:30 New York", "11-01 05:30, repeated_time: 01:30"),
        ("2026-03-08 02:30 New York", "no_such_time: 2026-03-08 02:30"),
    ]);
}

#[test]
fn days() {
    assert_read(&[
        ("acme 2026-12-24 14:30", "12-24 14:30"),
        ("acme 31/12/2026 às 21h05 horário de Brasília", "01-01 00:05"),
        ("acme 01/02/2027 around 9:05 EST", "01-02 14:05"),
        ("acme 3 Jan 14:30", "01-03 14:30"),
        ("acme January 3rd, 2027 at 2pm", "01-03 14:00"),
        ("acme 3 de janeiro às 14h", "01-03 14:00"),
        ("acme 14:30 del 30 de diciembre", "12-30 14:30"),
        ("acme 3 Jan", "01-03 00:00 to 01-03 23:59"),
        ("acme 03/01 14h", "01-03 14:00, ambiguous_date: 03/01"),
        ("acme 03.01.2027 14:30", "01-03 14:30"),
        ("acme on Sunday at 14:30", "01-03 14:30"),
        ("acme Sunday 3 Jan 14:30", "01-03 14:30"),
        ("acme anteontem", "01-03 00:00 to 01-03 23:59"),
        ("acme no dia 3 às 14:30", "01-03 14:30"),
        ("acme el día 30 a las 14:30", "12-30 14:30"),
        ("acme on the 3rd at 14:30", "01-03 14:30"),
        ("acme, the 3rd request at 14:30", "01-05 14:30"),
        ("acme at 14:30 two days ago", "01-03 14:30"),
        ("acme hace dos días a las 14:30", "01-03 14:30"),
        ("acme at 14:30 some days ago", "no_such_time: some days ago 14:30"),
        ("acme 14:30 last week", "no_such_time: last week 14:30"),
        ("acme 3. Januar 14:30", "no_such_time: 3. Januar 14:30"),
        ("acme 31/02 14:30", "no_such_time: 31/02 14:30"),
    ]);
}

#[test]
fn ranges() {
    assert_read(&[
        ("acme 14:30-14:45", "01-05 14:30 to 01-05 14:45"),
        ("acme 09:00-10:00", "01-05 09:00 to 01-05 10:00"),
        ("acme 14:30 – 14:45 CET", "01-05 13:30 to 01-05 13:45"),
        ("acme between 2 and 3 pm", "01-05 14:00 to 01-05 15:00"),
        ("acme das 14h às 14h45", "01-05 14:00 to 01-05 14:45"),
        ("acme entre las 14:30 y las 14:45", "01-05 14:30 to 01-05 14:45"),
        ("acme 23:50-00:10", "01-04 23:50 to 01-05 00:10"),
        ("acme 2 Jan 23:50 to 4 Jan 00:10", "01-02 23:50 to 01-04 00:10"),
        ("acme 2-4 Jan", "01-02 00:00 to 01-04 23:59"),
        ("acme from 2027-01-02 to 2027-01-04", "01-02 00:00 to 01-04 23:59"),
        ("acme in the last 2 hours", "01-05 16:00 to 01-05 18:00"),
    ]);
}

#[test]
fn addresses_counts_and_lengths_are_not_times() {
    let tickets = [
        "2001:db8:12:30::1",
        "10.0.0.12:30",
        "12:30::1",
        "at 10.20.30.40",
        "203.0.113.0/24",
        "HTTP/2 429",
        "3 out of 10, and 25/30, 24/7",
        "at 20 requests a second for 2h",
        "at 1430 requests a minute",
        "order-2027-01-03-a",
    ];
    assert_read(&tickets.map(|ticket| (ticket, "")));
}

#[test]
fn a_name_is_left_when_its_time_is_taken_out() {
    for time in ["around 14:30 BRT", "on 3 Jan at 14h (São Paulo time)", "das 14h às 15h, horário de Brasília"] {
        assert_eq!(without_moment(&format!("Acme Corp {time}")), "Acme Corp");
    }
}
