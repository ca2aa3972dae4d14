use super::{formatted, outcome, spelled, stores, timestamp};
use crate::value::{
    Conversion, DataType, Fault, IntervalType, IntervalUnit, Purpose, Settings, VarDate, advice,
    date_from_integer, date_to_integer,
};

#[test]
fn a_date_without_a_format_has_its_year_first() {
    stores(
        DataType::Date,
        &[
            ("2024-02-29", "2024-02-29"),
            (" 2024/02/29 ", "2024-02-29"),
            ("0001.01.01", "0001-01-01"),
            ("9999-12-31", "9999-12-31"),
            ("24/02/29", "1924-02-29 TwoDigitYear"),
        ],
    );
    let texts = [
        "",
        " ",
        "2023-02-29",
        "1900-02-29",
        "0000-00-00",
        "2024-2-9",
        "20240229",
        "29/02/2024",
        "2024-02-29 00:00:00",
        "infinity",
    ];
    stores(DataType::Date, &texts.map(|text| (text, "BadDate")));
}

#[test]
fn a_date_follows_its_format_or_iso() {
    for (format, text, expected) in [
        ("DD/MM/YYYY", "05.11.2021", "2021-11-05"),
        ("DD/MM/YYYY", "2021-11-05", "2021-11-05"),
        ("DD/MM/YYYY", "11/25/2021", "BadDate"),
        ("DD/MM/YYYY", "05/11/21", "BadDate"),
        ("mm/dd/yy", "11/05/2021", "2021-11-05"),
        ("YYYY-DD-MM", "2021-05-11", "2021-11-05"),
        ("YYYYMMDD", "20211105", "2021-11-05"),
        ("YYYYDDD", "2021309", "2021-11-05"),
        ("YYYYDDD", "2021366", "BadDate"),
        ("DDMMMYYYY", "05NOV2021", "2021-11-05"),
        ("M4BDD,BY4", "november 05, 2021", "2021-11-05"),
        ("YYYY-MM", "2021-11", "2021-11-01"),
    ] {
        stores(formatted(DataType::Date, format), &[(text, expected)]);
    }
}

#[test]
fn the_century_break_places_short_years() {
    let settings = Settings { century_break: 30, ..Settings::default() };
    let (from, to) = (DataType::TEXT.into(), DataType::Date.into());
    let conversion = Conversion::new(&from, &to, Purpose::Store, &settings).unwrap();
    assert_eq!(outcome("29/01/02".into(), &conversion), "2029-01-02 TwoDigitYear");
    assert_eq!(outcome("30/01/02".into(), &conversion), "1930-01-02 TwoDigitYear");
}

#[test]
fn a_timestamp_is_never_rounded() {
    stores(
        timestamp(2),
        &[
            ("2021-11-05 13:04:05", "2021-11-05 13:04:05.00"),
            ("2021-11-05T13:04:05.6Z", "2021-11-05 13:04:05.60"),
            ("2021-11-05 13:04:05.678", "BadTimestamp"),
            ("2021-11-05 24:00:00", "BadTimestamp"),
            ("2021-11-05", "BadTimestamp"),
            ("2021-11-05 00:30:00+01:00", "2021-11-04 23:30:00.00 MovedToOtherZone"),
            ("2016-12-31 23:59:60", "2016-12-31 23:59:59.00 LeapSecond"),
        ],
    );
    stores(
        formatted(timestamp(0), "MM/DD/YYYYBHH:MIBT"),
        &[
            ("11/05/2021 12:15 AM", "2021-11-05 00:15:00"),
            ("11/05/2021 12:15 pm", "2021-11-05 12:15:00"),
            ("11/05/2021 13:15 PM", "BadTimestamp"),
        ],
    );
    let time = DataType::Time { precision: 0, zoned: true };
    stores(time, &[("00:30:00+01:00", "00:30:00+01:00"), ("7:30:00", "BadTime")]);
}

#[test]
fn moments_are_spelled_in_their_format() {
    assert_eq!(spelled("2021-11-05", DataType::Date, Purpose::Cast), "21/11/05");
    for (format, expected) in [
        ("YYYY-MM-DDBHH:MI:SS.S(F)", "2021-11-05 13:04:05.600"),
        ("E4,BM3BDD", "Friday, Nov 05"),
        ("YYDDD", "21309"),
        ("HHhMImBT", "01h04m PM"),
    ] {
        let from = formatted(timestamp(3), format);
        assert_eq!(spelled("2021-11-05 13:04:05.6", from, Purpose::Cast), expected);
    }
}

#[test]
fn an_integer_date_counts_years_from_1900() {
    assert_eq!((date_to_integer(0), date_from_integer(700101)), (700101, Some(0)));
    assert_eq!(date_from_integer(-8769), date_from_integer(101).map(|days| days - 1));
    assert_eq!([0, 700230, i64::MAX].map(date_from_integer), [None; 3]);
}

#[test]
fn intervals_keep_to_their_fields() {
    let interval = |leading, trailing| {
        DataType::Interval(IntervalType { leading, trailing, precision: 2, fraction: 1 })
    };
    stores(
        interval(IntervalUnit::Day, IntervalUnit::Second),
        &[
            (" -3 04:05:06.7", "-3 04:05:06.7"),
            ("3 04:05:06.78", "3 04:05:06.7 FractionDropped"),
            ("3 24:00:00", "BadInterval"),
            ("100 00:00:00", "IntervalOverflow"),
        ],
    );
    let months = interval(IntervalUnit::Year, IntervalUnit::Month);
    stores(months, &[("2-6", "2-06"), ("2-12", "BadInterval")]);
}

#[test]
fn a_period_ends_after_it_begins() {
    stores(
        DataType::Period(DataType::Date.into()),
        &[
            ("(2021-01-01,2021-02-01)", "('2021-01-01', '2021-02-01')"),
            ("('2021-01-01', '2021-01-01')", "BadPeriod"),
        ],
    );
}

#[test]
fn vardate_adds_zeros_and_centuries() {
    let rewrite = |format_in, text| {
        let mut out = String::new();
        VarDate::new(format_in, "YYYY-MM-DD").unwrap().rewrite(text, &mut out).map(|()| out)
    };
    assert_eq!(rewrite("MM/DD/YY", "1/2/68").unwrap(), "2068-01-02");
    assert_eq!(rewrite("MM/DD/YY", "1/2/69").unwrap(), "1969-01-02");
    assert_eq!(rewrite("MM/DD/YY", "2/30/69"), Err(Fault::BadDate));
    assert_eq!(rewrite("MM/YYYY", "01/2020"), Err(Fault::BadDate));
}

#[test]
fn advice_names_the_format_that_would_fit() {
    for (text, cure) in [
        ("12/31/2021", "FORMAT 'MM/DD/YYYY';"),
        ("01.02.2021", "'DD.MM.YYYY' or 'MM.DD.YYYY'"),
        ("31-Dec-2021", "'DD-MMM-YYYY'"),
        ("20211231", "'YYYYMMDD'"),
        ("44561", "day number"),
        ("1/31/2021", "VARDATE"),
        ("2021-12-31 00:00:00", "SUBSTR"),
    ] {
        let advice = advice(text, &DataType::Date.into(), Fault::BadDate).unwrap();
        assert!(advice.contains(cure), "{text}: {advice}");
    }
}

#[test]
fn a_vardate_has_words_of_its_own() {
    for (format, text, iso) in [
        ("DD-MON-YYYY HH24:MI:SS", "02-Jan-2020 13:02:03", "2020-01-02 13:02:03.000"),
        ("MM/DD/YYYYBHH:MI:SSBAM", "1/2/2020 1:02:03 PM", "2020-01-02 13:02:03.000"),
        ("YYYY-MM-DDBHH:MI:SS.SSS", "2020-01-02 13:02:03.456", "2020-01-02 13:02:03.456"),
    ] {
        let mut rewritten = String::new();
        let vardate = crate::value::VarDate::new(format, "YYYY-MM-DDBHH:MI:SS.SSS").unwrap();
        vardate.rewrite(text, &mut rewritten).unwrap();
        assert_eq!(rewritten, iso);
    }
}

#[test]
fn a_vardate_that_writes_no_zone_keeps_the_clock() {
    let vardate = crate::value::VarDate::new("YYYY-MM-DDBHH:MIZ", "YYYY-MM-DDBHH:MI").unwrap();
    let mut rewritten = String::new();
    vardate.rewrite("2024-03-09 02:00+05:00", &mut rewritten).unwrap();
    assert_eq!(rewritten, "2024-03-09 02:00");
}
