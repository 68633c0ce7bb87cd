// The statements around queries. A query or a type is only delimited here: Spark parses it.
grammar Statements;

options { caseInsensitive = true; }

statement
    : CREATE SOURCE name (LPAREN element (COMMA element)* RPAREN)? withOptions EOF        # source
    | CREATE (OR REPLACE)? (TEMPORARY | TEMP)? VIEW viewHead AS query EOF                  # view
    | CREATE orRefresh? STREAMING TABLE tableHead (AS query)? EOF                         # streamingTable
    | CREATE orRefresh? MATERIALIZED VIEW tableHead AS query EOF                          # materializedView
    | CREATE SINK name expectations? (FROM relation | AS sinkQuery)? emit? withOptions EOF # sink
    | CREATE FLOW name (COMMENT STRING)? AS (insert | autoCdc) EOF                        # flow
    | SET key EQUALS query EOF                                                            # set
    ;

viewHead   : (IF NOT EXISTS)? name (LPAREN viewColumn (COMMA viewColumn)* RPAREN)?
             (COMMENT STRING | TBLPROPERTIES optionList)* ;
viewColumn : name (COMMENT STRING)? ;

orRefresh  : OR (REFRESH | REPLACE) ;
tableHead  : (IF NOT EXISTS)? name (LPAREN tableElement (COMMA tableElement)* RPAREN)? clause* ;
tableElement: expectation | column ;
clause
    : PARTITIONED BY names
    | CLUSTER BY names
    | COMMENT STRING
    | TBLPROPERTIES optionList
    | USING name
    | WITH optionList
    ;
names      : LPAREN name (COMMA name)* RPAREN ;

expectations: LPAREN expectation (COMMA expectation)* RPAREN ;
expectation: CONSTRAINT name EXPECT LPAREN condition RPAREN (ON VIOLATION (DROP ROW | FAIL UPDATE))? ;
condition  : (group | ~(LPAREN | RPAREN))+ ;

insert     : INSERT (ONCE INTO | INTO ONCE?) TABLE? name BY NAME query ;
autoCdc
    : AUTO CDC INTO name FROM (relation | group) KEYS names (IGNORE NULL UPDATES)?
      (APPLY AS DELETE WHEN deletion=expression)? SEQUENCE BY sequence=expression
      (COLUMNS kept=choice)? (STORED AS SCD TYPE WORD)? (TRACK HISTORY ON tracked=choice)?
    ;
expression : (group | ~(LPAREN | RPAREN))+? ;
choice     : STAR (EXCEPT names)? | names | name (COMMA name)* ;

element    : watermark | column ;
watermark  : WATERMARK FOR name AS name (MINUS delay)? ;
delay      : ~(COMMA | LPAREN | RPAREN)+ ;
column     : name type (NOT NULL)? (COMMENT STRING)? ;
type       : (group | angled | ~(COMMA | LPAREN | RPAREN | LT | GT | NOT | COMMENT | FOR))+ ;
angled     : LT (angled | group | ~(LT | GT | LPAREN | RPAREN))* GT ;

emit       : EMIT ON WINDOW CLOSE ;
withOptions: WITH optionList encoding? ;
encoding   : FORMAT name ENCODE name optionList? ;
optionList : LPAREN option (COMMA option)* COMMA? RPAREN ;
option     : key EQUALS value ;
key        : STRING | name ((DOT | MINUS) name)* ;
value      : STRING | MINUS? name (DOT name)? ;

relation   : STREAM name | STREAM LPAREN name RPAREN | name ;
query      : .+? ;
// "WITH (" starts the options, whereas a common table expression is "WITH name".
sinkQuery  : (group | WITH name | ~(WITH | LPAREN | RPAREN))+? ;
group      : LPAREN (group | ~(LPAREN | RPAREN))* RPAREN ;

name
    : WORD | QUOTED_NAME
    | APPLY | AUTO | BY | CDC | CLOSE | CLUSTER | COLUMNS | COMMENT | CONSTRAINT | CREATE | DELETE
    | DROP | EMIT | ENCODE | EXCEPT | EXISTS | EXPECT | FAIL | FLOW | FOR | FORMAT | HISTORY | IF
    | IGNORE | INSERT | INTO | KEYS | MATERIALIZED | NAME | NOT | NULL | ON | ONCE | OR | PARTITIONED
    | REFRESH | REPLACE | ROW | SCD | SEQUENCE | SET | SINK | SOURCE | STORED | STREAM | STREAMING
    | TABLE | TBLPROPERTIES | TEMP | TEMPORARY | TRACK | TYPE | UPDATE | UPDATES | USING | VIEW
    | VIOLATION | WATERMARK | WHEN | WINDOW
    ;

APPLY: 'APPLY';
AS: 'AS';
AUTO: 'AUTO';
BY: 'BY';
CDC: 'CDC';
CLOSE: 'CLOSE';
CLUSTER: 'CLUSTER';
COLUMNS: 'COLUMNS';
COMMENT: 'COMMENT';
CONSTRAINT: 'CONSTRAINT';
CREATE: 'CREATE';
DELETE: 'DELETE';
DROP: 'DROP';
EMIT: 'EMIT';
ENCODE: 'ENCODE';
EXCEPT: 'EXCEPT';
EXISTS: 'EXISTS';
EXPECT: 'EXPECT';
FAIL: 'FAIL';
FLOW: 'FLOW';
FOR: 'FOR';
FORMAT: 'FORMAT';
FROM: 'FROM';
HISTORY: 'HISTORY';
IF: 'IF';
IGNORE: 'IGNORE';
INSERT: 'INSERT';
INTO: 'INTO';
KEYS: 'KEYS';
MATERIALIZED: 'MATERIALIZED';
NAME: 'NAME';
NOT: 'NOT';
NULL: 'NULL';
ON: 'ON';
ONCE: 'ONCE';
OR: 'OR';
PARTITIONED: 'PARTITIONED';
REFRESH: 'REFRESH';
REPLACE: 'REPLACE';
ROW: 'ROW';
SCD: 'SCD';
SEQUENCE: 'SEQUENCE';
SET: 'SET';
SINK: 'SINK';
SOURCE: 'SOURCE';
STORED: 'STORED';
STREAM: 'STREAM';
STREAMING: 'STREAMING';
TABLE: 'TABLE';
TBLPROPERTIES: 'TBLPROPERTIES';
TEMP: 'TEMP';
TEMPORARY: 'TEMPORARY';
TRACK: 'TRACK';
TYPE: 'TYPE';
UPDATE: 'UPDATE';
UPDATES: 'UPDATES';
USING: 'USING';
VIEW: 'VIEW';
VIOLATION: 'VIOLATION';
WATERMARK: 'WATERMARK';
WHEN: 'WHEN';
WINDOW: 'WINDOW';
WITH: 'WITH';

LPAREN: '(';
RPAREN: ')';
COMMA: ',';
DOT: '.';
EQUALS: '=';
MINUS: '-';
STAR: '*';
LT: '<';
GT: '>';
SEMICOLON: ';';

STRING
    : '\'' (~['\\] | '\\' . | '\'\'')* '\''
    | '"' (~["\\] | '\\' . | '""')* '"'
    | 'R\'' ~'\''* '\''
    | 'R"' ~'"'* '"'
    ;
QUOTED_NAME: '`' (~'`' | '``')+ '`';
WORD options { caseInsensitive = false; } : [\p{L}\p{M}\p{N}_]+;

LINE_COMMENT: '--' ~[\r\n]* -> skip;
BLOCK_COMMENT: '/*' (BLOCK_COMMENT | .)*? '*/' -> skip;
SPACE options { caseInsensitive = false; } : [\p{White_Space}\uFEFF]+ -> skip;

UNCLOSED: ['"`] | '/*';
OTHER: .;
