import type { Check, Kind } from '../model/check.ts'
import type { Report, ReportCategory } from '../model/report.ts'
import { REPORT_VERSION } from '../model/stored-formats.ts'
import { DATA_FILE_ENGINE, type EvidenceErrorCode, GATE_ENGINE } from '../model/codes.ts'
import { type ConfigErrorDetail, formatConfigError } from '../model/settings.ts'
import { compareText, sortUnique } from '../util/format.ts'
import { createEvidenceBlocker } from './finding.ts'
import { createEvaluatedCheck, type EvaluatedCheck } from './evaluated-check.ts'
import { assignUniqueIds } from './check-ids.ts'

type ReportMetadata = Pick<
  Report,
  | 'datasets'
  | 'sources'
  | 'notes'
  | 'fixed'
  | 'override'
  | 'trends'
  | 'pull_request'
  | 'has_policy'
  | OptionalListKey
>

/** Lists that the report omits when they are empty. */
const OPTIONAL_LIST_KEYS = ['own_ratchets', 'evidence_notes', 'relaxation_notes', 'result_lines'] as const
type OptionalListKey = (typeof OPTIONAL_LIST_KEYS)[number]

/** Ids are unique, so this never has to return 0. */
const compareById = (a: Check, b: Check): number => (a.check_id < b.check_id ? -1 : 1)

const DATASET_KINDS = new Set<Kind>(['volume', 'freshness', 'schema', 'drift'])

/** Whether a failure affects the whole dataset regardless of its count, as a data file's structural error does. */
const isDatasetWide = ({ engine, kind, severity }: Check): boolean =>
  engine === GATE_ENGINE ||
  DATASET_KINDS.has(kind) ||
  (engine === DATA_FILE_ENGINE && kind === 'integrity' && severity === 'error')

/** In ascending order: evidence blockers, execution errors, dataset-level failures, row-level failures. */
function getPriority(check: Check): number {
  if (check.kind === 'evidence') return 0
  if (check.kind === 'execution') return 1
  return isDatasetWide(check) ? 2 : 3
}

const isUnchangedFailure = ({ history }: Check): boolean => history?.trend === 'same'
const compareByPriority = (a: Check, b: Check): number =>
  getPriority(a) - getPriority(b) ||
  (b.impact?.exposure_count ?? 0) - (a.impact?.exposure_count ?? 0) ||
  (b.impact?.models ?? 0) - (a.impact?.models ?? 0) ||
  Number(isUnchangedFailure(a)) - Number(isUnchangedFailure(b)) ||
  Number(b.kind === 'uniqueness') - Number(a.kind === 'uniqueness') ||
  (b.failures ?? 0) - (a.failures ?? 0) ||
  compareText(a.subject, b.subject) ||
  compareById(a, b)

export function buildReport(evaluatedChecks: EvaluatedCheck[], metadata: ReportMetadata): Report {
  const { datasets, sources, notes, fixed, override, trends } = metadata
  const checksByCategory: Partial<Record<ReportCategory, Check[]>> = {}
  for (const { category, check } of evaluatedChecks) (checksByCategory[category] ??= []).push(check)
  const getSortedChecks = (category: ReportCategory, compare: typeof compareById): Check[] =>
    checksByCategory[category]?.sort(compare) ?? []
  const blockers = getSortedChecks('blockers', compareByPriority)
  const warnings = getSortedChecks('warnings', compareByPriority)
  const report: Report = {
    schema_version: REPORT_VERSION,
    verdict: blockers.length > 0 ? 'no-go' : 'go',
    blocker_count: blockers.length,
    warning_count: warnings.length,
    blockers,
    warnings,
    ratcheted: getSortedChecks('ratcheted', compareByPriority),
    overridden: getSortedChecks('overridden', compareByPriority),
    passed: getSortedChecks('passed', compareById),
    skipped: getSortedChecks('skipped', compareById),
    datasets: datasets.toSorted((a, b) => compareText(a.name, b.name) || compareText(a.source, b.source)),
    sources: sources.toSorted((a, b) => compareText(a.file, b.file)),
    notes: sortUnique(notes),
    fixed: fixed?.toSorted((a, b) => compareText(a.check_id, b.check_id)),
    override,
    pull_request: metadata.pull_request,
    trends,
    has_policy: metadata.has_policy
  }
  for (const key of OPTIONAL_LIST_KEYS) if (metadata[key]?.length) report[key] = sortUnique(metadata[key])
  return report
}

/** Builds the no-go report of a run that ended before evaluation. The blockers keep the order of `errors`. */
export function buildErrorReport(code: EvidenceErrorCode, errors: ConfigErrorDetail[]): Report {
  const blockers = assignUniqueIds(
    errors.map((error) => ({
      ...createEvidenceBlocker(undefined, { code, message: formatConfigError(error) }),
      location: error.location
    }))
  )
  return {
    ...buildReport(blockers.map(createEvaluatedCheck), { datasets: [], sources: [], notes: [] }),
    blockers
  }
}

/** Adds evidence blockers to a report whose history update and notifications are already complete. */
export const prependBlockers = (report: Report, blockers: Check[]): Report =>
  blockers.length === 0
    ? report
    : {
        ...report,
        verdict: 'no-go',
        blocker_count: report.blocker_count + blockers.length,
        blockers: blockers.concat(report.blockers)
      }
