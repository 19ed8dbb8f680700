import { type Check, formatSubject, type Kind } from '../model/check.ts'
import { type FindingCode, GATE_ENGINE } from '../model/codes.ts'
import { getDatasetKey } from '../model/dataset.ts'
import type { EvidenceError } from '../model/evidence.ts'
import { formatLocation, type SourceLocation } from '../model/location.ts'
import type { ObservedChange } from './drift/observed-change.ts'

const buildCheckId = (code: string, subject?: string): string =>
  [GATE_ENGINE, code.replaceAll(' ', '_'), subject].filter(Boolean).join('.')

/** Builds an evidence blocker from a stored `name`, which may be a code that this version does not define. */
export const restoreEvidenceBlocker = (
  subject: string | undefined,
  { name, message = '' }: Pick<Check, 'name' | 'message'>
): Check => ({
  check_id: buildCheckId(name, subject),
  engine: GATE_ENGINE,
  subject,
  status: 'error',
  severity: 'error',
  message,
  name,
  kind: 'evidence'
})

/** Creates a blocker that no rule, ratchet entry or override can reclassify. */
export const createEvidenceBlocker = (subject: string | undefined, { code, message }: EvidenceError): Check =>
  restoreEvidenceBlocker(subject, { name: code, message })

/** The result of evaluating one requirement of the policy. */
export interface Finding {
  code: FindingCode
  kind: Kind
  /** `missing-data`: the results lack the check or measurement that the requirement needs. */
  outcome: 'passed' | 'failed' | 'missing-data'
  /** States the actual value and the required value. */
  message: string
  /** Where the policy defines the requirement. */
  location: SourceLocation
  dataset?: string
  column?: string
  /** Replaces the subject in the check id. */
  key?: string
  severity?: Check['severity']
  owner?: string
  /** On a failed drift finding: what `expected_changes` must cover for it to pass. */
  observedChanges?: ObservedChange[]
  /** How far a failed limit is missed. */
  miss?: Pick<Check, 'missed_by' | 'unit'>
}

/** Passed findings become checks too: only a recorded pass clears a failure in the history or the ratchet file. */
export function convertFindingToCheck(finding: Finding): Check {
  const { code, kind, message, location, dataset, column, key, severity = 'error', owner } = finding
  const subject = formatSubject(dataset, column)
  const isPassed = finding.outcome === 'passed'
  return {
    check_id: buildCheckId(code, key ?? (subject && getDatasetKey(subject))),
    engine: GATE_ENGINE,
    subject,
    status: isPassed ? 'pass' : 'fail',
    severity,
    ...(isPassed ? undefined : finding.miss),
    message: appendLocation(message, location),
    owner,
    name: code,
    kind,
    dataset,
    column,
    location: isPassed || location.line === undefined ? undefined : location
  }
}

/** Whether the check is a finding that compares a measurement with its baseline. */
export const isDriftFinding = ({ engine, kind }: Check): boolean => engine === GATE_ENGINE && kind === 'drift'

/** Returns `text (file:line)`. */
export const appendLocation = (text: string, location: SourceLocation): string =>
  `${text} (${formatLocation(location)})`

export const toFindingOutcome = (isPassed: boolean): Finding['outcome'] => (isPassed ? 'passed' : 'failed')

/** Returns `value >= limit`, with a tolerance for floating-point rounding. */
export const isAtLeast = (value: number, limit: number): boolean => value >= limit - 1e-12
