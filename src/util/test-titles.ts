/**
 * Matches the start of a test's parameters: `test[x]` (pytest, JUnit 4, TestNG), `[1] x` (JUnit 5 under
 * Gradle) and `test (a=x)` (Python's subtests). Surefire's `test(String)[1]` has only an index.
 */
const PARAMETERS_START = /(?<=[^\s)])\[|(?<=\))\[(?!\d+\]$)|(?<=^\[\d+\]) |(?: \[[^\]]{0,200}\])? \(\w+=/

/** Single letters and punctuation are not treated as data values. */
const DATA_VALUE = /[A-Za-z]{2}|\d|[^ -~]/

export interface TestTitle {
  /** The test name without its parameters. */
  testName: string
  hasParameters: boolean
  mayContainData: boolean
}

/** Matches the name of a Go test, or of a testify suite's method, that a subtest name follows. */
const matchSubtestParent = (title: string): string | undefined =>
  /^(?:Test|Fuzz|Benchmark)(?!\p{Ll})[\p{L}\p{N}_]*(?:\/Test(?!\p{Ll})[\p{L}\p{N}_]*(?=\/|$))*/u.exec(
    title
  )?.[0]

function createTitle(title: string, parametersIndex: number): TestTitle {
  if (parametersIndex === -1) return { testName: title, hasParameters: false, mayContainData: false }
  return {
    testName: title.slice(0, parametersIndex),
    hasParameters: true,
    mayContainData: DATA_VALUE.test(title.slice(parametersIndex))
  }
}

/** Separates the parameters from `title`, because they often contain cell values. */
export const splitTitle = (title: string): TestTitle =>
  createTitle(title, /[[=]/.test(title) ? title.search(PARAMETERS_START) : -1)

/** Like `splitTitle`, but the name of a subtest, as in `TestEmail/x`, also counts as parameters. */
export function splitCaseTitle(title: string): TestTitle {
  if (!/[[=/]/.test(title)) return createTitle(title, -1)
  const parentLength = title.includes('/') ? matchSubtestParent(title)?.length : undefined
  return parentLength !== undefined && title[parentLength] === '/'
    ? createTitle(title, parentLength)
    : splitTitle(title)
}
