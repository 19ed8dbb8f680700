import { annotateFailures } from '../../src/platforms/github/annotations.ts'

/** Returns the workflow commands that annotating `report` writes to stdout. */
export function captureAnnotationLog(report) {
  const { write } = process.stdout
  let log = ''
  process.stdout.write = (text) => Boolean((log += text))
  try {
    annotateFailures(report)
  } finally {
    process.stdout.write = write
  }
  return log
}
