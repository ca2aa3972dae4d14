//! What DuckDB computes and joins by itself, beside the same in Pintail's own arithmetic.

use fastrand::Rng;

use crate::site::Site;

/// Each with values at its limits, and at those of ordinary numbers.
const COLUMNS: [(&str, &str, &[&str]); 7] = [
    ("s", "SMALLINT", &["3", "-7", "32767", "-32768"]),
    ("i", "INTEGER", &["5", "-9", "32768", "46341", "1073741824", "2147483647", "-2147483648"]),
    ("b", "BIGINT", &["2", "-3037000500", "4611686018427387904", "9223372036854775807"]),
    ("m", "DECIMAL(15,2)", &["0.05", "-12.5", "9999999999999.99", "-9999999999999.99"]),
    ("e", "DECIMAL(18,6)", &["1.000001", "999999999999.999999", "-999999999999.999999"]),
    ("w", "DECIMAL(38,4)", &["0.0001", "-2.5", "9999999999999999999999999999999999.9999"]),
    ("d", "DATE", &["DATE '2024-02-29'", "DATE '0001-01-01'", "DATE '9999-12-31'"]),
];

/// A column's name stands between braces.
const VALUES: [&str; 22] = [
    "{s} + {s}",
    "{s} * {s}",
    "-{s}",
    "-{i}",
    "{i} + 1",
    "{i} * {i}",
    "{i} - {s}",
    "{i} / 2",
    "{i} MOD 4",
    "{b} + {b}",
    "{b} * {i}",
    "{m} * (1 - {m})",
    "{m} * (1 - {m}) * (1 + {m})",
    "{e} + {e}",
    "{e} * {i}",
    "{m} - {e}",
    "{w} + {m}",
    "{w} * {e}",
    "CAST({b} AS DECIMAL(12,2))",
    "{d} + {s} - DATE '2000-01-01'",
    "{d} - DATE '2000-01-01'",
    "EXTRACT(MONTH FROM {d}) * 2",
];

/// The output for `requests`, each sent by itself, without what varies with their text.
fn answers(site: &Site, requests: impl Iterator<Item = String>) -> Vec<String> {
    site.write(
        "job.btq",
        format!(".SET WIDTH 200\n.SET ERROROUT STDOUT\n{}", requests.collect::<String>()),
    );
    let mut command = site.command(&["bteq"]);
    command.stdin(std::fs::File::open(site.path("job.btq")).unwrap());
    let output = crate::site::Ran::of(&mut command).stdout;
    let failure = |line: &str| Some(line.split_once("*** Failure ")?.1[..4].to_owned());
    let row = |line: &str| line.starts_with("= ").then(|| line.to_owned());
    output.lines().filter_map(|line| failure(line).or_else(|| row(line))).collect()
}

/// With `through_text`, each column is read in a way that DuckDB has no equal for.
fn written(value: &str, through_text: bool) -> String {
    COLUMNS.iter().fold(value.to_owned(), |value, (name, data, _)| {
        let column = match through_text {
            true => format!("CAST(CAST({name} AS VARCHAR(50)) AS {data})"),
            false => (*name).to_owned(),
        };
        value.replace(&format!("{{{name}}}"), &column)
    })
}

#[test]
fn duckdbs_arithmetic_gives_the_values_and_the_errors_of_pintails() {
    const ROWS: usize = 8;
    let (site, mut random) = (Site::new(), Rng::with_seed(3));
    let columns = COLUMNS.map(|(name, data, _)| match data {
        "DATE" => format!("{name} DATE FORMAT 'YYYY-MM-DD'"),
        _ => format!("{name} {data}"),
    });
    let mut script = format!("CT t (id INT, {});", columns.join(", "));
    for id in 0..ROWS {
        let row = COLUMNS.map(|(.., values)| match values.get(id) {
            Some(value) => value,
            None if random.u8(..6) == 0 => "NULL",
            None => values[random.usize(..values.len())],
        });
        script += &format!("INS t ({id}, {});", row.join(", "));
    }
    site.sql(&script);
    let [native, own] = [false, true].map(|through_text| {
        let requests = VALUES.iter().flat_map(|value| {
            let value = written(value, through_text);
            (0..ROWS).map(move |id| {
                format!("SEL '=' (TITLE ''), {value} (TITLE '') FROM t WHERE id = {id};\n")
            })
        });
        answers(&site, requests)
    });
    assert_eq!(own.len(), VALUES.len() * ROWS);
    assert!(own.iter().filter(|answer| *answer == "2616").count() > 10);
    for (place, (native, own)) in native.iter().zip(&own).enumerate() {
        assert_eq!(native, own, "{} in row {}", VALUES[place / ROWS], place % ROWS);
    }
}

#[test]
fn a_join_by_a_range_keeps_its_pairs_and_its_errors() {
    let (site, mut random) = (Site::new(), Rng::with_seed(5));
    site.sql("CT t (id INT, k INT, m DECIMAL(38,2), d DATE)");
    let row = |id| {
        let [k, m, d] = [(); 3].map(|()| random.u8(..20));
        format!("({id}, nullif({k}, 0), {m} / 4, DATE '2024-01-01' + {d})")
    };
    let rows = (0..40).map(row).collect::<Vec<_>>().join(", ");
    site.duck(&format!("INSERT INTO t VALUES {rows}, (40, 2147483647, 1, DATE '9999-12-31')"));
    let conditions = [
        "a.d >= b.d AND a.d < b.d + 2",
        "a.d > b.d + 2",
        "a.d BETWEEN b.d - 1 AND b.d",
        "a.k + 1 <= b.k AND b.k < a.k * 2",
        "a.m * 2 > b.m + 1 AND a.id < b.id",
        "a.d >= ADD_MONTHS(b.d, 1) - 20",
        "a.id = b.id AND a.k > b.k - 1 OR a.id = b.id AND a.d < b.d + 1",
        "a.k = b.k + 1 OR a.d = b.d",
    ];
    let [open, hidden] = ["{}", "NOT (NOT ({}))"].map(|form| {
        let requests = conditions.iter().flat_map(|condition| {
            let on = form.replace("{}", condition);
            [(40, "JOIN"), (40, "LEFT JOIN"), (41, "JOIN")].map(|(rows, join)| {
                let side = format!("(SEL * FROM t WHERE id < {rows})");
                format!("SEL '=' (TITLE ''), COUNT(*), SUM(a.id * 41 + b.id) FROM {side} a {join} {side} b ON {on};\n")
            })
        });
        answers(&site, requests)
    });
    assert_eq!(hidden.len(), conditions.len() * 3);
    assert!(hidden.iter().any(|answer| !answer.starts_with('=')));
    assert_eq!(open, hidden);
}
