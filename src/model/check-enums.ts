export const STATUSES = ['pass', 'fail', 'warn', 'error', 'skipped'] as const
export const SEVERITIES = ['error', 'warn'] as const
/** The values of `on_fail` on a data file's test. */
export const TEST_ACTIONS = ['quarantine', 'fail'] as const
export const KINDS = [
  'freshness',
  'volume',
  'schema',
  'uniqueness',
  'completeness',
  'validity',
  'integrity',
  'logic',
  'execution',
  'evidence',
  'drift',
  'other'
] as const

/** The kinds that a policy may name. No setting applies to an evidence blocker. */
export const CHECK_KINDS = KINDS.filter((kind) => kind !== 'evidence')
