import { runGateOnFiles } from './fixtures.ts'

/** A custom record. The id is also its subject, so `orders.email` is about that dataset and column. */
export const createRecord = (id, status, fields) => ({ check_id: id, subject: id, status, ...fields })

/** Runs the gate on custom results. The policy and the ratchet file are text, or values to write as JSON. */
export const evaluateChecks = (results, policy = '', { ratchet = '', ...options } = {}) =>
  runGateOnFiles(
    { 'out.json': results, 'dq-gate.yml': policy, 'dq-gate.ratchet.yml': ratchet },
    'out.json',
    options
  )

export const getCheckIds = (records) => records.map(({ check_id }) => check_id).sort()

export const getMessages = (records) => records.map(({ message }) => message)

/** Returns the reason of each change that an evaluation stage made to a record. */
export const getChangeReasons = ({ changes = [] }) => changes.map(({ why }) => why)
