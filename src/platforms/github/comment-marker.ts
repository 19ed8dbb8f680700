import type { Report } from '../../model/report.ts'

/** The step that wrote a comment. Two steps of one run have the same gate key if a reusable workflow is called twice. */
export interface CommentWriter {
  attempt: number
  /** A hash of the step's paths, which is the same in every run. */
  inputsHash: string
  /** Differs in each attempt. Absent if the runner does not provide it. */
  jobId?: number
  /** Unique to one execution of the step. */
  id: string
  verdict: Report['verdict']
}

export interface CommentMarker {
  gateKey: string
  commit: string
  runId: number
  /** Absent in a comment from version 1.0. */
  writer?: CommentWriter
}

const HEADER = /^<!-- dq-gate (\S+) commit=(\w*) run=(\d+) -->/
const FOOTER =
  /\n<!-- dq-gate-writer attempt=(\d+) inputs=(\w+) job=(\d*) id=(\w+) verdict=(go|no-go) -->\s*$/

export const addCommentMarker = (
  body: string,
  { gateKey, commit, runId, writer }: Required<CommentMarker>
): string =>
  [
    `<!-- dq-gate ${gateKey} commit=${commit} run=${runId} -->`,
    body,
    `<!-- dq-gate-writer attempt=${writer.attempt} inputs=${writer.inputsHash} job=${writer.jobId ?? ''} id=${writer.id} verdict=${writer.verdict} -->`
  ].join('\n')

export function parseCommentMarker(body: string): CommentMarker | undefined {
  const [, gateKey, commit = '', runId] = HEADER.exec(body) ?? []
  if (gateKey === undefined) return undefined
  const [, attempt, inputsHash = '', jobId, id, verdict] = FOOTER.exec(body) ?? []
  return {
    gateKey,
    commit,
    runId: Number(runId),
    writer: id
      ? {
          attempt: Number(attempt),
          inputsHash,
          jobId: Number(jobId) || undefined,
          id,
          verdict: verdict === 'go' ? 'go' : 'no-go'
        }
      : undefined
  }
}
