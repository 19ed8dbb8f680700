import type { Options } from '../config/options.ts'
import { isShardRun } from '../config/shard.ts'
import type { RunTrigger } from '../model/platform.ts'

/** The side effects that a run is allowed to have. */
export interface RunPermissions {
  canPublish: boolean
  canNotify: boolean
  canSaveHistory: boolean
  /** Set if `canPublish` is false. Completes the note "Not published: <path>, because ...". */
  publishSkipReason?: string
}

export const READ_ONLY_PERMISSIONS: RunPermissions = {
  canPublish: false,
  canNotify: false,
  canSaveHistory: false
}

const UNMERGED_REASON =
  'this run is not known to be on the default branch, a tag or a release. Set "publish" to true to publish from it'

/** A pull request tests unmerged code and a shard has only part of the evidence. */
function getReadOnlyReason(options: Pick<Options, 'shard'>, trigger: RunTrigger): string | undefined {
  if (isShardRun(options)) return 'a shard never publishes'
  if (trigger.isPullRequest) return 'a pull request never publishes'
  return trigger.isAfterComment ? 'a comment started this run, and it may be on a pull request' : undefined
}

/** `resolveSettings` rejects an invalid `options.publish` before anything is published. */
function getPublishSkipReason(options: Pick<Options, 'publish'>, trigger: RunTrigger): string | undefined {
  const publish = options.publish?.trim().toLowerCase()
  if (publish) return publish === 'true' ? undefined : '"publish" is false'
  return trigger.isMerged ? undefined : UNMERGED_REASON
}

export function computeRunPermissions(
  options: Pick<Options, 'shard' | 'publish'>,
  trigger: RunTrigger
): RunPermissions {
  const readOnlyReason = getReadOnlyReason(options, trigger)
  if (readOnlyReason) return { ...READ_ONLY_PERMISSIONS, publishSkipReason: readOnlyReason }
  const publishSkipReason = getPublishSkipReason(options, trigger)
  return {
    canPublish: publishSkipReason === undefined,
    canNotify: trigger.isDefaultBranch === true,
    canSaveHistory: true,
    publishSkipReason
  }
}
