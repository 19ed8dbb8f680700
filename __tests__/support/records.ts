/** Custom results, for tests that do not depend on an engine. */
export const PASSING = { check_id: 'orders.id_unique', subject: 'orders.id', status: 'pass' }
export const FAILING = { check_id: 'orders.email_set', subject: 'orders.email', status: 'fail', failures: 12 }
export const WARNING = {
  check_id: 'orders.amount_low',
  subject: 'orders.amount',
  status: 'warn',
  failures: 3
}

export const PASSING_RESULTS = { 'checks.json': [PASSING] }
export const FAILING_RESULTS = { 'checks.json': [PASSING, FAILING, WARNING] }
