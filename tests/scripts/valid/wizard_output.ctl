/* 1 */ USING CHARACTER SET 'UTF8'
/* 2 */ DEFINE JOB "Harbour_1"
/* 3 */ DESCRIPTION 'made by a wizard; it''s @large'
(
	DEFINE OPERATOR W_1_o_Harbour
/* 7 */	TYPE LOAD
	SCHEMA *
	ATTRIBUTES
	(
		VARCHAR UserName,
		VARCHAR UserPassword,
		VARCHAR LogTable,
		VARCHAR TargetTable,
		INTEGER BufferSize,
		INTEGER ErrorLimit,
		VARCHAR AccountID,
		VARCHAR NotifyExit,
		VARCHAR PauseAcq,
		VARCHAR ErrorTable1,
		VARCHAR ErrorTable3,
		VARCHAR TdpId,
		VARCHAR ARRAY TraceLevel
	)
	;
	DEFINE SCHEMA W_0_s_Harbour
	("id" VARCHAR(9)
	, Status varchar(20)
	, FILENAME VARCHAR(200)
	, seen VARDATE(19) FORMATIN ('DD/MM/YYYYBHH:MI:SS') FORMATOUT ('YYYY-MM-DDBHH:MI:SS')
	);
	DEFINE OPERATOR W_0_o_Harbour()
	TYPE DATACONNECTOR PRODUCER
	SCHEMA W_0_s_Harbour
	ATTRIBUTES (VARCHAR FileName, VARCHAR Format, VARCHAR OpenMode, VARCHAR DirectoryPath,
		VARCHAR TextDelimiter, VARCHAR TrimChar = '', VARCHAR DeleteTask = 'N', VARCHAR OpnMode = 'Read');
	APPLY
	('
	INSERT INTO port.berth (id, Status, FILENAME, seen, origin, loaded)
	VALUES (:id, :STATUS, :filename, :seen, ''wizard'', CURRENT_TIMESTAMP(0));
	')
	TO OPERATOR (W_1_o_Harbour [1]
		ATTRIBUTES (UserName = 'etl', UserPassword = '$tdwallet(' || @Key || ')', TdpId = 'prod',
			LogTable = 'port' || '.berth_log', TargetTable = ' port.berth'))
	SELECT "id", Status, FILENAME, seen FROM OPERATOR (W_0_o_Harbour[1]
		ATTRIBUTES (FileName = 'berths.csv', Format = 'delimited', OpenMode = 'Read',
			DirectoryPath = 'D:\in\', TextDelimiter = ','));
);
