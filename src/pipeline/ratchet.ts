import { resolve } from 'node:path'
import { writeFileSync } from 'atomically'
import { formatRatchet } from '../config/format-ratchet.ts'
import type { Options } from '../config/options.ts'
import { parsePolicyFiles } from '../config/parse-files.ts'
import { evaluatePolicy } from '../evaluation/evaluate.ts'
import { createRatchetEntries, tightenRatchet, type UnboundedFailure } from '../evaluation/ratchet-update.ts'
import type { Check } from '../model/check.ts'
import { hasCode } from '../model/codes.ts'
import type { CiContext } from '../model/platform.ts'
import type { RatchetEntry } from '../model/ratchet.ts'
import { runCommandStep } from './command-step.ts'
import { loadInputs } from './load-inputs.ts'
import { loadRunConfig } from './run-config.ts'
import { READ_ONLY_PERMISSIONS } from './permissions.ts'

export type RatchetOperation = { type: 'tighten' } | { type: 'add'; until: string; reason: string }

export interface RatchetResult {
  fileName: string
  /** If false, the file is unchanged and `blockers` are the evidence blockers that prevented the update. */
  isEvidenceValid: boolean
  /** One line of text for each added, lowered or removed entry. */
  changes: string[]
  /** The failures that got no entry, because their counts are not comparable. */
  unboundedFailures: UnboundedFailure[]
  /** The blockers that remain after the update. */
  blockers: Check[]
}

/** With `fail-on: any` every ratcheted failure is a blocker, which would hide the ones that no entry covers. */
const OPTION_OVERRIDES: Options = { 'fail-on': 'error', 'show-values': 'false' }

/** `tests never ran` is a consequence of a ratchet entry, so it does not invalidate the results. */
const isInvalidEvidence = (check: Check): boolean =>
  check.kind === 'evidence' && !hasCode(check, 'tests never ran')

function describeChanges(previousEntries: RatchetEntry[], entries: RatchetEntry[]): string[] {
  const previousById = new Map(previousEntries.map((entry) => [entry.check_id, entry]))
  const retainedIds = new Set(entries.map(({ check_id }) => check_id))
  const updates = entries.flatMap(({ check_id, max_failures, until }) => {
    const previousEntry = previousById.get(check_id)
    if (!previousEntry) return `added ${check_id}, until ${until}`
    if (previousEntry.max_failures === max_failures) return []
    return `lowered ${check_id} from ${previousEntry.max_failures} to ${max_failures}`
  })
  const removals = previousEntries
    .filter(({ check_id }) => !retainedIds.has(check_id))
    .map(({ check_id }) => `removed ${check_id}, which passes`)
  return [...updates, ...removals]
}

/** Applies `operation` to the ratchet file. It writes no other file and sends no notification. */
export async function updateRatchetFile(
  options: Options,
  operation: RatchetOperation,
  context: CiContext
): Promise<RatchetResult> {
  // Not evaluated as a pull request, where `only_new` would tolerate failures that need an entry.
  const branchContext = { ...context, isPullRequest: false }
  const config = await loadRunConfig({ ...options, ...OPTION_OVERRIDES }, branchContext)
  const { policyFiles, evidence, evaluationInput, dataFiles } = await loadInputs(
    config,
    await runCommandStep(config, branchContext),
    branchContext,
    READ_ONLY_PERMISSIONS
  )
  dataFiles.close()
  const [policyFile, ratchetFile] = policyFiles
  const fileName = ratchetFile.name

  const { report, historyUpdate } = evaluatePolicy(evidence, evaluationInput)
  const evidenceBlockers = report.blockers.filter(isInvalidEvidence)
  if (evidenceBlockers.length > 0)
    return {
      fileName,
      isEvidenceValid: false,
      changes: [],
      unboundedFailures: [],
      blockers: evidenceBlockers
    }

  const { aggregates } = historyUpdate
  const previousEntries: RatchetEntry[] = evaluationInput.policy.ratchet
  const { newEntries, unboundedFailures } =
    operation.type === 'add'
      ? createRatchetEntries(previousEntries, aggregates, operation, evidence.engineTraits)
      : { newEntries: [], unboundedFailures: [] }
  const entries =
    operation.type === 'tighten'
      ? tightenRatchet(previousEntries, aggregates)
      : previousEntries.concat(newEntries)
  const changes = describeChanges(previousEntries, entries)
  if (changes.length === 0)
    return { fileName, isEvidenceValid: true, changes, unboundedFailures, blockers: report.blockers }

  // Parsed before it is written, so that an invalid file never replaces a valid one.
  const text = formatRatchet(entries, previousEntries, ratchetFile.text)
  const policy = parsePolicyFiles(policyFile, { ...ratchetFile, text })
  const { blockers } = evaluatePolicy(evidence, { ...evaluationInput, policy }).report
  writeFileSync(resolve(context.cwd, fileName), text)
  return { fileName, isEvidenceValid: true, changes, unboundedFailures, blockers }
}
