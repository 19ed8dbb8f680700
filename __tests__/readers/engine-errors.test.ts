import { describe, expect, test } from '@jest/globals'
import { formatDbtError } from '../../src/readers/dbt/errors.ts'
import { formatSodaError } from '../../src/readers/soda/errors.ts'
import { formatEngineError } from '../../src/util/engine-errors.ts'

const formatConversion = (type) =>
  `A value could not be converted to ${type ? `type ${type}` : 'the type needed'}`
const SYNTAX = 'The SQL or the configuration has a syntax error'
const PERMISSION = 'The database refused permission'
const CONNECTION = 'The connection to the database failed'
const OTHER = 'The engine reported an error'

/** Error text captured from each program. LEAK marks a cell value. */
const CAPTURED = {
  'PostgreSQL 15, through psycopg2 and SQLAlchemy': [
    [
      'column "email" does not exist\nLINE 1: select email from orders where code = \'LEAK-1\'\n               ^',
      'Column email does not exist'
    ],
    [
      'column o.email does not exist\nLINE 1: select o.email from orders o\n               ^',
      'Column o.email does not exist'
    ],
    [
      'column "email" of relation "orders" does not exist\nLINE 1: insert into orders(email) values (1)\n                           ^',
      'Column email does not exist'
    ],
    [
      'column "first name" does not exist\nLINE 1: select "first name" from orders\n               ^',
      'A column does not exist'
    ],
    [
      'relation "main.refunds" does not exist\nLINE 1: select * from main.refunds\n                      ^',
      'Table main.refunds does not exist'
    ],
    ['invalid input syntax for type integer: "LEAK-1"', formatConversion('integer')],
    ['invalid input syntax for type date: "LEAK-1"', formatConversion('date')],
    [
      'invalid input syntax for type uuid: "column LEAK does not exist"\nLINE 1: select cast(\'column LEAK does not exist\' as uuid)\n                    ^',
      formatConversion('uuid')
    ],
    [
      'date/time field value out of range: "2027-13-45"\nLINE 1: select cast(\'2027-13-45\' as date)\n                    ^\nHINT:  Perhaps you need a different "datestyle" setting.',
      formatConversion()
    ],
    [
      "syntax error at or near \"'LEAK-2'\"\nLINE 1: select id 'LEAK-1' 'LEAK-2' 7 from orders\n                           ^",
      `${SYNTAX} at line 1 of the executed SQL`
    ],
    [
      'duplicate key value violates unique constraint "orders_pkey"\nDETAIL:  Key (id)=(1) already exists.',
      OTHER
    ],
    [
      'operator does not exist: text > integer\nLINE 1: select * from orders where code > id\n                                        ^\nHINT:  No operator matches the given name and argument types. You might need to add explicit type casts.',
      formatConversion()
    ],
    ['division by zero', OTHER],
    [
      'new row for relation "codes" violates check constraint "codes_code_check"\nDETAIL:  Failing row contains (error: object LEAK was not found).',
      OTHER
    ],
    [
      'numeric field overflow\nDETAIL:  A field with precision 2, scale 0 must round to an absolute value less than 10^2.',
      formatConversion()
    ],
    [
      'invalid input syntax for type json\nDETAIL:  Token "LEAK" is invalid.\nCONTEXT:  JSON data, line 1: LEAK...',
      formatConversion('json')
    ],
    ['invalid value "LEAK" for "YYYY"\nDETAIL:  Value must be an integer.', formatConversion()],
    ['permission denied for table orders', PERMISSION],
    ['canceling statement due to statement timeout', 'The query timed out'],
    [
      'connection to server at "127.0.0.1", port 55871 failed: FATAL:  password authentication failed for user "LEAK"',
      CONNECTION
    ],
    [
      "(psycopg2.errors.UndefinedColumn) column \"email\" does not exist\nLINE 1: select email from orders where code = 'LEAK-1'\n               ^\n\n[SQL: select email from orders where code = 'LEAK-1']",
      'Column email does not exist'
    ]
  ],
  'DuckDB 2.0': [
    [
      'Binder Error: Referenced column "email" not found in FROM clause!\nCandidate bindings: "code"\n\nLINE 1: select email from orders where code = \'LEAK-1\'\n               ^^^^^',
      'Column email does not exist'
    ],
    [
      'Binder Error: Table "o" does not have a column named "email"\n\nCandidate bindings: : "id"\n\nLINE 1: select o.email from orders o\n               ^^^^^^^',
      'Column email does not exist'
    ],
    [
      'Binder Error: Table "orders" does not have a column with name "email"\n\nDid you mean: "id"',
      'Column email does not exist'
    ],
    [
      'Binder Error: Referenced column "first name" not found in FROM clause!\nCandidate bindings: "id"\n\nLINE 1: select "first name" from orders\n               ^^^^^^^^^^^^',
      'A column does not exist'
    ],
    [
      'Catalog Error: Table with name refunds does not exist!\nDid you mean "orders"?\n\nLINE 1: select * from main.refunds\n                      ^^^^^^^^^^^^',
      'Table refunds does not exist'
    ],
    [
      "Conversion Error: Could not convert string 'LEAK-1' to INT32 when casting from source column code\n\nLINE 1: select cast(code as integer) from orders\n               ^^^^^^^^^^^^^^^^^^^^^",
      formatConversion('INT32')
    ],
    [
      'Conversion Error: invalid date field format: "LEAK-1", expected format is (YYYY-MM-DD) when casting from source column code\n\nLINE 1: select cast(code as date) from orders\n               ^^^^^^^^^^^^^^^^^^',
      formatConversion()
    ],
    [
      "Conversion Error: Could not convert string 'column LEAK does not exist' to UUID\n\nLINE 1: select cast('column LEAK does not exist' as uuid)\n               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^",
      formatConversion('UUID')
    ],
    [
      'Conversion Error: date field value out of range: "2027-13-45"\n\nLINE 1: select cast(\'2027-13-45\' as date)\n               ^^^^^^^^^^^^^^^^^^^^^^^^^^',
      formatConversion()
    ],
    [
      "Parser Error: syntax error at or near \"'LEAK-2'\"\n\nLINE 1: select id 'LEAK-1' 'LEAK-2' 7 from orders\n                           ^^^^^^^^",
      `${SYNTAX} at line 1 of the executed SQL`
    ],
    ['Constraint Error: Duplicate key "id: 1" violates primary key constraint.', OTHER],
    [
      'Binder Error: Cannot compare values of type VARCHAR and type INTEGER - an explicit cast is required\n\nLINE 1: select * from orders where code > id\n                                   ^^^^^^^^^',
      formatConversion()
    ],
    [
      'Invalid Input Error: Could not parse string "LEAK-1" according to format specifier "%Y"\nLEAK-1\n^\nError: Expected a number',
      formatConversion()
    ],
    [
      'Conversion Error: Could not convert string "LEAK-1" to DECIMAL(10,2) when casting from source column code\n\nLINE 1: select cast(code as decimal(10,2)) from orders\n               ^^^^^^^^^^^^^^^^^^^^^^^^^^^',
      formatConversion('DECIMAL')
    ],
    [
      "Conversion Error: Type INT32 with value 4242 can't be cast because the value is out of range for the destination type INT8\n\nLINE 1: select cast(id*4242 as tinyint) from orders\n               ^^^^^^^^^^^^^^^^^^^^^^^^",
      formatConversion()
    ]
  ],
  'SQLite 3.54': [
    ['no such column: email', 'Column email does not exist'],
    ['table orders has no column named email', 'Column email does not exist'],
    ['no such table: main.refunds', 'Table main.refunds does not exist'],
    ['near "\'LEAK-2\'": syntax error', SYNTAX]
  ],
  'pandas 3.1': [
    ["invalid literal for int() with base 10: 'LEAK-1'", formatConversion()],
    ["could not convert string to float: 'LEAK-1'", formatConversion()],
    ["Unable to parse string 'LEAK-1' at position 0", formatConversion()],
    ['Unknown datetime string format, unable to parse: LEAK-1', formatConversion()],
    ["'>' not supported between instances of 'str' and 'int'", formatConversion()],
    ["Cannot perform reduction 'mean' with string dtype", formatConversion()],
    ['can only concatenate str (not "int") to str', formatConversion()]
  ]
}

/** Snowflake, BigQuery, Spark and MySQL errors from public logs and manuals, with names and values replaced. */
const QUOTED = [
  [
    "000904 (42000): SQL compilation error: error line 15 at position 0\n  invalid identifier 'EMAIL'",
    'Column EMAIL does not exist'
  ],
  [
    "SQL compilation error:\n  Object 'DB.RAW.ORDERS' does not exist or not authorized.",
    'Table DB.RAW.ORDERS does not exist'
  ],
  ["100038 (22018): Numeric value 'LEAK-1' is not recognized", formatConversion()],
  [
    "100038 (22018): DML operation to table ORDERS failed on column V with error: Numeric value 'LEAK-1' is not recognized",
    formatConversion()
  ],
  ["100035 (22007): Timestamp 'LEAK-1' is not recognized", formatConversion()],
  [
    "100078 (22000): String 'Error: column LEAK not found' is too long and would be truncated",
    formatConversion()
  ],
  [
    '100090 (42P18): Duplicate row detected during DML action\nRow Values: ["table LEAK does not exist", NULL, 1]',
    OTHER
  ],
  ['390100 (28000): Incorrect username or password was specified.', CONNECTION],
  ['400 Unrecognized name: email at [2:61]', 'Column email does not exist'],
  ['Name email not found inside t at [8:5]', 'Column email does not exist'],
  [
    '404 Not found: Table my-project:raw.orders was not found in location US; reason: notFound',
    'Table my-project:raw.orders does not exist'
  ],
  [
    '403 Access Denied: Table my-project:raw.orders: User does not have permission to query table',
    PERMISSION
  ],
  ['Bad int64 value: table LEAK was not found', formatConversion()],
  ["Invalid date: 'LEAK-1'", formatConversion()],
  [
    '[CAST_INVALID_INPUT] The value \'LEAK-1\' of the type "STRING" cannot be cast to "BIGINT" because it is malformed. SQLSTATE: 22018',
    formatConversion()
  ],
  ["(1054, \"Unknown column 'email' in 'field list'\")", 'A column does not exist']
]

/** Each engine's formatter, with the text that it puts around an error. The names in it match other error classes. */
const ENGINE_FORMATS = [
  ['the log', (error) => formatEngineError(error, 'the log', false)],
  ...[
    (error) =>
      `Database Error in test malformed_timeout (models/schema.yaml)\n  ${error}\n  compiled code at a.sql`,
    (error) => `Error materializing test test.shop.malformed (target/run/shop/tests/timeout.sql)\n  ${error}`
  ].map((wrapError) => ["dbt's log", (error) => formatDbtError(wrapError(error), false)]),
  ...[
    (error) => `Query execution error in 1.wh.timeout.aggregation[0]: ${error}`,
    (error) =>
      `Query execution failed, continuing with remaining checks: Could not execute aggregation query: ${error}`,
    (error) =>
      `Could not execute failed rows count query: \nselect id from calls where timeout > 5:\n${error}`
  ].map((wrapError) => ["Soda's log", (error) => formatSodaError(wrapError(error), false)])
]

describe.each(Object.entries({ ...CAPTURED, 'other warehouses': QUOTED }))('%s', (_, errors) => {
  test.each(errors)('%j', (error, cause) => {
    for (const [logName, formatError] of ENGINE_FORMATS)
      expect(formatError(error)).toBe(`${cause}. See ${logName} for the full error.`)
  })
})

test.each([
  [
    'Constraint Error: Duplicate key "code: Error: column LEAK not found" violates unique constraint.',
    'A column does not exist'
  ],
  [
    'Constraint Error: Duplicate key "code: object LEAK was not found" violates unique constraint.',
    'A table does not exist'
  ]
])('a name is not extracted from a value quoted in another error: %j', (error, cause) => {
  expect(formatEngineError(error, 'the log', false)).toBe(`${cause}. See the log for the full error.`)
})

test('a violated dbt contract lists the mismatched columns', () => {
  const error = `This model has an enforced contract that failed.
  | column_name | definition_type | contract_type | mismatch_reason       |
  | amount      | VARCHAR         | DECIMAL(10,2) | data type mismatch    |
  | channel     | VARCHAR         |               | missing in contract   |`
  expect(formatDbtError(error, false)).toContain(
    'The model does not match its contract: amount is VARCHAR, not DECIMAL(10,2); channel is not in the contract'
  )
})

test('show-values appends the error text', () => {
  expect(formatEngineError('Bad int64 value: LEAK-1', 'the log', true)).toBe(
    `${formatConversion()}: Bad int64 value: LEAK-1`
  )
})

test.each([
  ['Compilation Error', OTHER],
  [
    "001003 (42000): SQL compilation error:\nsyntax error line 7 at position 2 unexpected 'LEAK'.",
    `${SYNTAX} at line 7 of the executed SQL`
  ],
  ['Syntax error: Unexpected string literal "LEAK" at [12:3]', `${SYNTAX} at line 12 of the executed SQL`],
  [
    "Compilation Error in model a (models/a.sql)\n  unexpected '}'\n    line 3\n      {{ x }",
    `${SYNTAX} at line 3`
  ],
  [
    "Compilation Error in model a (models/a.sql)\n  'to_euros' is undefined. This can happen",
    'The macro, package or variable to_euros is not defined'
  ],
  [
    'Failed to render SQL\nunknown function: Jinja macro or function `cents` is unknown',
    'The macro, package or variable cents is not defined'
  ],
  [
    'Failed to render SQL unknown function: Jinja macro or function `cents` is unknown',
    'The macro, package or variable cents is not defined'
  ],
  ['Rejected value "\'LEAK\' is undefined"', 'A macro is not defined'],
  ['Catalog Error: Scalar Function with name to_euros does not exist!', 'Function to_euros does not exist'],
  [
    '[UNRESOLVED_COLUMN.WITH_SUGGESTION] A column or function parameter with name `emial` cannot be resolved.',
    'Column emial does not exist'
  ],
  [
    '000606 (57P03): No active warehouse selected in the current session.',
    'The session has no active warehouse: none is set, or the role may not use it'
  ],
  [
    "090073 (22000): Warehouse 'CI' cannot be resumed because resource monitor 'M' has exceeded its quota.",
    'The warehouse is suspended by its resource monitor'
  ],
  [
    '090105 (22000): Cannot perform SELECT. This session does not have a current database.',
    'The session has no current database: none is set, or the role may not use it'
  ]
])('dbt error %j', (error, cause) =>
  expect(formatDbtError(error, false)).toBe(`${cause}. See dbt's log for the full error.`)
)
