import { appendFileSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { MAX_FILE_BYTES } from '../../src/model/limits.ts'
import { createActionCommand, createTempDirectory, ROOT, sampleCommand } from './measure.ts'
import { createMemoryGoal, printRow } from './report.ts'

interface FileShape {
  file: string
  prefix: string
  separator: string
  suffix: string
  formatRecord: (index: number, isFailing: boolean) => string
}

const MAX_MEMORY_MIB = 1200
const RECORDS_PER_WRITE = 100
const FAIL_EVERY = 50
const SQL = 'select "id" as id, coalesce(amount, 0) as amount from orders\n'.repeat(30)

function listShapes(): Record<string, FileShape> {
  const { results, ...run } = JSON.parse(
    readFileSync(join(ROOT, 'examples/shop/results/dbt/run_results.json'), 'utf8')
  ) as { results: { status: string }[] }
  const passedRow = results.find(({ status }) => status === 'pass')
  const formatCustomRecord: FileShape['formatRecord'] = (index, isFailing) =>
    JSON.stringify({
      check_id: `orders_${index}.id.not_null`,
      status: isFailing ? 'fail' : 'pass',
      message: `${index} ${SQL}`
    })
  return {
    'dbt results': {
      file: 'run_results.json',
      prefix: `${JSON.stringify(run).slice(0, -1)},"results":[`,
      separator: ',',
      suffix: ']}',
      formatRecord: (index, isFailing) =>
        JSON.stringify({
          ...passedRow,
          ...(isFailing && { status: 'fail', failures: 3 }),
          unique_id: `test.shop.not_null_orders_${index}_id.cf6c17daed`,
          compiled_code: SQL
        })
    },
    'custom JSON': {
      file: 'checks.json',
      prefix: '[',
      separator: ',',
      suffix: ']',
      formatRecord: formatCustomRecord
    },
    'custom JSON Lines': {
      file: 'checks.jsonl',
      prefix: '',
      separator: '\n',
      suffix: '\n',
      formatRecord: formatCustomRecord
    },
    'JUnit XML': {
      file: 'junit.xml',
      prefix: '<testsuites><testsuite name="pytest">',
      separator: '\n',
      suffix: '</testsuite></testsuites>',
      formatRecord: (index, isFailing) =>
        `<testcase classname="tests.test_orders" name="test_${index}">${isFailing ? '<failure message="assert 3 == 0"/>' : ''}<system-out>${SQL}</system-out></testcase>`
    }
  }
}

/** Writes as many records as fit in the size limit of a result file. */
function writeLargestFile(path: string, { prefix, separator, suffix, formatRecord }: FileShape): void {
  let remainingBytes = MAX_FILE_BYTES - Buffer.byteLength(suffix)
  for (let start = 0; ; start += RECORDS_PER_WRITE) {
    const records = Array.from({ length: RECORDS_PER_WRITE }, (_, offset) =>
      formatRecord(start + offset, offset % FAIL_EVERY === 0)
    )
    const bytes = Buffer.from((start === 0 ? prefix : separator) + records.join(separator))
    remainingBytes -= bytes.length
    if (remainingBytes < 0) return appendFileSync(path, suffix)
    appendFileSync(path, bytes)
  }
}

export async function measurePeakMemory(): Promise<void> {
  for (const [title, shape] of Object.entries(listShapes())) {
    const directory = createTempDirectory()
    writeLargestFile(join(directory, shape.file), shape)
    const sample = await sampleCommand(
      createActionCommand('action', directory, { results: shape.file, 'max-age': 'off' })
    )
    printRow(`500 MiB of ${title}: action`, sample, [createMemoryGoal(sample, MAX_MEMORY_MIB)])
    rmSync(directory, { recursive: true })
  }
}
