import { gunzipSync, gzipSync } from 'node:zlib'
import { parquetReadObjects } from 'hyparquet'
import { parquetWriteBuffer } from 'hyparquet-writer'

/** `columns` maps each name to its values, or to `{ data, type }`. */
export const buildParquet = (columns, options) =>
  Buffer.from(
    parquetWriteBuffer({
      columnData: Object.entries(columns).map(([name, data]) => ({
        name,
        ...(Array.isArray(data) ? { data } : data)
      })),
      ...options
    })
  )

export const readParquetRows = (bytes) => parquetReadObjects({ file: new Uint8Array(bytes).buffer })

export const formatJsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('')

const jsonLines = {
  serializeRows: formatJsonLines,
  parseRows: (bytes) =>
    String(bytes)
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
}
const jsonArray = {
  serializeRows: (rows) => JSON.stringify(rows, null, 2),
  parseRows: (bytes) => JSON.parse(String(bytes))
}

const addGzip = ({ serializeRows, parseRows }) => ({
  serializeRows: (rows) => gzipSync(serializeRows(rows)),
  parseRows: (bytes) => parseRows(gunzipSync(bytes))
})

/** By extension, conversions between a file and its rows, which are objects of integers, strings and nulls. */
export const OBJECT_FORMATS = {
  jsonl: jsonLines,
  json: jsonArray,
  'jsonl.gz': addGzip(jsonLines),
  'json.gz': addGzip(jsonArray),
  parquet: {
    serializeRows(rows) {
      const columns = Object.keys(rows[0]).map((name) => {
        const data = rows.map((row) => row[name])
        return [name, { data, type: data.some((cell) => typeof cell === 'number') ? 'INT32' : 'STRING' }]
      })
      return buildParquet(Object.fromEntries(columns), { rowGroupSize: 7 })
    },
    parseRows: readParquetRows
  }
}
