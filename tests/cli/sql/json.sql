CT doc (k INTEGER, j JSON(500));
INS doc (1, '{"name": "A \"b\"", "cost": 1.50, "none": null, "parts": [{"n": "x", "w": 2}, {"n": "y", "w": 10}], "in": {"z": 1, "a": [4, 5]}}');

SEL j.JSONExtractValue('$.name'), doc.j.JSONExtractValue('$.cost'), j.JSONExtractValue('$.none'), j.JSONExtractValue('$..n') FROM doc;
--> A "b"|1.50|~|*** ERROR MULTI RESULT ***
SEL j.JSONExtract('$.parts[?(@.w > 9)].n'), j.JSONExtract('$[''in''].a[(@.length-1)]'), j.JSONExtract('$.Name'), j.ExistValue('$.none'), j.KEYCOUNT(1) FROM doc;
--> ["y"]|[5]|~|1|5
SEL j.cost, d.j.parts[1].n, j."in", j."in".a[0:2], j..w, j.parts[*].n FROM doc d WHERE j."in".z = 1;
--> 1.50|y|{"z":1,"a":[4,5]}|[4,5]|[2,10]|["x","y"]
SEL NEW JSON('{"a": {"b": [4, 5]}}').a.b[1], JSON_CHECK('[1]'), SUBSTR(JSON_CHECK('[1'), 1, 7);
--> 5|OK|INVALID
SEL j.JSONExtractValue('name') FROM doc;
--> error 9134
SEL doc.k[1] FROM doc;
--> error needs JSON
