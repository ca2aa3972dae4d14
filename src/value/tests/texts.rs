use super::stores;
use crate::value::{DataType, Type};

#[test]
fn text_is_cut_by_characters_and_lost_blanks_do_not_count() {
    let cases = [("äöü", "äöü"), ("äöüß", "äöü TextCut"), ("ab    ", "ab ")];
    stores(DataType::VarChar { length: Some(3) }, &cases);
    stores(DataType::Char { length: 3 }, &[(" a ", " a"), ("a  b", "a TextCut")]);
}

#[test]
fn a_column_may_fold_case_or_refuse_characters() {
    stores(Type { uppercase: true, ..DataType::TEXT.into() }, &[("émile", "ÉMILE")]);
    let cases = [("é€", "é€"), ("ł", "Untranslatable"), ("\u{1a}", "Untranslatable")];
    stores(Type { latin: true, ..DataType::TEXT.into() }, &cases);
    stores(DataType::Json, &[("{\"a\": [1]}", "{\"a\": [1]}"), ("{a}", "BadJson")]);
}

#[test]
fn bytes_are_hexadecimal_digits() {
    let cases =
        [("0a", "0A00"), ("0A0B0C", "0A0B TextCut"), ("0A0", "BadBytes"), ("+1", "BadBytes")];
    stores(DataType::Byte { length: 2 }, &cases);
}

#[test]
fn booleans_are_the_words_that_duckdb_takes() {
    stores(DataType::Boolean, &[(" Yes", "true"), ("0", "false"), ("2", "BadBoolean")]);
}
