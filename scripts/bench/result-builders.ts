import { type CheckSpec, groupByDataset } from './check-specs.ts'

const RUN_TIME = '2027-01-05T03:00:00Z'

const buildContractResult = (specs: CheckSpec[]): unknown => ({
  runId: 'run',
  dataContractId: 'shop',
  timestampStart: RUN_TIME,
  result: 'failed',
  checks: specs.map(({ dataset, column, isFailing, message }) => ({
    key: `${dataset}__${column}__field_required`,
    type: 'field_required',
    model: dataset,
    field: column,
    engine: 'datacontract-cli',
    implementation: `SELECT SUM(CASE WHEN "${column}" IS NULL THEN 1 ELSE 0 END) FROM "${dataset}"`,
    result: isFailing ? 'failed' : 'passed',
    reason: isFailing ? message : null,
    diagnostics: { metric: 'missing_count', value: isFailing ? 3 : 0, row_count: 1000 }
  }))
})

const buildDeequResults = (specs: CheckSpec[]): unknown =>
  groupByDataset(specs).flatMap(([dataset, checks]) =>
    checks.map(({ column, isFailing }) => ({
      check: dataset,
      check_level: 'Error',
      check_status: checks.some((check) => check.isFailing) ? 'Error' : 'Success',
      constraint: `CompletenessConstraint(Completeness(${column},None,None))`,
      constraint_status: isFailing ? 'Failure' : 'Success',
      constraint_message: isFailing ? 'Value: 0.997 does not meet the constraint requirement!' : ''
    }))
  )

/** pandera lists only failures, so every check fails. */
const buildPanderaMessage = (specs: CheckSpec[]): unknown => ({
  DATA: {
    DATAFRAME_CHECK: specs.map(({ dataset, column, message }) => ({
      schema: dataset,
      column,
      check: 'greater_than(0)',
      error: `Column '${column}' failed element-wise validator number 0: greater_than(0) failure cases: ${message}`
    }))
  }
})

/** A valid resource is one check, so each check is a resource. */
const buildFrictionlessReport = (specs: CheckSpec[]): unknown => ({
  valid: false,
  stats: { tasks: specs.length },
  tasks: specs.map(({ dataset, column, isFailing, message }) => ({
    name: `${dataset}_${column}`,
    type: 'table',
    valid: !isFailing,
    labels: [column],
    stats: { errors: Number(isFailing), rows: 1000 },
    errors: isFailing
      ? [{ type: 'type-error', tags: ['#cell'], fieldName: column, rowNumber: 2, message }]
      : []
  }))
})

function buildOpenLineageEvents(specs: CheckSpec[]): string {
  const parent = { run: { runId: 'root' }, job: { namespace: 'shop', name: 'nightly' } }
  const testRuns = groupByDataset(specs).map(([name, checks]) => {
    const assertions = checks.map(({ column, isFailing }) => ({
      assertion: 'not_null',
      column,
      success: !isFailing
    }))
    return {
      run: { runId: name, facets: { parent } },
      job: { namespace: 'shop', name },
      inputs: [{ namespace: 'shop', name, inputFacets: { dataQualityAssertions: { assertions } } }]
    }
  })
  return ['START', 'COMPLETE']
    .flatMap((eventType) =>
      [parent, ...testRuns].map((run) => `${JSON.stringify({ eventType, eventTime: RUN_TIME, ...run })}\n`)
    )
    .join('')
}

/** By title, the name of a result file and the function that builds its content. */
export const RESULT_BUILDERS: Record<string, [string, (specs: CheckSpec[]) => unknown]> = {
  'datacontract-cli': ['result.json', buildContractResult],
  Deequ: ['checks.json', buildDeequResults],
  'pandera, all failing': ['pandera.json', buildPanderaMessage],
  Frictionless: ['frictionless.json', buildFrictionlessReport],
  OpenLineage: ['events.jsonl', buildOpenLineageEvents]
}
