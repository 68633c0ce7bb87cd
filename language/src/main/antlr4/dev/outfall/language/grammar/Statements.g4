// The statements around queries. A query or a type is only delimited here: Spark parses it.
grammar Statements;

options { caseInsensitive = true; }

statement
    : CREATE SOURCE name (LPAREN column (COMMA column)* RPAREN)? withOptions EOF          # source
    | CREATE (OR REPLACE)? (TEMPORARY | TEMP)? VIEW name (COMMENT STRING)? AS query EOF    # view
    | CREATE SINK name (FROM relation | AS sinkQuery)? withOptions EOF                    # sink
    | CREATE FLOW name (COMMENT STRING)? AS INSERT INTO TABLE? name BY NAME query EOF     # flow
    | SET key EQUALS query EOF                                                            # set
    ;

column     : name type (NOT NULL)? (COMMENT STRING)? ;
type       : (group | angled | ~(COMMA | LPAREN | RPAREN | LT | GT | NOT | COMMENT))+ ;
angled     : LT (angled | group | ~(LT | GT | LPAREN | RPAREN))* GT ;

withOptions: WITH optionList encoding? ;
encoding   : FORMAT name ENCODE name optionList? ;
optionList : LPAREN option (COMMA option)* COMMA? RPAREN ;
option     : key EQUALS value ;
key        : STRING | name ((DOT | MINUS) name)* ;
value      : STRING | MINUS? name (DOT name)? ;

relation   : STREAM name | STREAM LPAREN name RPAREN | name ;
query      : .+? ;
// "WITH (" starts the options, whereas a common table expression is "WITH name".
sinkQuery  : (group | WITH name | ~(WITH | LPAREN | RPAREN))+ ;
group      : LPAREN (group | ~(LPAREN | RPAREN))* RPAREN ;

name
    : WORD | QUOTED_NAME
    | BY | COMMENT | CREATE | ENCODE | FLOW | FORMAT | INSERT | INTO | NAME | NOT | NULL | OR
    | REPLACE | SET | SINK | SOURCE | STREAM | TABLE | TEMP | TEMPORARY | VIEW
    ;

AS: 'AS';
BY: 'BY';
COMMENT: 'COMMENT';
CREATE: 'CREATE';
ENCODE: 'ENCODE';
FLOW: 'FLOW';
FORMAT: 'FORMAT';
FROM: 'FROM';
INSERT: 'INSERT';
INTO: 'INTO';
NAME: 'NAME';
NOT: 'NOT';
NULL: 'NULL';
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
