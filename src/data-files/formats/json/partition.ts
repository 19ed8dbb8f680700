import type { PartitionPaths, RejectedRows, Snapshot } from '../../../model/data-format.ts'
import { createByteWriter, hasGzipSignature } from '../byte-stream.ts'
import { createTextEncoder } from '../csv/encoder.ts'
import { resolveEncoding, type TextEncoding } from '../text-stream.ts'
import { detectLayout, type JsonLayout, readRecordChunks } from './records.ts'
import { parseRow } from './rows.ts'

const MALFORMED_ROW_KEY = 'dq_malformed_row'

interface RecordWriter extends Disposable {
  writeRecords(records: string[]): Promise<void>
  end(): Promise<void>
}

function createRecordWriter(
  path: string,
  isGzip: boolean,
  encoding: TextEncoding,
  layout: JsonLayout
): RecordWriter {
  const writer = createByteWriter(path, isGzip)
  const encodeText = createTextEncoder(encoding.name)
  const [opening, separator, closing] = layout === 'array' ? ['[', ',', ']\n'] : ['', '', '']
  const header = (encoding.hasBom ? '\ufeff' : '') + opening
  let isEmpty = true
  return {
    async writeRecords(records) {
      if (records.length === 0) return
      await writer.write(encodeText((isEmpty ? header : separator) + records.join(separator)))
      isEmpty = false
    },
    async end() {
      await writer.write(encodeText((isEmpty ? header : '') + closing))
      await writer.end()
    },
    [Symbol.dispose]: () => writer[Symbol.dispose]()
  }
}

/** Adds a last member to the text of `record`. A malformed record becomes a string, so that the quarantine is valid. */
function formatRejectedRecord(record: string, key: string, value: string): string {
  const member = `${JSON.stringify(key)}:${JSON.stringify(value)}`
  const row = parseRow(record)
  if (!row) {
    const trailingSpace = record.slice(record.trimEnd().length)
    return `{"${MALFORMED_ROW_KEY}":${JSON.stringify(record.trim())},${member}}${trailingSpace}`
  }
  const members = record.slice(0, record.lastIndexOf('}')).trimEnd()
  return `${members}${Object.keys(row).length > 0 ? ',' : ''}${member}${record.slice(members.length)}`
}

/** Copies the text of each record, so that its numbers, key order and escapes stay as written. */
export async function partitionJson(
  { path, header }: Snapshot,
  { failedTests, failedTestsColumn }: RejectedRows,
  { keptPath, rejectedPath }: PartitionPaths
): Promise<void> {
  const [layout, encoding] = [await detectLayout(path), await resolveEncoding(path)]
  const createWriter = (outputPath: string): RecordWriter =>
    createRecordWriter(outputPath, hasGzipSignature(header), encoding, layout)
  using keptWriter = createWriter(keptPath)
  using rejectedWriter = rejectedPath ? createWriter(rejectedPath) : undefined
  for await (const { records, firstRowId } of readRecordChunks(path, layout)) {
    await keptWriter.writeRecords(records.filter((_, index) => !failedTests.has(firstRowId + index)))
    await rejectedWriter?.writeRecords(
      records.flatMap((record, index) => {
        const testLabels = failedTests.get(firstRowId + index)
        return testLabels === undefined ? [] : formatRejectedRecord(record, failedTestsColumn, testLabels)
      })
    )
  }
  await keptWriter.end()
  await rejectedWriter?.end()
}
