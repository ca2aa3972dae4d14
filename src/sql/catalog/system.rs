//! Teradata's dictionary and calendar views, as queries on DuckDB's own catalog.

use super::{Declaration, DeclaredColumn, Origin, Table, TableKind, TableName, quoted};
use crate::value::{DataType, Type};

/// The schema that holds Pintail's own state.
pub const STATE_SCHEMA: &str = "_pintail";
const DUCKDB_SCHEMAS: [&str; 2] = ["information_schema", "pg_catalog"];

pub struct SystemView {
    database: &'static str,
    names: &'static [&'static str],
    source: &'static str,
    /// Each column's name, type and DuckDB expression over `source`.
    columns: &'static [(&'static str, DataType, &'static str)],
}

const NAME: DataType = DataType::VarChar { length: Some(128) };
const TEXT: DataType = DataType::VarChar { length: Some(12_500) };
const FLAG: DataType = DataType::Char { length: 1 };

/// Every table and view, with the metadata in its comment as `facts`.
const OBJECTS: &str = r#"objects AS (
    SELECT *, CASE WHEN starts_with(comment, '{"pintail":') THEN TRY_CAST(comment AS JSON) END AS facts
    FROM (SELECT database_name, schema_name, table_name, comment, sql, has_primary_key, false AS is_view FROM duckdb_tables()
          UNION ALL SELECT database_name, schema_name, view_name, comment, sql, false, true FROM duckdb_views() WHERE NOT internal)
    WHERE database_name = current_database() AND schema_name <> '_pintail')"#;

const COLUMNS: &str = "(
    SELECT *,
        coalesce(json_keys(declared, '$.type.data')[1], declared ->> '$.type.data', CASE split_part(data_type, '(', 1)
            WHEN 'TINYINT' THEN 'byte_int' WHEN 'BOOLEAN' THEN 'byte_int' WHEN 'SMALLINT' THEN 'small_int'
            WHEN 'INTEGER' THEN 'integer' WHEN 'BIGINT' THEN 'big_int' WHEN 'DOUBLE' THEN 'float' WHEN 'FLOAT' THEN 'float'
            WHEN 'DECIMAL' THEN 'decimal' WHEN 'DATE' THEN 'date' WHEN 'TIME' THEN 'time' WHEN 'BLOB' THEN 'var_byte'
            WHEN 'TIME WITH TIME ZONE' THEN 'time' WHEN 'TIMESTAMP' THEN 'timestamp'
            WHEN 'TIMESTAMP WITH TIME ZONE' THEN 'timestamp' WHEN 'JSON' THEN 'json' ELSE 'var_char' END) AS family,
        json_extract(declared, '$.type.data.*')[1] AS details,
        coalesce(nullif(coalesce(CAST(details ->> 'precision' AS INTEGER), 6), 0) + 1, 0)
            + CASE WHEN contains(data_type, 'ZONE') THEN 6 ELSE 0 END AS clock_extras
    FROM duckdb_columns()
    JOIN (SELECT database_name, schema_name, table_name FROM objects) USING (database_name, schema_name, table_name)
    LEFT JOIN (SELECT schema_name, table_name, declared ->> 'name' AS column_name, declared
               FROM (SELECT schema_name, table_name, unnest(json_extract(facts, '$.table.columns[*]')) AS declared FROM objects))
        USING (schema_name, table_name, column_name))";

/// Each column of each index that Teradata DDL declared.
const INDEX_COLUMNS: &str = "(
    SELECT *, (declared ->> 'primary') = 'true' AS is_primary
    FROM (SELECT schema_name, table_name, json_extract(facts, '$.table.indexes[*]') AS indexes FROM objects),
        unnest(indexes) WITH ORDINALITY AS i(declared, place),
        unnest(json_extract_string(declared, '$.columns[*]')) WITH ORDINALITY AS c(column_name, column_place))";

const VIEWS: &[SystemView] = &[
    SystemView {
        database: "DBC",
        names: &["TablesV", "TablesVX", "Tables", "TablesX"],
        source: "objects",
        columns: &[
            ("DataBaseName", NAME, "schema_name"),
            ("TableName", NAME, "table_name"),
            (
                "TableKind",
                FLAG,
                "CASE WHEN is_view THEN 'V' WHEN has_primary_key OR list_contains(json_extract_string(facts, '$.table.indexes[*].primary'), 'true') THEN 'T' ELSE 'O' END",
            ),
            (
                "CheckOpt",
                FLAG,
                "CASE WHEN (facts ->> '$.table.kind') = 'set' THEN 'N' ELSE 'Y' END",
            ),
            (
                "CommitOpt",
                FLAG,
                "CASE facts ->> '$.table.temporary.preserve_rows' WHEN 'true' THEN 'P' WHEN 'false' THEN 'D' ELSE 'N' END",
            ),
            ("RequestText", TEXT, "coalesce(facts ->> '$.view.definition', sql)"),
            (
                "CommentString",
                TEXT,
                "CASE WHEN facts IS NULL THEN comment ELSE facts ->> 'comment' END",
            ),
        ],
    },
    SystemView {
        database: "DBC",
        names: &["ColumnsV", "ColumnsVX", "Columns", "ColumnsX"],
        source: COLUMNS,
        columns: &[
            ("DatabaseName", NAME, "schema_name"),
            ("TableName", NAME, "table_name"),
            ("ColumnName", NAME, "column_name"),
            ("ColumnFormat", NAME, "declared ->> '$.type.format'"),
            ("ColumnTitle", NAME, "declared ->> 'title'"),
            (
                "ColumnType",
                DataType::Char { length: 2 },
                "CASE family WHEN 'byte_int' THEN 'I1' WHEN 'boolean' THEN 'I1' WHEN 'small_int' THEN 'I2' WHEN 'integer' THEN 'I' \
                WHEN 'big_int' THEN 'I8' WHEN 'float' THEN 'F' WHEN 'decimal' THEN 'D' WHEN 'number' THEN 'N' WHEN 'char' THEN 'CF' \
                WHEN 'var_char' THEN 'CV' WHEN 'clob' THEN 'CO' WHEN 'json' THEN 'JN' WHEN 'xml' THEN 'XM' WHEN 'byte' THEN 'BF' \
                WHEN 'var_byte' THEN 'BV' WHEN 'blob' THEN 'BO' WHEN 'date' THEN 'DA' \
                WHEN 'time' THEN CASE WHEN contains(data_type, 'ZONE') THEN 'TZ' ELSE 'AT' END \
                WHEN 'timestamp' THEN CASE WHEN contains(data_type, 'ZONE') THEN 'SZ' ELSE 'TS' END \
                WHEN 'period' THEN CASE coalesce(json_keys(details)[1] || (json_extract_string(details, '$.*.zoned')[1]), 'date') \
                    WHEN 'date' THEN 'PD' WHEN 'timefalse' THEN 'PT' WHEN 'timetrue' THEN 'PZ' WHEN 'timestampfalse' THEN 'PS' ELSE 'PM' END \
                ELSE CASE WHEN (details ->> 'leading') <> (details ->> 'trailing') THEN upper(left(details ->> 'leading', 1) || left(details ->> 'trailing', 1)) \
                    ELSE CASE details ->> 'leading' WHEN 'year' THEN 'YR' WHEN 'month' THEN 'MO' WHEN 'day' THEN 'DY' WHEN 'hour' THEN 'HR' WHEN 'minute' THEN 'MI' ELSE 'SC' END END END",
            ),
            (
                "ColumnLength",
                DataType::Integer,
                "coalesce(CAST(details ->> 'length' AS INTEGER), CASE family WHEN 'byte_int' THEN 1 WHEN 'small_int' THEN 2 \
                WHEN 'integer' THEN 4 WHEN 'date' THEN 4 WHEN 'big_int' THEN 8 WHEN 'float' THEN 8 WHEN 'number' THEN 18 \
                WHEN 'time' THEN 8 + clock_extras WHEN 'timestamp' THEN 19 + clock_extras \
                WHEN 'decimal' THEN CASE WHEN numeric_precision < 3 THEN 1 WHEN numeric_precision < 5 THEN 2 WHEN numeric_precision < 10 THEN 4 WHEN numeric_precision < 19 THEN 8 ELSE 16 END END)",
            ),
            (
                "DefaultValue",
                TEXT,
                "CASE WHEN declared IS NULL THEN column_default ELSE declared ->> '$.default.value' END",
            ),
            ("Nullable", FLAG, "CASE WHEN is_nullable THEN 'Y' ELSE 'N' END"),
            ("CommentString", TEXT, "comment"),
            (
                "DecimalTotalDigits",
                DataType::SmallInt,
                "CASE WHEN family IN ('decimal', 'number') THEN numeric_precision END",
            ),
            (
                "DecimalFractionalDigits",
                DataType::SmallInt,
                "CASE WHEN family IN ('decimal', 'number') THEN CASE WHEN declared IS NULL THEN numeric_scale ELSE CAST(details ->> 'scale' AS INTEGER) END \
                WHEN family IN ('time', 'timestamp') THEN coalesce(CAST(details ->> 'precision' AS INTEGER), 6) END",
            ),
            ("ColumnId", DataType::SmallInt, "1024 + column_index"),
            (
                "UpperCaseFlag",
                FLAG,
                "CASE WHEN family IN ('char', 'var_char', 'clob') THEN CASE WHEN (declared ->> '$.type.uppercase') = 'true' THEN 'U' WHEN (declared ->> '$.type.rule') = 'case_blind' THEN 'N' ELSE 'C' END END",
            ),
            (
                "CharType",
                DataType::SmallInt,
                "CASE WHEN family NOT IN ('char', 'var_char', 'clob') THEN 0 WHEN (declared ->> '$.type.latin') = 'true' THEN 1 ELSE 2 END",
            ),
            (
                "IdColType",
                DataType::Char { length: 2 },
                "CASE declared ->> '$.default.identity.always' WHEN 'true' THEN 'GA' WHEN 'false' THEN 'GD' END",
            ),
        ],
    },
    SystemView {
        database: "DBC",
        names: &["IndicesV", "IndicesVX", "Indices", "IndicesX"],
        source: INDEX_COLUMNS,
        columns: &[
            ("DatabaseName", NAME, "schema_name"),
            ("TableName", NAME, "table_name"),
            (
                "IndexNumber",
                DataType::SmallInt,
                "CASE WHEN is_primary THEN 1 ELSE 4 * dense_rank() OVER (PARTITION BY schema_name, table_name, is_primary ORDER BY place) END",
            ),
            (
                "IndexType",
                FLAG,
                "CASE declared ->> 'constraint' WHEN 'primary_key' THEN 'K' WHEN 'unique' THEN 'U' ELSE CASE WHEN is_primary THEN 'P' ELSE 'S' END END",
            ),
            ("UniqueFlag", FLAG, "CASE declared ->> 'unique' WHEN 'true' THEN 'Y' ELSE 'N' END"),
            ("IndexName", NAME, "declared ->> 'name'"),
            ("ColumnName", NAME, "column_name"),
            ("ColumnPosition", DataType::SmallInt, "column_place"),
        ],
    },
    SystemView {
        database: "DBC",
        names: &["DatabasesV", "DatabasesVX", "Databases", "DatabasesX"],
        source: "(FROM duckdb_schemas() WHERE database_name = current_database() AND schema_name <> '_pintail')",
        columns: &[("DatabaseName", NAME, "schema_name"), ("DBKind", FLAG, "'D'")],
    },
    SystemView {
        database: "DBC",
        names: &["DBCInfoV", "DBCInfo"],
        source: concat!(
            "(SELECT unnest(['VERSION', 'RELEASE']) AS fact, 'Pintail ",
            env!("CARGO_PKG_VERSION"),
            "' AS answer)"
        ),
        columns: &[("InfoKey", NAME, "fact"), ("InfoData", TEXT, "answer")],
    },
    SystemView {
        database: "SYS_CALENDAR",
        names: &["CALENDAR"],
        // Weeks start on Sunday, and the days before a period's first Sunday are its week 0.
        source: "(SELECT CAST(range AS DATE) AS d, CAST(range AS DATE) - DATE '1899-12-31' AS n, dayofweek(range) AS w \
                 FROM range(DATE '1900-01-01', DATE '2101-01-01', INTERVAL 1 DAY))",
        columns: &[
            ("calendar_date", DataType::Date, "d"),
            ("day_of_week", DataType::Integer, "w + 1"),
            ("day_of_month", DataType::Integer, "day(d)"),
            ("day_of_year", DataType::Integer, "dayofyear(d)"),
            ("day_of_calendar", DataType::Integer, "n"),
            ("weekday_of_month", DataType::Integer, "(day(d) + 6) // 7"),
            ("week_of_month", DataType::Integer, "(day(d) - w + 6) // 7"),
            ("week_of_year", DataType::Integer, "(dayofyear(d) - w + 6) // 7"),
            ("week_of_calendar", DataType::Integer, "n // 7"),
            ("month_of_quarter", DataType::Integer, "(month(d) - 1) % 3 + 1"),
            ("month_of_year", DataType::Integer, "month(d)"),
            ("month_of_calendar", DataType::Integer, "(year(d) - 1900) * 12 + month(d)"),
            ("quarter_of_year", DataType::Integer, "quarter(d)"),
            ("quarter_of_calendar", DataType::Integer, "(year(d) - 1900) * 4 + quarter(d)"),
            ("year_of_calendar", DataType::Integer, "year(d)"),
        ],
    },
];

/// Whether a database belongs to Teradata, DuckDB or Pintail, so that no statement may change it.
pub fn is_reserved(database: &str) -> bool {
    let mut reserved =
        VIEWS.iter().map(|view| view.database).chain([STATE_SCHEMA]).chain(DUCKDB_SCHEMAS);
    reserved.any(|name| name.eq_ignore_ascii_case(database))
}

impl SystemView {
    pub fn named(name: &TableName) -> Option<&'static Self> {
        VIEWS.iter().find(|view| {
            view.database.eq_ignore_ascii_case(&name.database)
                && view.names.iter().any(|known| known.eq_ignore_ascii_case(&name.name))
        })
    }

    pub fn table(&self, name: &TableName) -> Table {
        let column = |(name, data, _): &(&str, DataType, _)| {
            DeclaredColumn::new(*name, Type::from(data.clone()))
        };
        let declaration =
            Declaration::new(TableKind::Multiset, self.columns.iter().map(column).collect());
        Table { origin: Origin::ForeignView, ..declaration.table(name) }
    }

    /// The DuckDB query, in parentheses. `spell` names the DuckDB type of each column.
    pub fn query(&self, spell: impl Fn(&DataType) -> String) -> String {
        let columns: Vec<String> = (self.columns.iter())
            .map(|(name, data, value)| {
                format!("CAST({value} AS {}) AS {}", spell(data), quoted(name))
            })
            .collect();
        format!("(WITH {OBJECTS} SELECT {} FROM {})", columns.join(", "), self.source)
    }
}
