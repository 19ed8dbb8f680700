import type { Check } from '../model/check.ts'
import type { CiContext } from '../model/platform.ts'
import type { RunIdentity } from '../model/run-identity.ts'

export interface PublishContext {
  cwd: string
  now: number
  commit?: string
  run?: RunIdentity
  isAncestorCommit?: CiContext['isAncestorCommit']
  /** Set if this run must not publish. Completes the note "Not published: <path>, because ...". */
  skipReason?: string
  createTempPath: () => string
}

export interface PublishResult {
  notes: string[]
  /** Evidence blockers for the files that should have been written and were not. */
  blockers: Check[]
}
