import { type ErrorFormat, formatEngineError } from '../../util/engine-errors.ts'

export const DBT_LOG = "dbt's log"

const CONTRACT_ROW =
  /^ *\| ([\w$]+) +\|([\w(), ]*)\|([\w(), ]*)\| (data type mismatch|missing in contract|missing in definition) +\|/gm

/** Lists the columns and types in the table that dbt prints for a violated model contract. */
function formatContractMismatches(text: string): string | undefined {
  if (!text.includes('enforced contract')) return undefined
  const mismatches = [...text.matchAll(CONTRACT_ROW)].map(
    ([, column, actualType = '', declaredType = '', reason]) =>
      reason === 'data type mismatch'
        ? `${column} is ${actualType.trim()}, not ${declaredType.trim()}`
        : `${column} is not in the ${reason === 'missing in contract' ? 'contract' : 'model'}`
  )
  return mismatches.length > 0 ? mismatches.join('; ') : undefined
}

const ERROR_FORMAT: ErrorFormat = {
  headingPattern: /^(?:\w+ Error in|Error materializing) \w+ \S+ \(.*\)$/m,
  errorClasses: [
    {
      patterns: [/enforced contract that failed/iu],
      formatMessage: () => 'The model does not match its contract'
    }
  ],
  formatDetails: formatContractMismatches
}

export const formatDbtError = (errorText: string, showValues: boolean): string =>
  formatEngineError(errorText, DBT_LOG, showValues, ERROR_FORMAT)
