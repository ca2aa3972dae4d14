//! Numbers in English words and in Roman numerals, in capitals.

const SMALL: [&str; 20] = [
    "ZERO",
    "ONE",
    "TWO",
    "THREE",
    "FOUR",
    "FIVE",
    "SIX",
    "SEVEN",
    "EIGHT",
    "NINE",
    "TEN",
    "ELEVEN",
    "TWELVE",
    "THIRTEEN",
    "FOURTEEN",
    "FIFTEEN",
    "SIXTEEN",
    "SEVENTEEN",
    "EIGHTEEN",
    "NINETEEN",
];
const TENS: [&str; 8] =
    ["TWENTY", "THIRTY", "FORTY", "FIFTY", "SIXTY", "SEVENTY", "EIGHTY", "NINETY"];

pub(super) fn in_words(number: u64) -> String {
    let (size, name, joint) = match number {
        ..20 => return SMALL[number as usize].to_owned(),
        20..100 => (10, TENS[number as usize / 10 - 2].to_owned(), '-'),
        100..1000 => (100, in_words(number / 100) + " HUNDRED", ' '),
        1000..1_000_000 => (1000, in_words(number / 1000) + " THOUSAND", ' '),
        _ => (1_000_000, in_words(number / 1_000_000) + " MILLION", ' '),
    };
    match number % size {
        0 => name,
        rest => format!("{name}{joint}{}", in_words(rest)),
    }
}

/// As people say it: NINETEEN EIGHTY-FOUR, but TWO THOUSAND SIX.
pub(super) fn year_in_words(year: u64) -> String {
    match (year / 100, year % 100) {
        (century @ 1.., rest @ 10..) => format!("{} {}", in_words(century), in_words(rest)),
        _ => in_words(year),
    }
}

/// `None` outside 1 to 3999.
pub(super) fn roman(number: u64) -> Option<String> {
    const NUMERALS: [(u64, &str); 13] = [
        (1000, "M"),
        (900, "CM"),
        (500, "D"),
        (400, "CD"),
        (100, "C"),
        (90, "XC"),
        (50, "L"),
        (40, "XL"),
        (10, "X"),
        (9, "IX"),
        (5, "V"),
        (4, "IV"),
        (1, "I"),
    ];
    let mut rest = Some(number).filter(|number| (1..4000).contains(number))?;
    let mut text = String::new();
    for (worth, numeral) in NUMERALS {
        text += &numeral.repeat((rest / worth) as usize);
        rest %= worth;
    }
    Some(text)
}
