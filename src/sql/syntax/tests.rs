use super::ast::{Expression, ExpressionKind, Literal};
use super::*;
use crate::diagnostic::{Diagnostic, INTERNAL, SourceId};

const SAMPLES: &str = include_str!("samples.sql");

fn mapped(text: &str) -> MappedText {
    MappedText::whole(SourceId::default(), text)
}

fn refusal(text: &str) -> Diagnostic {
    parse(&mapped(text)).expect_err(text)
}

/// The expression with every operation in parentheses.
fn shape(expression: &Expression) -> String {
    let list =
        |items: &[Expression], joint| items.iter().map(shape).collect::<Vec<_>>().join(joint);
    let inner = match &expression.kind {
        ExpressionKind::Column { name, .. } | ExpressionKind::Field(name) => {
            return name.text.clone();
        }
        ExpressionKind::Literal(Literal::Number(text) | Literal::Text(text)) => {
            return text.clone();
        }
        ExpressionKind::Parameter(position) => return format!("?{position}"),
        ExpressionKind::BuiltIn { value, .. } => return format!("{value:?}"),
        ExpressionKind::Call(call) => {
            format!("{} of {}", call.name.text, list(&call.arguments, " "))
        }
        ExpressionKind::Binary { operator, left, right } => {
            format!("{} {operator:?} {}", shape(left), shape(right))
        }
        ExpressionKind::Concatenate(items) => list(items, " || "),
        ExpressionKind::And(items) => list(items, " and "),
        ExpressionKind::Or(items) => list(items, " or "),
        ExpressionKind::Not(inner) => format!("not {}", shape(inner)),
        ExpressionKind::Negate(inner) => format!("-{}", shape(inner)),
        ExpressionKind::Cast { value, .. } => format!("convert {}", shape(value)),
        ExpressionKind::Like { quantifier, .. } => format!("like {quantifier:?}"),
        other => format!("{other:?}"),
    };
    format!("({inner})")
}

#[test]
fn every_sample_parses_and_keeps_its_own_text() {
    let statements = parse(&mapped(SAMPLES)).unwrap_or_else(|error| {
        panic!("{error} at {}", &SAMPLES[error.labels[0].span.start..]);
    });
    assert_eq!(statements.len(), 44);
    for statement in statements {
        assert_eq!(statement.text, SAMPLES[statement.span.range()]);
        assert_eq!(statement.text, statement.text.trim());
    }
}

#[test]
fn operators_and_conversions_bind_as_in_teradata() {
    for (text, expected) in [
        ("a - b - c * d ** 2", "((a Subtract b) Subtract (c Multiply (d Power 2)))"),
        ("a || b + 1 || 'it''s'", "(a || (b Add 1) || it's)"),
        ("a OR NOT b AND c OR d", "(a or ((not b) and c) or d)"),
        ("-a ** 2", "((-a) Power 2)"),
        ("a / 12 (FORMAT '99')", "(convert (a Divide 12))"),
        ("a + :b (INTEGER)", "(a Add (convert b))"),
        ("a (INTEGER) + b (INTEGER)", "((convert a) Add (convert b))"),
        ("MAX(DATE) - d (DATE)", "((MAX of Date) Subtract (convert d))"),
        ("a NOT LIKE ALL ('x', 'y')", "(not (like Any))"),
        ("a NOT LIKE ANY ('x', 'y')", "(not (like All))"),
        ("? || '?' || ?", "(?0 || ? || ?1)"),
        ("'FF'XI1 + 'FF'X", "((-1) Add 255)"),
    ] {
        assert_eq!(shape(&parse_expression(&mapped(text)).unwrap()), expected);
    }
}

#[test]
fn mistakes_are_named_in_the_users_words() {
    let messages = [
        "SELEC 1",
        "SELECT a FORM t",
        "SELECT a, FROM t",
        "SELECT * FROM t LIMIT 5",
        "SELECT * FROM t WHERE",
        "SELECT * FROM a JOIN b",
        "SELECT 'open",
        "INSERT INTO t VALUES (1, 2",
        "INSERT INTO t (a INTEGER) VALUES (1)",
        "UPDATE t a = 1",
        "DROP TABLE a DROP TABLE b",
        "DROP TABLE IF EXISTS t",
        "CREATE TABLE t (a INTEGR)",
        "CREATE TABLE t (a VARCHAR)",
        "CREATE TABLE t (a DECIMAL(40))",
        "CREATE TABLE t (a INTEGER,)",
        "CREATE TABEL t (a INTEGER)",
        "SELECT\u{a0}1",
    ]
    .map(|text| {
        let Diagnostic { message, labels, help, .. } = refusal(text);
        format!("{text}\n  at {:?}: {message}\n  {}", &text[labels[0].span.range()], help.unwrap())
    });
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_password_is_left_out_of_the_statement() {
    let statements = parse(&mapped("CREATE USER u AS PERM = 0, PASSWORD = tiger")).unwrap();
    assert_eq!(statements[0].text, "CREATE USER u");
}

/// Each of these takes exponential time in a grammar whose alternatives overlap.
#[test]
fn a_mistake_deep_inside_is_found_at_once() {
    let nest = || {
        for opening in [
            "(",
            "f(",
            "CAST(",
            "TRIM(",
            "(SELECT ",
            "1 IN (",
            "1 = ANY (",
            "CASE WHEN ",
            "(SELECT 1 FROM (SELECT ",
            "(SELECT 1 GROUP BY ROLLUP(",
            "((SELECT 1) UNION SELECT ",
        ] {
            let error = refusal(&format!("SELECT {} 1 1 1", opening.repeat(60)));
            assert_eq!(error.code.name, "sql-syntax", "{opening}");
        }
        for deep in ["(".repeat(100_000), "NOT ".repeat(600), "1 + ".repeat(600), "- ".repeat(600)]
        {
            assert_eq!(refusal(&format!("SELECT {deep} 1")).code.name, "too-deep");
        }
        for long in ["a = 1 OR ", "CAST(a AS CHAR) || ", "1 UNION SELECT ", "1, "] {
            parse(&mapped(&format!("SELECT {} 1", long.repeat(2000)))).unwrap();
        }
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(nest).unwrap().join().unwrap();
}

#[test]
fn mutated_statements_parse_or_get_a_labelled_message() {
    let statements = parse(&mapped(SAMPLES)).unwrap();
    let words = |text| lexer::tokens(text).map(|token| token.text).collect::<Vec<_>>();
    let mut stock = words(SAMPLES);
    stock.extend(["'", "\"", "/*", "é", "\0", "99999999999999999999999", "''X", "0", "1.5"]);
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..3000 {
        let mut tokens = words(&statements[random.usize(..statements.len())].text);
        for _ in 0..random.usize(1..3) {
            let start = random.usize(..=tokens.len());
            let end = (start + random.usize(..3)).min(tokens.len());
            tokens.splice(start..end, random.bool().then(|| stock[random.usize(..stock.len())]));
        }
        let text = tokens
            .join(" ")
            .replace("' X", "'X")
            .replace("' '", "''")
            .replace("* *", "**")
            .replace("! !", "!!");
        if let Err(error) = parse(&mapped(&text)) {
            assert_ne!(error.code, &INTERNAL, "{text}");
            assert!(text.get(error.labels[0].span.range()).is_some(), "{text}");
        }
    }
}
