//! What the dictionary and HELP say of a table, as rows keyed by the DBC views' column names.

use serde_json::{Value as Json, json};

use super::{
    Declaration, DeclaredColumn, DeclaredDefault, DeclaredIndex, KeyConstraint, TableKind,
    TableName,
};
use crate::value::{DataType, IntervalUnit, TextRule, Type};

/// A script's logon is never used.
pub const USER_NAME: &str = "PINTAIL";

#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub name: &'a TableName,
    pub declaration: &'a Declaration,
    /// Those on the columns, by position.
    pub comments: &'a [Option<String>],
}

/// The keys of both rows. Where they share one, the second wins.
pub fn merged(mut row: Json, more: Json) -> Json {
    if let (Json::Object(row), Json::Object(more)) = (&mut row, more) {
        row.extend(more);
    }
    row
}

fn flag(holds: bool) -> &'static str {
    if holds { "Y" } else { "N" }
}

impl Facts<'_> {
    pub fn table(self) -> Json {
        let table = self.declaration;
        let primary = table.primary_index();
        let named_checks = table.checks.iter().filter(|check| check.name.is_some()).count();
        json!({
            "TableKind": if primary.is_some() || table.partitioning.is_some() { "T" } else { "O" },
            "CheckOpt": flag(table.kind == TableKind::Multiset),
            "CommitOpt": table.temporary.as_ref().map_or("N", |it| if it.preserve_rows { "P" } else { "D" }),
            "RequestText": table.show(self.name),
            "ParentCount": table.references.len(),
            "NamedTblCheckCount": named_checks,
            "UnnamedTblCheckExist": flag(named_checks < table.checks.len()),
            "PartitioningLevels": table.partitioning.as_ref().map_or(0, |it| it.levels.len()),
            "PIColumnCount": primary.map_or(0, |index| index.columns.len()),
        })
    }

    pub fn columns(self) -> Vec<Json> {
        let row = |(position, column): (usize, &DeclaredColumn)| {
            let Type { data, format, rule, uppercase, latin, .. } = &column.value_type;
            let among = |names: &[String]| names.contains(&column.name);
            let mut indexes = self.declaration.indexes.iter();
            let index = indexes.clone().find(|index| index.primary && among(&index.columns));
            let index = index.or_else(|| indexes.find(|index| among(&index.columns)));
            let (digits, fraction) = digits(data);
            let default = match &column.default {
                Some(DeclaredDefault::Value(text)) => Some(text),
                Some(DeclaredDefault::Identity(_)) => None,
                None => column.duckdb_default.as_ref(),
            };
            let mut checks = self.declaration.checks.iter();
            let check = checks.find(|check| check.columns.len() == 1 && among(&check.columns));
            let partitioning = self.declaration.partitioning.as_ref();
            self.row(json!({
                "ColumnName": column.name, "ColumnId": 1025 + position, "ColumnTitle": column.title,
                "ColumnFormat": format.clone().or_else(|| default_format(data)),
                "ColumnType": type_code(data), "ColumnLength": byte_length(&column.value_type),
                "DefaultValue": default, "Nullable": flag(!column.not_null),
                "CommentString": self.comments.get(position),
                "DecimalTotalDigits": digits, "DecimalFractionalDigits": fraction,
                "UpperCaseFlag": data.is_text().then_some(match rule {
                    _ if *uppercase => "U",
                    TextRule::CaseBlind => "N",
                    _ => "C",
                }),
                "CharType": if !data.is_text() { 0 } else if *latin { 1 } else { 2 },
                "IdColType": column.sequence().map(|it| if it.always { "GA" } else { "GD" }),
                "ColumnConstraint": check.map(|check| format!("CHECK ({})", check.condition)),
                "Compressible": "N", "Indexed": flag(index.is_some()),
                "UniqueFlag": index.map(|index| flag(index.unique)),
                "Primary": index.map(|index| if index.primary { "P" } else { "S" }),
                "PartitioningColumn": flag(partitioning.is_some_and(|it| among(&it.columns))),
            }))
        };
        self.declaration.columns.iter().enumerate().map(row).collect()
    }

    /// Each index with its number, the primary one first.
    pub fn indexes(&self) -> impl Iterator<Item = (usize, &DeclaredIndex)> {
        let secondary = self.declaration.indexes.iter().filter(|index| !index.primary);
        let primary = self.declaration.primary_index().map(|index| (1, index));
        primary.into_iter().chain((4..).step_by(4).zip(secondary))
    }

    pub fn index_columns(self) -> Vec<Json> {
        let rows = self.indexes().flat_map(|(number, index)| {
            let kind = match index.constraint {
                Some(KeyConstraint::PrimaryKey) => "K",
                Some(KeyConstraint::Unique) => "U",
                None if !index.primary => "S",
                None if self.declaration.partitioning.is_some() => "Q",
                None => "P",
            };
            index.columns.iter().zip(1..).map(move |(column, position)| {
                self.row(json!({
                    "IndexNumber": number, "IndexType": kind, "UniqueFlag": flag(index.unique),
                    "IndexName": index.name, "ColumnName": column, "ColumnPosition": position,
                }))
            })
        });
        rows.collect()
    }

    pub fn references(self) -> Vec<Json> {
        let rows =
            self.declaration.references.iter().zip((0..).step_by(4)).flat_map(|(key, id)| {
                key.columns.iter().enumerate().map(move |(position, column)| {
                    json!({
                        "IndexID": id, "IndexName": key.name, "ColumnPosition": position + 1,
                        "ChildDB": self.name.database, "ChildTable": self.name.name,
                        "ChildKeyColumn": column, "ParentDB": key.parent.database,
                        "ParentTable": key.parent.name, "InconsistencyFlag": "N",
                        "ParentKeyColumn": key.parent_columns.get(position),
                    })
                })
            });
        rows.collect()
    }

    pub fn checks(self) -> Vec<Json> {
        let rows = self.declaration.checks.iter().map(|check| {
            let text = format!("CHECK ({})", check.condition);
            self.row(json!({"CheckName": check.name, "TblCheck": text}))
        });
        rows.collect()
    }

    pub fn partitioning(self) -> Vec<Json> {
        let rows = self.declaration.partitioning.iter().map(|partitioning| {
            self.row(json!({
                "IndexNumber": 1, "ConstraintType": "Q", "ConstraintText": partitioning.to_string(),
                "PartitioningLevels": partitioning.levels.len(),
            }))
        });
        rows.collect()
    }

    /// In bytes, guessing at what values of varying length take.
    pub fn row_width(self) -> u64 {
        const OVERHEAD: u64 = 14;
        const USUAL: u64 = 32;
        let width = |column: &DeclaredColumn| {
            let most = byte_length(&column.value_type).unwrap_or(USUAL);
            let is_fixed =
                matches!(column.value_type.data, DataType::Char { .. } | DataType::Byte { .. });
            if is_fixed { most } else { most.min(USUAL) }
        };
        OVERHEAD + self.declaration.columns.iter().map(width).sum::<u64>()
    }

    fn row(self, facts: Json) -> Json {
        merged(facts, json!({"DatabaseName": self.name.database, "TableName": self.name.name}))
    }
}

fn type_code(data: &DataType) -> &'static str {
    use IntervalUnit::{Day, Hour, Minute, Month, Second, Year};

    match data {
        DataType::Boolean | DataType::ByteInt => "I1",
        DataType::SmallInt => "I2",
        DataType::Integer => "I",
        DataType::BigInt => "I8",
        DataType::Float => "F",
        DataType::Decimal { .. } => "D",
        DataType::Number { .. } => "N",
        DataType::Char { .. } => "CF",
        DataType::VarChar { .. } => "CV",
        DataType::Clob { .. } => "CO",
        DataType::Json => "JN",
        DataType::Xml => "XM",
        DataType::Byte { .. } => "BF",
        DataType::VarByte { .. } => "BV",
        DataType::Blob { .. } => "BO",
        DataType::Date => "DA",
        DataType::Time { zoned: false, .. } => "AT",
        DataType::Time { zoned: true, .. } => "TZ",
        DataType::Timestamp { zoned: false, .. } => "TS",
        DataType::Timestamp { zoned: true, .. } => "SZ",
        DataType::Period(element) => match type_code(element) {
            "DA" => "PD",
            "AT" => "PT",
            "TZ" => "PZ",
            "TS" => "PS",
            _ => "PM",
        },
        DataType::Interval(interval) => match (interval.leading, interval.trailing) {
            (Year, Year) => "YR",
            (Year, _) => "YM",
            (Month, _) => "MO",
            (Day, Day) => "DY",
            (Day, Hour) => "DH",
            (Day, Minute) => "DM",
            (Day, _) => "DS",
            (Hour, Hour) => "HR",
            (Hour, Minute) => "HM",
            (Hour, _) => "HS",
            (Minute, Minute) => "MI",
            (Minute, _) => "MS",
            (Second, _) => "SC",
        },
    }
}

/// A character takes two bytes unless it is LATIN. Times and intervals count their text.
fn byte_length(value_type: &Type) -> Option<u64> {
    let data = &value_type.data;
    Some(match data {
        DataType::Boolean | DataType::ByteInt | DataType::Decimal { precision: ..=2, .. } => 1,
        DataType::SmallInt | DataType::Decimal { precision: ..=4, .. } => 2,
        DataType::Integer | DataType::Date | DataType::Decimal { precision: ..=9, .. } => 4,
        DataType::BigInt | DataType::Float | DataType::Decimal { precision: ..=18, .. } => 8,
        DataType::Decimal { .. } => 16,
        DataType::Number { .. } => 18,
        DataType::Period(element) => 2 * byte_length(&Type::from((**element).clone()))?,
        text if text.is_text() => u64::from(text.length()?) * if value_type.latin { 1 } else { 2 },
        bytes if bytes.is_bytes() => bytes.length()?.into(),
        other => other.text_width()?.into(),
    })
}

/// All of them, and those after the point. Teradata writes -128 for what a NUMBER leaves open.
fn digits(data: &DataType) -> (Option<i16>, Option<i16>) {
    match *data {
        DataType::Number { scale: None, .. } => (Some(-128), Some(-128)),
        DataType::Decimal { precision, scale }
        | DataType::Number { precision, scale: Some(scale) } => {
            (Some(precision.into()), Some(scale.into()))
        }
        DataType::Time { precision, .. } | DataType::Timestamp { precision, .. } => {
            (None, Some(precision.into()))
        }
        DataType::Interval(it) => (Some(it.precision.into()), Some(it.fraction.into())),
        _ => (None, None),
    }
}

pub fn default_format(data: &DataType) -> Option<String> {
    let clock = |precision: u8, zoned: bool| {
        let fraction = if precision > 0 { format!(".S({precision})") } else { String::new() };
        format!("HH:MI:SS{fraction}{}", if zoned { "Z" } else { "" })
    };
    Some(match *data {
        DataType::Float => "-9.99999999999999E-999".to_owned(),
        DataType::Number { .. } => "FN9".to_owned(),
        DataType::Decimal { precision, scale } => {
            format!(
                "{}.{}",
                "-".repeat(usize::from(precision - scale) + 1),
                "9".repeat(scale.into())
            )
        }
        DataType::Date => "YY/MM/DD".to_owned(),
        DataType::Time { precision, zoned } => clock(precision, zoned),
        DataType::Timestamp { precision, zoned } => {
            format!("YYYY-MM-DDB{}", clock(precision, zoned))
        }
        _ if data.is_integer() => format!("-({})9", data.digits()?.0),
        _ if data.is_text() || data.is_bytes() => format!("X({})", data.text_width()?),
        _ => return None,
    })
}
