define job crates
(
  define schema crate (code VARCHAR(9), weight VARCHAR(12), packed VARCHAR(10));
  define operator d() type ddl
  attributes (varchar tdpID = 'prod', LogonMech = 'KRB5', VARCHAR ARRAY ErrorList = ['3807', '3803'],
              VARCHAR WorkingDatabase = 'yard', VARCHAR DateForm = 'ANSIDATE');
  define operator r type dataconnector producer schema crate
  attributes (VARCHAR FileName = 'crates.txt', VARCHAR Format = 'Delimited', INTEGER SkipRows = 1,
              VARCHAR AcceptExcessColumns = 'Y', VARCHAR IndicatorMode = 'N');
  define operator l type load schema *
  attributes (VARCHAR TargetTable = 'yard.crate', VARCHAR WildcardInsert = 'Y', VARCHAR WorkTable = 'w');
  step prepare (
    apply ('DROP TABLE crate_ET;'), ('DROP TABLE crate_UV;'), ('DROP TABLE crate;'),
          ('CREATE TABLE crate, NO FALLBACK (code VARCHAR(9) CHARACTER SET LATIN NOT CASESPECIFIC NOT NULL PRIMARY KEY,
            weight DECIMAL(8,2), packed DATE FORMAT ''YYYY-MM-DD'');')
    to operator (d[1]);
  );
  step fill ( apply 'INSERT INTO yard.crate;' to operator (l) select * from operator (r ()); );
  step audit (
    apply ('INSERT INTO audit VALUES (''crate'', (SELECT COUNT(*) FROM crate),
             (SELECT COUNT(*) FROM crate_ET), CURRENT_TIME);'),
          ('DELETE FROM crate WHERE weight IS NULL;'), ('COLLECT STATISTICS ON crate COLUMN (code);')
    to operator (d);
  );
  step unload (
    apply to operator ($FILE_WRITER ATTR (FileName = 'out.txt', Format = 'Delimited', TextDelimiterHex = '1f'))
    select * from operator ($EXPORT ATTR (SelectStmt = '
      SELECT * FROM (SELECT CAST(''code'' AS VARCHAR(9)) code, CAST(''packed'' AS VARCHAR(10)) packed
                     FROM sys_calendar.calendar WHERE calendar_date = CURRENT_DATE
        UNION SELECT code, CAST(packed AS FORMAT ''YYYY-MM-DD'') (VARCHAR(10)) FROM yard.crate) t ORDER BY 1 DESC'));
  );
);
