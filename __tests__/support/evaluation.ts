// Builds the inputs of src/evaluation in memory, for tests that need no reader.
import { resolveDatasetPolicies } from '../../src/evaluation/datasets/resolve-policies.ts'
import { evaluatePolicy } from '../../src/evaluation/evaluate.ts'
import { createEvaluatedCheck } from '../../src/evaluation/evaluated-check.ts'
import { EMPTY_HISTORY } from '../../src/model/history.ts'
import { EMPTY_POLICY } from '../../src/model/policy.ts'
import { DAY } from '../../src/util/time.ts'

/** A Wednesday. */
export const NOW = Date.parse('2027-01-06T12:00:00Z')
export const LOCATION = { file: 'policy', line: 1 }
export const getCurrentTime = () => NOW

/** A failing check, unless `fields` has another status. */
export const createCheck = (check_id, fields) => ({
  check_id,
  engine: 'dbt',
  status: 'fail',
  severity: 'error',
  name: check_id,
  kind: 'other',
  ...fields
})

export const createPass = (checkId, fields) => createCheck(checkId, { status: 'pass', ...fields })
export const createSkip = (checkId, fields) => createCheck(checkId, { status: 'skipped', ...fields })

/** A check in `category`, or in its initial category if that is undefined. */
export function createEvaluated(fields, category, evaluatedFields) {
  const evaluatedCheck = createEvaluatedCheck(createCheck(fields?.check_id ?? 'a', fields))
  return { ...evaluatedCheck, category: category ?? evaluatedCheck.category, ...evaluatedFields }
}

/** Returns the category, followed by `stage: reason` for each change. */
export const describeOutcome = ({ category, check }) => [
  category,
  ...(check.changes ?? []).map(({ stage, why }) => `${stage}: ${why}`)
]

/** The history of a check that has been failing since the previous day. */
export const createStoredFailure = (checkId, fields) => ({
  ...createCheck(checkId),
  recentOutcomes: 'f',
  seenAt: NOW - DAY,
  failingSince: NOW - DAY,
  ...fields
})

export const createStoredPass = (checkId, fields) =>
  createStoredFailure(checkId, {
    recentOutcomes: 'p',
    failingSince: undefined,
    passedAt: NOW - DAY,
    ...fields
  })

export const createHistory = (storedChecks = [], datasets = {}, fields = {}) => ({
  ...EMPTY_HISTORY,
  checks: new Map(storedChecks.map((stored) => [stored.check_id, stored])),
  datasets: new Map(
    Object.entries(datasets).map(([key, dataset]) => [key, { rows: [], columns: {}, ...dataset }])
  ),
  ...fields
})

/** Returns one row count per day, the last one on the day before `NOW`. */
export const createSeries = (...rowCounts) =>
  rowCounts.map((rows, index) => ({ time: NOW - (rowCounts.length - index) * DAY, rows }))

const addLocations = (entries = []) => entries.map((entry) => ({ location: LOCATION, ...entry }))

/** `document` is as in the policy file, plus `ratchet`. The location of a key is its path, such as `datasets/orders`. */
export const createPolicy = (document = {}) => ({
  ...EMPTY_POLICY,
  getLocation: (...path) => ({ file: path.join('/') }),
  ...document,
  rules: addLocations(document.rules),
  ratchet: addLocations(document.ratchet),
  expected_changes: addLocations(document.expected_changes),
  datasets: Object.entries(document.datasets ?? {}).map(([pattern, policy]) => ({ pattern, policy }))
})

export const createContext = ({ policy, settings, engineTraits = {}, ...fields } = {}) => ({
  now: NOW,
  isPullRequest: false,
  isPartialRun: false,
  renames: new Map(),
  ...fields,
  engineTraits: new Map(Object.entries(engineTraits)),
  policy: createPolicy(policy),
  settings: { failOn: 'error', maxAge: DAY, allowEmpty: false, ...settings }
})

export const createRun = (fields) => ({ engine: 'dbt', checks: [], datasets: [], errors: [], ...fields })

export const createSourcedRun = (runFields, fields) => ({
  file: 'a.json',
  run: createRun(runFields),
  ...fields
})

export const createResult = (...runs) => ({ is: 'result', runs: runs.map(createRun) })

export const createReport = (fields) => ({
  is: 'report',
  report: { wasNoGo: false, runs: [], blockers: [], sources: [], notes: [], ...fields }
})

export const createMatch = (path, entryFields, fields) => ({
  entry: { path, optional: false, allowEmpty: false, ...entryFields },
  isSingleFile: true,
  files: [path],
  ...fields
})

/** `parseResults` is by path. Each path is one `results` line, unless `fields` has `matches`. */
export const createEvidence = (parseResults = {}, { engineTraits = {}, ...fields } = {}) => ({
  matches: Object.keys(parseResults).map((path) => createMatch(path)),
  parsedFiles: new Map(Object.entries(parseResults)),
  engineTraits: new Map(Object.entries(engineTraits)),
  ...fields
})

export const createDataFile = (path, policy, fields) => ({
  path,
  policy: { path, ...policy },
  location: { file: 'files' },
  format: 'csv',
  isStructureValid: true,
  ...fields
})

export const createMeasurement = (fields) => ({ name: 'orders', sourceKey: 'dbt:a', ...fields })

export const resolveOrders = (datasetPolicy, measurements = [], checks = []) =>
  resolveDatasetPolicies(
    createPolicy({ datasets: { orders: datasetPolicy } }),
    checks.map((fields) => createCheck('a', { dataset: 'orders', ...fields })),
    measurements.map(createMeasurement)
  ).get('orders')

/** Evaluates one run, as the file a.json. */
export function evaluateRun({ checks = [], datasets = [], ...fields }, contextFields, evidenceFields) {
  const addSource = (item) => ({ source: 'a.json', engine: 'dbt', ...item })
  const result = createResult({ ...fields, checks: checks.map(addSource), datasets: datasets.map(addSource) })
  return evaluatePolicy(createEvidence({ 'a.json': result }, evidenceFields), createContext(contextFields))
}

export const getIds = (checks) => checks.map(({ check_id }) => check_id)

/** Returns `check_id: message` for each check. */
export const describeChecks = (checks) => checks.map(({ check_id, message }) => `${check_id}: ${message}`)
