import { memoizeByKey } from '../../util/memoize.ts'

/** The attributes of `<testcase>` that are read. */
export type CaseAttributes = Partial<
  Record<'name' | 'classname' | 'file' | 'line' | 'status' | 'result', string>
>

/** Reads consecutive test cases from `offset`, and returns the offset after the last one. */
type CaseScanner = (xml: string, offset: number, onCase: (attributes: CaseAttributes) => void) => number

const USED_ATTRIBUTES = ['name', 'classname', 'file', 'line', 'status', 'result']
const SPACE = String.raw`[ \t\r\n]`
/** Excludes the characters that an XML parser expands, normalizes or rejects. */
const LITERAL_VALUE = String.raw`[^"<&\0-\x1f\x85\u2028]*`

function createScanner(names: string[]): CaseScanner {
  const usedNames = names.filter((name) => USED_ATTRIBUTES.includes(name))
  const attributes = names.map(
    (name) =>
      `${SPACE}+${RegExp.escape(name)}="${usedNames.includes(name) ? `(${LITERAL_VALUE})` : LITERAL_VALUE}"`
  )
  const pattern = new RegExp(
    `${SPACE}*<testcase${attributes.join('')}${SPACE}*(?:/>|>${SPACE}*</testcase>)()??`,
    'y'
  )
  // An absent attribute has the index of the last group, which never participates in a match.
  const [name = 0, classname = 0, file = 0, line = 0, status = 0, result = 0] = USED_ATTRIBUTES.map(
    (usedName) => usedNames.indexOf(usedName) + 1 || usedNames.length + 1
  )
  return (xml, offset, onCase) => {
    pattern.lastIndex = offset
    for (let match; (match = pattern.exec(xml)); offset = pattern.lastIndex)
      onCase({
        name: match[name],
        classname: match[classname],
        file: match[file],
        line: match[line],
        status: match[status],
        result: match[result]
      })
    return offset
  }
}

/** A runner writes a few attribute lists. The limit bounds the patterns that any other file compiles. */
const MAX_SCANNERS = 20
const MAX_ATTRIBUTES = 20

/**
 * Returns a lookup of the scanner for test cases that have no content and the attributes of `sibling`, in the same
 * order. These are most of a report, and a regular expression reads them several times faster than the XML parser.
 */
export function createScannerCache(): (sibling: CaseAttributes) => CaseScanner | undefined {
  let scannerCount = 0
  const getScanner = memoizeByKey((key) =>
    ++scannerCount > MAX_SCANNERS ? undefined : createScanner(key.split(' '))
  )
  return (sibling) => {
    const names = Object.keys(sibling)
    return names.length > 0 && names.length <= MAX_ATTRIBUTES ? getScanner(names.join(' ')) : undefined
  }
}
