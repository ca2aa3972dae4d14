CT bin (k INTEGER NOT NULL, n INTEGER CHECK (n > 0), v CHAR(1) NOT NULL) UNIQUE PRIMARY INDEX (k);
INS bin (1, 1, 'a');
INS bin SEL 2, 2, 'b' LOGGING ERRORS;
--> error has no error table
CREATE ERROR TABLE FOR bin;
INS bin SEL 1, 1, 'a' UNION ALL SEL 1, 5, 'b' UNION ALL SEL 2, 0, 'c' UNION ALL SEL 3, 3, NULL UNION ALL SEL 2, 2, 'd' LOGGING ALL ERRORS WITH NO LIMIT;
--> changed 1
SEL k, n, ETC_DMLType, ETC_ErrorCode, ETC_DBQL_QID FROM ET_bin ORDER BY 1;
--> ~|~|~|0|1
--> 1|5|I|2801|1
--> 2|0|I|5317|1
--> 3|3|I|3604|1
MERGE INTO bin USING (SEL customer, MIN(amount) FROM sale GROUP BY 1) s (k, n) ON bin.k = s.k
  WHEN MATCHED THEN UPDATE SET n = s.n WHEN NOT MATCHED THEN INSERT (s.k, 1, 'z') LOGGING ERRORS;
--> changed 1
SEL ETC_ErrSeq, ETC_DMLType, ETC_ErrorCode FROM ET_bin WHERE ETC_DBQL_QID = 2 AND ETC_TimeStamp IS NOT NULL ORDER BY 3;
--> 2|~|0
--> 2|I|3604
--> 1|U|5317
INS bin SEL 7, 7, 'x' UNION ALL SEL 8, 0, 'x' UNION ALL SEL 7, 6, 'y' LOGGING ERRORS WITH LIMIT OF 2;
--> error 9128
SEL * FROM bin ORDER BY 1;
--> 1|10|a
--> 2|2|d
DROP ERROR TABLE FOR bin;
SEL * FROM ET_bin;
--> error 3807
