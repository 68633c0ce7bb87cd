// The statements around queries. A query or a type is only delimited here: Spark parses it.
grammar Statements;

options { caseInsensitive = true; }

statement
    : CREATE SOURCE name (LPAREN element (COMMA element)* RPAREN)? withOptions EOF        # source
    | CREATE (OR REPLACE)? (TEMPORARY | TEMP)? VIEW name (COMMENT STRING)? AS query EOF    # view
    | CREATE SINK name (FROM relation | AS sinkQuery)? emit? withOptions EOF              # sink
    | CREATE FLOW name (COMMENT STRING)? AS INSERT INTO TABLE? name BY NAME query EOF     # flow
    | SET key EQUALS query EOF                                                            # set
    ;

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
    | BY | CLOSE | COMMENT | CREATE | EMIT | ENCODE | FLOW | FOR | FORMAT | INSERT | INTO | NAME | NOT
    | NULL | ON | OR | REPLACE | SET | SINK | SOURCE | STREAM | TABLE | TEMP | TEMPORARY | VIEW
    | WATERMARK | WINDOW
    ;

AS: 'AS';
BY: 'BY';
CLOSE: 'CLOSE';
COMMENT: 'COMMENT';
CREATE: 'CREATE';
EMIT: 'EMIT';
ENCODE: 'ENCODE';
FLOW: 'FLOW';
FOR: 'FOR';
FORMAT: 'FORMAT';
FROM: 'FROM';
INSERT: 'INSERT';
INTO: 'INTO';
NAME: 'NAME';
NOT: 'NOT';
NULL: 'NULL';
ON: 'ON';
OR: 'OR';
REPLACE: 'REPLACE';
SET: 'SET';
SINK: 'SINK';
SOURCE: 'SOURCE';
STREAM: 'STREAM';
TABLE: 'TABLE';
TEMP: 'TEMP';
TEMPORARY: 'TEMPORARY';
VIEW: 'VIEW';
WATERMARK: 'WATERMARK';
WINDOW: 'WINDOW';
WITH: 'WITH';

LPAREN: '(';
RPAREN: ')';
COMMA: ',';
DOT: '.';
EQUALS: '=';
MINUS: '-';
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
