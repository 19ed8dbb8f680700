import type { FromSchema } from 'json-schema-to-ts'

export const csvOptionsSchema = {
  type: 'object',
  additionalProperties: false,
  description: 'How to read a CSV file. A key is needed only where the file is ambiguous.',
  properties: {
    delimiter: {
      type: 'string',
      examples: [';', '\t'],
      description: 'The character between cells.'
    },
    encoding: {
      type: 'string',
      examples: ['windows-1252'],
      description:
        'A label of the WHATWG Encoding Standard. Defaults to UTF-8. A byte order mark overrides it.'
    },
    decimal: { enum: ['.', ','], description: 'The decimal mark. The other one may separate thousands.' },
    date_format: {
      type: 'string',
      examples: ['DD/MM/YYYY', 'MM/DD/YY', 'DD-MMM-YYYY'],
      description: 'The format of dates that are not YYYY-MM-DD. A time of day may follow in the cell.'
    },
    null_values: {
      type: 'array',
      items: { type: ['string', 'number', 'null'] },
      examples: [['NULL', 'NA']],
      description: 'The cells that are null, besides an empty one. Defaults to NULL and \\N.'
    },
    header: {
      type: ['integer', 'boolean', 'array'],
      minimum: 1,
      minItems: 1,
      items: { type: 'string', minLength: 1 },
      examples: [3, false, ['id', 'amount']],
      description:
        'The line number of the header, or true for the first row. For a file with no header, the column names, or false.'
    }
  }
} as const

export type CsvOptions = FromSchema<typeof csvOptionsSchema>
