-- String functions count and keep the bytes of binary values. The answers are MySQL's.
SELECT HEX(LEFT(x'41ff42',2)), HEX(RIGHT(x'41ff42',2)), HEX(SUBSTR(x'c3a941',2)), HEX(MID(x'41ff42',2,1)), HEX(REVERSE(x'41ff42'));
--> 41FF | FF42 | A941 | FF | 42FF41
CREATE TABLE t (id INT PRIMARY KEY, b BLOB, v VARBINARY(9), f BINARY(4), s VARCHAR(9));
INSERT INTO t VALUES (1, x'2061ff42ff20', x'ff', x'c3a9', 'é'), (2, x'c3a941c3a9', x'a9', x'80', 'aé'), (3, '', '', '', ''), (4, NULL, NULL, NULL, NULL);
SELECT id, CONCAT('<', HEX(LEFT(b,3)), '>'), CONCAT('<', HEX(RIGHT(b,2)), '>'), CONCAT('<', HEX(LEFT(b,-1)), '>'), CONCAT('<', HEX(RIGHT(b,99)), '>'), CONCAT('<', HEX(LEFT(f,1)), '>') FROM t ORDER BY id;
--> 1 | <2061FF> | <FF20> | <> | <2061FF42FF20> | <C3>
--> 2 | <C3A941> | <C3A9> | <> | <C3A941C3A9> | <80>
--> 3 | <> | <> | <> | <> | <00>
--> 4 | NULL | NULL | NULL | NULL | NULL
SELECT id, CONCAT('<', HEX(SUBSTR(b,2)), '>'), CONCAT('<', HEX(SUBSTRING(b FROM -3 FOR 2)), '>'), CONCAT('<', HEX(MID(b,0,1)), '>'), CONCAT('<', HEX(SUBSTRING(b,-99)), '>'), CONCAT('<', HEX(SUBSTRING(f,2,2)), '>') FROM t ORDER BY id;
--> 1 | <61FF42FF20> | <42FF> | <> | <> | <A900>
--> 2 | <A941C3A9> | <41C3> | <> | <> | <0000>
--> 3 | <> | <> | <> | <> | <0000>
--> 4 | NULL | NULL | NULL | NULL | NULL
SELECT id, CONCAT('<', HEX(SUBSTRING_INDEX(b,v,1)), '>'), CONCAT('<', HEX(SUBSTRING_INDEX(b,v,-1)), '>'), CONCAT('<', HEX(SUBSTRING_INDEX(b,v,2)), '>'), CONCAT('<', HEX(SUBSTRING_INDEX(b,v,-9)), '>') FROM t ORDER BY id;
--> 1 | <2061> | <20> | <2061FF42> | <2061FF42FF20>
--> 2 | <C3> | <> | <C3A941C3> | <C3A941C3A9>
--> 3 | <> | <> | <> | <>
--> 4 | NULL | NULL | NULL | NULL
SELECT id, CONCAT('<', HEX(TRIM(b)), '>'), CONCAT('<', HEX(LTRIM(b)), '>'), CONCAT('<', HEX(RTRIM(b)), '>'), CONCAT('<', HEX(TRIM(TRAILING v FROM b)), '>'), CONCAT('<', HEX(TRIM(LEADING s FROM b)), '>'), CONCAT('<', HEX(TRIM(BOTH x'00' FROM f)), '>') FROM t ORDER BY id;
--> 1 | <61FF42FF> | <61FF42FF20> | <2061FF42FF> | <2061FF42FF20> | <2061FF42FF20> | <C3A9>
--> 2 | <C3A941C3A9> | <C3A941C3A9> | <C3A941C3A9> | <C3A941C3> | <C3A941C3A9> | <80>
--> 3 | <> | <> | <> | <> | <> | <>
--> 4 | NULL | NULL | NULL | NULL | NULL | NULL
SELECT id, CONCAT('<', HEX(UPPER(b)), '>'), CONCAT('<', HEX(LOWER(b)), '>'), CONCAT('<', HEX(UCASE(v)), '>'), CONCAT('<', HEX(REVERSE(b)), '>'), CONCAT('<', HEX(REPEAT(v,2)), '>'), CONCAT('<', HEX(REPEAT(v,-1)), '>') FROM t ORDER BY id;
--> 1 | <2061FF42FF20> | <2061FF42FF20> | <FF> | <20FF42FF6120> | <FFFF> | <>
--> 2 | <C3A941C3A9> | <C3A941C3A9> | <A9> | <A9C341A9C3> | <A9A9> | <>
--> 3 | <> | <> | <> | <> | <> | <>
--> 4 | NULL | NULL | NULL | NULL | NULL | NULL
SELECT id, CONCAT('<', HEX(REPLACE(b,v,x'fe')), '>'), CONCAT('<', HEX(REPLACE(b,'A',s)), '>'), CONCAT('<', HEX(INSERT(b,2,1,v)), '>'), CONCAT('<', HEX(INSERT(b,2,1,s)), '>') FROM t ORDER BY id;
--> 1 | <2061FE42FE20> | <2061FF42FF20> | <20FFFF42FF20> | <20C3A9FF42FF20>
--> 2 | <C3FE41C3FE> | <C3A961C3A9C3A9> | <C3A941C3A9> | <C361C3A941C3A9>
--> 3 | <> | <> | <> | <>
--> 4 | NULL | NULL | NULL | NULL
SELECT id, CONCAT('<', HEX(LPAD(v,4,s)), '>'), CONCAT('<', HEX(RPAD(v,4,x'80ff')), '>'), CONCAT('<', HEX(LPAD(b,1,v)), '>'), CONCAT('<', HEX(LPAD(s,4,x'41')), '>'), CONCAT('<', HEX(INSERT(s,1,1,x'41')), '>') FROM t ORDER BY id;
--> 1 | <C3A9C3FF> | <FF80FF80> | <20> | <414141C3A9> | <41>
--> 2 | <61C3A9A9> | <A980FF80> | <C3> | <414161C3A9> | <41C3A9>
--> 3 | <> | <80FF80FF> | <> | <41414141> | <>
--> 4 | NULL | NULL | NULL | NULL | NULL
SELECT id, CONCAT('<', HEX(CONCAT(b,s)), '>'), CONCAT('<', HEX(LEFT(CONCAT(s,v),1)), '>'), CONCAT('<', HEX(LEFT(CONCAT(s,x'41'),1)), '>'), CONCAT('<', HEX(LEFT(CONCAT('é',x'ff'),1)), '>'), CONCAT('<', HEX(CONCAT_WS(v,b,NULL,s)), '>'), CONCAT('<', HEX(CONCAT_WS(',',v,id)), '>') FROM t ORDER BY id;
--> 1 | <2061FF42FF20C3A9> | <C3> | <C3A9> | <C3> | <2061FF42FF20FFC3A9> | <FF2C31>
--> 2 | <C3A941C3A961C3A9> | <61> | <61> | <C3> | <C3A941C3A9A961C3A9> | <A92C32>
--> 3 | <> | <> | <41> | <C3> | <> | <2C33>
--> 4 | NULL | NULL | NULL | <C3> | NULL | <34>
SELECT id, CONCAT('<', HEX(ELT(id,b,v,s)), '>'), CONCAT('<', HEX(MAKE_SET(5,b,s,v)), '>'), CONCAT('<', HEX(EXPORT_SET(5,v,s,'',3)), '>'), CONCAT('<', HEX(QUOTE(CAST(s AS BINARY))), '>') FROM t ORDER BY id;
--> 1 | <2061FF42FF20> | <2061FF42FF202CFF> | <FFC3A9FF> | <27C3A927>
--> 2 | <A9> | <C3A941C3A92CA9> | <A961C3A9A9> | <2761C3A927>
--> 3 | <> | <2C> | <> | <2727>
--> 4 | NULL | <> | NULL | <4E554C4C>
SELECT id, CONCAT('<', HEX(LEFT(IF(id=1,b,v),3)), '>'), CONCAT('<', HEX(LEFT(COALESCE(b,v),1)), '>'), CONCAT('<', HEX(LEFT(IFNULL(b,s),1)), '>'), CONCAT('<', HEX(LEFT(CASE WHEN id<3 THEN b ELSE s END,1)), '>'), CONCAT('<', HEX(LEFT(NULLIF(b,v),1)), '>') FROM t ORDER BY id;
--> 1 | <2061FF> | <20> | <20> | <20> | <20>
--> 2 | <A9> | <C3> | <C3> | <C3> | <C3>
--> 3 | <> | <> | <> | <> | NULL
--> 4 | NULL | NULL | NULL | NULL | NULL
SELECT id, CONCAT('<', HEX(LEFT(BINARY s,1)), '>'), CONCAT('<', HEX(RIGHT(CAST(s AS BINARY),1)), '>'), CONCAT('<', HEX(LEFT(UNHEX(HEX(b)),3)), '>'), CONCAT('<', HEX(LEFT(FROM_BASE64(TO_BASE64(b)),3)), '>'), CONCAT('<', HEX(LEFT(CHAR(195,169),1)), '>'), CONCAT('<', HEX(LEFT(CONVERT(s USING binary),1)), '>') FROM t ORDER BY id;
--> 1 | <C3> | <A9> | <2061FF> | <2061FF> | <C3> | <C3>
--> 2 | <61> | <A9> | <C3A941> | <C3A941> | <C3> | <61>
--> 3 | <> | <> | <> | <> | <C3> | <>
--> 4 | NULL | NULL | NULL | NULL | <C3> | NULL
SELECT id, LENGTH(b), CHAR_LENGTH(b), BIT_LENGTH(b), ASCII(b), ORD(b), ORD(v), CHAR_LENGTH(CONCAT(b,s)), CHAR_LENGTH(TRIM(b)) FROM t ORDER BY id;
--> 1 | 6 | 6 | 48 | 32 | 32 | 255 | 8 | 4
--> 2 | 5 | 5 | 40 | 195 | 195 | 169 | 8 | 5
--> 3 | 0 | 0 | 0 | 0 | 0 | 0 | 0 | 0
--> 4 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
SELECT id, LOCATE(v,b), LOCATE(v,b,4), INSTR(b,'A'), INSTR(b,'a'), POSITION(v IN b), LOCATE(s,b,2) FROM t ORDER BY id;
--> 1 | 3 | 5 | 0 | 2 | 3 | 0
--> 2 | 2 | 5 | 3 | 0 | 2 | 0
--> 3 | 1 | 0 | 0 | 0 | 1 | 0
--> 4 | NULL | NULL | NULL | NULL | NULL | NULL
SELECT id, STRCMP(b,v), FIELD(v,x'a9',x'ff'), FIND_IN_SET(v,x'a92cff') FROM t ORDER BY id;
--> 1 | -1 | 2 | 2
--> 2 | 1 | 1 | 1
--> 3 | 0 | 0 | 0
--> 4 | NULL | 0 | NULL
SELECT id, CRC32(b), LEFT(SHA2(v,256),8) FROM t ORDER BY id;
--> 1 | 393050253 | a8100ae6
--> 2 | 1718700975 | 9e8e8c37
--> 3 | 0 | e3b0c442
--> 4 | NULL | NULL
SELECT id, b LIKE '%A%', b LIKE '_____', v LIKE '_' FROM t ORDER BY id;
--> 1 | 0 | 0 | 1
--> 2 | 1 | 1 | 1
--> 3 | 0 | 0 | 0
--> 4 | NULL | NULL | NULL
SELECT HEX(LEFT(MAX(b),1)), HEX(GROUP_CONCAT(v ORDER BY id)), HEX(LEFT(GROUP_CONCAT(v ORDER BY id),1)) FROM t;
--> C3 | FF2CA92C | FF
SELECT HEX(MIN(LEFT(b,1))), COUNT(*) FROM t WHERE id < 3 AND RIGHT(b,1) <> 'x' GROUP BY LEFT(b,1) ORDER BY 1;
--> 20 | 1
--> C3 | 1
SELECT LPAD('a',3,x'ff');
--! 3854
UPDATE t SET b = LEFT(b,3), v = CONCAT(v,x'fe'), f = REVERSE(f);
SELECT id, CONCAT('<', HEX(b), '>'), CONCAT('<', HEX(v), '>'), CONCAT('<', HEX(f), '>') FROM t ORDER BY id;
--> 1 | <2061FF> | <FFFE> | <0000A9C3>
--> 2 | <C3A941> | <A9FE> | <00000080>
--> 3 | <> | <FE> | <00000000>
--> 4 | NULL | NULL | NULL

-- NTILE is an integer.
CREATE TABLE tiles AS SELECT NTILE(2) OVER (ORDER BY id) AS n FROM t;
SELECT data_type FROM information_schema.columns WHERE table_name = 'tiles';
--> bigint
SELECT id, NTILE(3) OVER w / 2 FROM t WINDOW w AS (ORDER BY id) ORDER BY id;
--> 1 | 0.5000
--> 2 | 0.5000
--> 3 | 1.0000
--> 4 | 1.5000
