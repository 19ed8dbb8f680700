import type { DataFile } from '../../model/evidence.ts'
import type { Policy } from '../../model/policy.ts'
import { formatCount, formatNumber, formatPercent } from '../../util/format.ts'
import { type Finding, isAtLeast, toFindingOutcome } from '../finding.ts'
import { getFileMeasurements, type RunMeasurements } from './baseline.ts'
import { resolveTablePolicy } from './table-policy.ts'

const MIN_KEPT_SHARE = 0.5

const canRejectRows = ({ policy }: DataFile): boolean =>
  policy.quarantine !== undefined || policy.on_fail === 'write_valid_only'

/** Fails each table that keeps under half of its rows, or under its `require_pass_rate` if that is lower. */
export const evaluateRejectedShares = ({ files, datasets }: RunMeasurements, policy: Policy): Finding[] =>
  files.filter(canRejectRows).flatMap((file) =>
    getFileMeasurements(file, datasets).flatMap((measurement) => {
      const { read = 0, withheld = 0 } = measurement.row_tests ?? {}
      if (read === 0) return []
      const table = resolveTablePolicy(measurement, file, policy)
      const requiredShare = Math.min(MIN_KEPT_SHARE, table.policy.require_pass_rate ?? MIN_KEPT_SHARE)
      const isPassed = isAtLeast(1 - withheld / read, requiredShare)
      const summary = `Rejected ${formatNumber(withheld)} of ${formatCount(read, 'row')}; the limit is ${formatPercent(1 - requiredShare, 4)}`
      return {
        code: 'rejected_rows',
        kind: 'volume',
        dataset: table.name,
        location: requiredShare < MIN_KEPT_SHARE ? table.getLocation('require_pass_rate') : file.location,
        outcome: toFindingOutcome(isPassed),
        message: isPassed
          ? summary
          : `${summary}. Check the delivery. To allow it, set the dataset's "require_pass_rate" to the share of rows to keep`
      }
    })
  )
