import type { EvaluationInput } from '../evaluation/context.ts'
import type { HistoryUpdate } from '../evaluation/history-update.ts'
import { type CheckAggregate, selectFailureCount } from '../evaluation/aggregate.ts'
import { applyRenames } from '../evaluation/renames.ts'
import { isNewMeasurement } from '../evaluation/timestamps.ts'
import { appendOutcome } from '../evaluation/check-trend.ts'
import { GATE_ENGINE } from '../model/codes.ts'
import { getDatasetKey } from '../model/dataset.ts'
import { type History, isOlderRun, type CheckHistory, REMOVED_MARKER } from '../model/history.ts'
import type { Policy } from '../model/policy.ts'
import { DAY, parseDuration } from '../util/time.ts'
import { truncateText } from '../util/format.ts'
import { updateDatasetHistory } from './update-dataset.ts'
import { resolveHistoryAliases } from '../evaluation/datasets/aliases.ts'
import { isSampleOfStoredFailure } from '../evaluation/sampling.ts'
import { updateCheckSets } from './check-sets.ts'

/** These bound the size of the history. */
const MAX_OUTCOME_COUNT = 10
const MIN_RETENTION = 90 * DAY
const MAX_OVERRIDE_COUNT = 50
const MAX_OVERRIDDEN_ID_COUNT = 20
const MAX_REASON_LENGTH = 1000

function updateCheckHistory(
  stored: CheckHistory | undefined,
  checkId: string,
  aggregate: CheckAggregate,
  measuredAt: number | undefined,
  now: number,
  runId?: number
): CheckHistory | undefined {
  const { status, engine, name, kind, severity, dataset, column, owner, tags } = aggregate.check
  const isPass = status === 'pass'
  // A finding is stored only after its first failure.
  if (status === 'skipped' || (engine === GATE_ENGINE && isPass && !stored)) return stored
  if (isSampleOfStoredFailure(aggregate.check, stored)) return stored
  const seenAt = measuredAt ?? now
  if (stored && !isNewMeasurement(seenAt, false, stored.seenAt, now)) return stored
  // A future engine timestamp must not delay `max_red_days` or extend a `required` duration.
  const time = Math.min(seenAt, now)
  const updated: CheckHistory = {
    check_id: checkId,
    recentOutcomes: appendOutcome(stored, aggregate, measuredAt, now).slice(-MAX_OUTCOME_COUNT),
    definition: aggregate.check.definition,
    seenAt,
    // Only an engine's check satisfies `required`, so a finding does not set `passedAt`.
    passedAt: isPass && engine !== GATE_ENGINE ? time : stored?.passedAt,
    failingSince: isPass ? undefined : (stored?.failingSince ?? time),
    runId,
    engine,
    name,
    kind,
    severity,
    dataset,
    column,
    owner,
    tags
  }
  // V8 defines each property after a spread through a slow path.
  return isPass ? updated : Object.assign(updated, selectFailureCount(aggregate))
}

function pruneHistory(
  { checks, checkSets = [], datasets, time }: History,
  { aggregates, acceptedCheckSet }: HistoryUpdate,
  policy: Policy,
  now: number
): void {
  const requiredDurations = policy.rules.map(({ required }) => parseDuration(String(required)) ?? 0)
  const cutoffTime = Math.min(time, now) - requiredDurations.reduce((a, b) => Math.max(a, b), MIN_RETENTION)
  // While the check count is not accepted, pruning the absent checks would remove the blocker.
  const retainedIds = new Set(acceptedCheckSet ? [] : checkSets.flatMap(({ checkIds }) => checkIds))
  checks.forEach(
    ({ seenAt }, checkId) =>
      seenAt < cutoffTime && !aggregates.has(checkId) && !retainedIds.has(checkId) && checks.delete(checkId)
  )
  const expiredDatasets = [...datasets].filter(([, { seenAt }]) => seenAt < cutoffTime)
  if (expiredDatasets.length === 0) return
  // A blocked dataset gets no new measurements, and pruning its baseline would remove the blocker.
  const referencedKeys = new Set(Array.from(checks.values(), ({ dataset }) => getDatasetKey(dataset ?? '')))
  for (const [key] of expiredDatasets) if (!referencedKeys.has(key)) datasets.delete(key)
}

/**
 * Returns `history` updated with a run on the base branch. If `runId` is older than a stored run, only the checks and
 * datasets that no newer run reported are updated.
 */
export function updateHistory(
  history: History | undefined,
  historyUpdate: HistoryUpdate,
  { policy, settings, now }: EvaluationInput,
  runId?: number
): History {
  const { aggregates, acceptedDatasets, removedChecks, overriddenCheckIds, fileTimestamps, runTime } =
    historyUpdate
  const isLatest =
    !history || (!isOlderRun(runId, history) && isNewMeasurement(runTime, false, history.time, now))

  const renamedHistory = isLatest ? applyRenames(history, historyUpdate.renames) : history
  const checks = new Map(renamedHistory?.checks)
  aggregates.forEach((aggregate, checkId) => {
    const stored = checks.get(checkId)
    if (isOlderRun(runId, stored)) return
    const { source } = aggregate.check
    // A finding has no source file, so it uses the time of the run.
    const updated = updateCheckHistory(
      stored,
      checkId,
      aggregate,
      source === undefined ? runTime : fileTimestamps.get(source),
      now,
      runId
    )
    if (updated) checks.set(checkId, updated)
  })
  for (const { check_id } of isLatest ? removedChecks : []) {
    const stored = checks.get(check_id)
    if (stored && !stored.recentOutcomes.endsWith(REMOVED_MARKER))
      checks.set(check_id, {
        ...stored,
        recentOutcomes: (stored.recentOutcomes + REMOVED_MARKER).slice(-MAX_OUTCOME_COUNT),
        runId
      })
  }
  const datasets = new Map(history && resolveHistoryAliases(history.datasets, policy))
  for (const [key, accepted] of acceptedDatasets) {
    const stored = datasets.get(key)
    const updated = isOlderRun(runId, stored)
      ? stored
      : updateDatasetHistory(stored, accepted, fileTimestamps, now, runId)
    if (updated) datasets.set(key, updated)
  }
  const overrides = [...(history?.overrides ?? [])]
  if (settings.override && overriddenCheckIds.length > 0) {
    overrides.push({
      reason: truncateText(settings.override.reason, MAX_REASON_LENGTH),
      by: settings.override.by,
      time: new Date(now).toISOString(),
      lifted: overriddenCheckIds.slice(0, MAX_OVERRIDDEN_ID_COUNT)
    })
  }
  const updatedHistory: History = {
    ...renamedHistory,
    checks,
    checkSets: updateCheckSets(history?.checkSets, historyUpdate.acceptedCheckSet, {
      runTime,
      now,
      runId
    }),
    datasets,
    overrides: overrides.slice(-MAX_OVERRIDE_COUNT),
    digests: isLatest ? policy.getDigests() : history.digests,
    time: isLatest ? (runTime ?? now) : history.time,
    runId: isOlderRun(runId, history) ? history?.runId : (runId ?? history?.runId)
  }
  pruneHistory(updatedHistory, historyUpdate, policy, now)
  return updatedHistory
}
