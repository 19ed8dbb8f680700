import type { ResultReader } from '../../model/reader.ts'
import { locateCheck } from './locate.ts'
import { detectFailureLimit } from './early-stop.ts'

/** One XML declaration, comment or document type declaration, which may be truncated. */
const PROLOG = /\s*(?:<\?[^>]*>?|<!--[^]*?(?:-->|$)|<![^>[]*(?:\[[^\]]*\]?)?\s*>?)?/y

/** The first 100 characters after the XML prolog. */
function getRootPrefix(text: string): string {
  let index = 0
  for (PROLOG.lastIndex = 0; PROLOG.test(text) && PROLOG.lastIndex > index;) index = PROLOG.lastIndex
  return text.slice(index, index + 100)
}

/** Also true for XML that is truncated before the end of its root tag, so that the parser reports it. */
function hasJunitRoot(text: string): boolean {
  if (!/^\s*</.test(text)) return false
  const rootPrefix = getRootPrefix(text)
  return /^<testsuites?[\s/>]/.test(rootPrefix) || '<testsuites'.startsWith(rootPrefix.trimEnd())
}

export const junitReader: ResultReader = {
  id: 'junit',
  displayName: 'JUnit XML',
  traits: {
    // pytest's codes apply unless the document shows another runner.
    exitCodes: {
      failure: [1],
      warning: [1],
      crashDescription: 'pytest was interrupted, had an internal error or collected no test'
    }
  },
  errorSignatures: [
    {
      pattern: /<testsuites?\b/,
      message:
        'The file contains JUnit XML among other text. Configure the test runner to write the XML to a separate file.'
    }
  ],
  locateCheck,
  detectEarlyStop: detectFailureLimit,
  detectFormat: (file) => file.format === 'text' && hasJunitRoot(file.text),
  async parseResults(file, context) {
    if (file.format !== 'text') return undefined
    if (getRootPrefix(file.text).startsWith('<testsuites name="dq-gate"'))
      return {
        is: 'other',
        description: "the gate's own JUnit output",
        fix: 'Specify the JSON report instead.'
      }
    return (await import('./document.ts')).parseJunitDocument(file.text, context)
  }
}
