//! The DBC views and HELP.

use super::{answer, fail_with, site_with};
use crate::site::KEYED_TABLE;

const SHOP: &str = "CREATE DATABASE shop FROM dbc AS PERM = 2e6, SPOOL = 1e6; COMMENT ON DATABASE shop IS 'sales';
    CT shop.p (k INT NOT NULL, name VARCHAR(9) CHARACTER SET LATIN TITLE 'Name', price DECIMAL(7,2) DEFAULT 0) UNIQUE PRIMARY INDEX (k) INDEX (name);
    CT shop.c (k INT REFERENCES shop.p (k)); CV shop.w AS SEL name || '!' AS loud FROM shop.p;
    INS shop.p (1, 'a', 1); INS shop.p (2, 'A', 1); CREATE USER etl AS PERM = 0 PASSWORD = secret";

/// Every result, as CSV.
fn results(statements: &str) -> String {
    let site = site_with(SHOP);
    site.pintail(&["sql", "--format", "csv", "--now", "2031-04-09 18:05:00", statements])
        .exits(0)
        .stdout
}

#[track_caller]
fn has_lines(output: &str, lines: &[&str]) {
    for wanted in lines {
        assert!(output.lines().any(|line| line == *wanted), "no `{wanted}` in\n{output}");
    }
}

#[test]
fn the_dictionary_describes_the_tables() {
    let site = site_with(&format!(
        "{KEYED_TABLE}; COMMENT ON t IS 'mine'; COMMENT ON COLUMN t.v IS 'word'; CV w AS SEL k FROM t"
    ));
    assert_eq!(
        answer(
            &site,
            "SEL TableName, TableKind, CommentString FROM DBC.TablesV WHERE DatabaseName = 'MAIN' ORDER BY 1"
        ),
        ["t,T,mine", "w,V,"]
    );
    assert_eq!(
        answer(
            &site,
            "SEL TRIM(ColumnType), ColumnLength, Nullable, CommentString FROM dbc.columns WHERE TableName = 'T' ORDER BY ColumnId"
        ),
        ["I,4,N,", "CV,10,Y,word"]
    );
    site.sql("CREATE INDEX both_ways (v, k) ON t");
    assert_eq!(
        answer(
            &site,
            "SEL IndexNumber, IndexType, UniqueFlag, ColumnName FROM DBC.IndicesV ORDER BY 1, ColumnPosition"
        ),
        ["1,P,Y,k", "4,S,N,v", "4,S,N,k"]
    );
    assert_eq!(
        answer(
            &site,
            "SEL day_of_week, day_of_calendar, week_of_year FROM sys_calendar.calendar WHERE calendar_date = '2024-03-09'"
        ),
        ["7,45359,9"]
    );
}

#[test]
fn the_dictionary_has_times_sizes_references_and_messages() {
    let output = results(
        "SEL COUNT(*) FROM DBC.TablesVX; CT shop.later (d DATE);
         SEL TableName, CreateTimeStamp, LastAlterTimeStamp FROM dbc.tables WHERE CAST(CreateTimeStamp AS DATE) = DATE '2031-04-09';
         SEL DatabaseName, OwnerName, PermSpace, DBKind, CommentString FROM dbc.DatabasesV;
         SEL ChildTable, ChildKeyColumn, ParentDB, ParentTable FROM dbc.All_RI_ChildrenV;
         SEL TableName, ChildCount, ParentCount FROM dbc.TablesV;
         SEL 'size', TableName, SUM(CurrentPerm) FROM dbc.TableSizeV GROUP BY 1, 2;
         SEL TableName, CurrentPerm, MaxPerm FROM dbc.AllSpace WHERE DatabaseName = 'shop';
         SEL ErrorCode, ErrorText FROM dbc.ErrorMsgs WHERE ErrorCode = 2689;
         SEL COUNT(*) + 40 FROM dbc.ShowTblChecksV; SEL UserName FROM dbc.UsersV;
         DELETE DATABASE shop ALL; DELETE USER etl; DROP DATABASE shop; SEL COUNT(*) + 50 FROM dbc.ColumnsV",
    );
    has_lines(
        &output,
        &[
            "later,2031-04-09 18:05:00,2031-04-09 18:05:00",
            "shop,dbc,2000000,D,sales",
            "c,k,shop,p",
            "p,1,0",
            "c,0,1",
            "size,p,574",
            "All,1598,2000000",
            "2689,NULL in a NOT NULL column",
            "40",
            "etl",
            "50",
        ],
    );
}

#[test]
fn help_describes_tables_columns_indexes_and_the_session() {
    let output = results(
        "DATABASE shop; HELP TABLE p; HELP VIEW w; HELP COLUMN p.k, shop.c.*; HELP COLUMN price FROM p;
         HELP DATABASE shop; HELP INDEX p; HELP STATS p; HELP SESSION;
         CREATE VOLATILE TABLE v (a INT); HELP VOLATILE TABLE",
    );
    has_lines(
        &output.replace(" ,", ","),
        &[
            "name,CV,,Y,X(9),Name,9,,,,,N,T,,1,",
            "price,D,,Y,------.99,,4,7,2,,,,T,0,0,",
            "loud,CV,,Y,X(10),,20,,,,,N,V,,2,",
            "k,I,N,-(10)9,4,,,,,,T,Y,Y,P,,,0,",
            "price,D,Y,------.99,4,7,2,,,,T,N,,,,,0,",
            "w,V,,N,PINTAIL,N,Y",
            "N,S,name,4,1,",
            "31/04/09,18:05:00,2,*",
            "PINTAIL,DBC,31/04/09,18:05:00,shop,ASCII,UTF8,Teradata,IntegerDate",
            "v,D",
        ],
    );
    fail_with(
        &site_with(KEYED_TABLE),
        &[("HELP TABLE u", 3807), ("HELP COLUMN t.x", 5628), ("HELP DATABASE d", 3802)],
    );
}
