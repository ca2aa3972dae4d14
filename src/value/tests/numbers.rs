use super::{conversion, decimal, formatted, outcome, spelled, stores};
use crate::value::{DataType, Fault, Purpose, advice};

#[test]
fn signs_blanks_currency_and_exponents_are_read() {
    stores(
        decimal(9, 2),
        &[
            (" 58 ", "58.00"),
            ("-  6", "-6.00"),
            ("58- ", "-58.00"),
            ("58+", "58.00"),
            ("$1,234,567.5", "1234567.50"),
            ("-$4", "-4.00"),
            (".5", "0.50"),
            ("5.", "5.00"),
            ("2.5E-01", "0.25"),
            ("2.5e 02", "250.00"),
            ("-0", "0.00"),
            ("0000000000000000000000000000000000000000012", "12.00"),
        ],
    );
}

#[test]
fn what_is_no_number_is_refused() {
    let texts = [
        "5 8", "$$4", "--4", "-4-", "6-.25", "4E.1", "4E", "9K", "1_000", "0x1F", "nan", "inf",
        "1.2.3", "1,5", "12,34", "0,123", "1234,567", "1.234,5", "(4)", "$", "٣", "4\t",
    ];
    stores(decimal(9, 2), &texts.map(|text| (text, "BadNumber")));
}

#[test]
fn silent_changes_are_reported() {
    stores(
        DataType::Integer,
        &[
            ("  ", "0 BlankAsZero"),
            ("-", "0 BlankAsZero"),
            ("12-34", "1234 SeparatorDropped"),
            ("15%", "15 SeparatorDropped"),
            ("-8.9", "-8 FractionDropped"),
            ("8.000", "8"),
            ("1E-999999", "0 FractionDropped"),
        ],
    );
}

#[test]
fn a_decimal_rounds_ties_to_even_and_a_number_away_from_zero() {
    stores(
        decimal(4, 1),
        &[
            ("0.25", "0.2 FractionRounded"),
            ("0.35", "0.4 FractionRounded"),
            ("-0.25", "-0.2 FractionRounded"),
            ("0.250000000000000000000000000000000000000000001", "0.3 FractionRounded"),
        ],
    );
    let number = DataType::Number { precision: 4, scale: Some(1) };
    stores(number, &[("0.25", "0.3 FractionRounded"), ("-0.25", "-0.3 FractionRounded")]);
}

#[test]
fn each_type_overflows_just_past_its_range() {
    stores(DataType::ByteInt, &[("-128", "-128"), ("128", "Overflow")]);
    stores(DataType::SmallInt, &[("32767", "32767"), ("-32769", "Overflow")]);
    stores(DataType::Integer, &[("2147483647", "2147483647"), ("2147483648", "Overflow")]);
    let least = i64::MIN.to_string();
    stores(DataType::BigInt, &[(&least, &least), (&least[1..], "Overflow")]);
    stores(decimal(3, 1), &[("99.94", "99.9 FractionRounded"), ("99.95", "Overflow")]);
    let nines = "9".repeat(39);
    stores(decimal(38, 0), &[(&nines[1..], &nines[1..]), (&nines, "Overflow")]);
    stores(DataType::Float, &[("1.5E308", "1.5E308"), ("1E309", "Overflow")]);
}

#[test]
fn a_format_may_imply_the_point_or_put_the_sign_in_a_digit() {
    stores(formatted(decimal(5, 2), "999V99"), &[("12345", "123.45"), ("1.5", "1.50")]);
    stores(formatted(decimal(5, 2), "999V99S"), &[("1234E", "123.45"), ("0012}", "-1.20")]);
}

#[test]
fn a_field_is_never_rounded_into_a_match() {
    let compare = conversion(&DataType::TEXT.into(), &DataType::BigInt.into(), Purpose::Compare);
    assert_eq!(outcome("7.5".into(), &compare), "7.5");
    assert_eq!(outcome("9007199254740993".into(), &compare), "9007199254740993");
    assert_eq!(outcome("1E19".into(), &compare), "Overflow");
}

#[test]
fn numbers_are_spelled_in_their_default_format() {
    for (text, data, expected) in [
        ("-42", DataType::Integer, "-42"),
        ("0", DataType::BigInt, "0"),
        ("-0.5", decimal(6, 2), "-.50"),
        ("0", decimal(6, 2), ".00"),
        ("42", decimal(6, 0), "42."),
        ("0.05", decimal(2, 2), ".05"),
        ("250", DataType::Float, "2.50000000000000E 002"),
        ("-0.001", DataType::Float, "-1.00000000000000E-003"),
        ("0.250", DataType::NUMBER, ".25"),
    ] {
        assert_eq!(spelled(text, data, Purpose::Cast), expected);
    }
    assert_eq!(spelled("42", DataType::SmallInt, Purpose::Postfix), "    42");
}

#[test]
fn numbers_are_spelled_in_a_format() {
    for (text, format, expected) in [
        ("7", "9(4)", "0007"),
        ("1234.5", "ZZZ,ZZ9.99", "  1,234.50"),
        ("34.5", "ZZZ,ZZ9.99", "     34.50"),
        ("1234.5", "$$$,$$9.99", " $1,234.50"),
        ("-12", "ZZ9-", " 12-"),
        ("12", "+ZZ9", "+ 12"),
        ("-12", "---9", " -12"),
        ("-12", "999", "012"),
        ("1.25", "99V99", "0125"),
        ("-1.25", "99V99S", "012N"),
        ("5550199", "999-9999", "555-0199"),
        ("1234567", "G9(7)", "1,234,567"),
        ("1095", "9.99E99", "1.10E03"),
        ("1000", "ZZ9", "*** Asterisks"),
    ] {
        assert_eq!(spelled(text, formatted(decimal(9, 2), format), Purpose::Postfix), expected);
    }
}

#[test]
fn advice_names_the_cure_for_a_bad_number() {
    for (text, cure) in [
        ("1.234,5", "decimal comma"),
        ("(12.50)", "parentheses"),
        ("1 234", "OREPLACE"),
        ("\"12\"", "QuotedData"),
        ("\u{2212}3", "U+2212"),
        ("null", "NULLIF"),
    ] {
        let advice = advice(text, &decimal(9, 2).into(), Fault::BadNumber).unwrap();
        assert!(advice.contains(cure), "{text}: {advice}");
    }
}
