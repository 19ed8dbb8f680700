import type { CommentMarker, CommentWriter } from './comment-marker.ts'
import type { JobNames } from './job-names.ts'

/** True if the names of both jobs are known and differ. */
function isFromOtherJob(
  { writer }: CommentMarker,
  current: Required<CommentMarker>,
  jobNames: JobNames
): boolean {
  const [name, currentName] = [jobNames.get(writer?.jobId), jobNames.get(current.writer.jobId)]
  return name !== undefined && currentName !== undefined && name !== currentName
}

/** True if another step of this run wrote the comment. An earlier attempt with the same job name and inputs is this step. */
function isFromOtherStep(
  comment: CommentMarker,
  current: Required<CommentMarker>,
  jobNames: JobNames
): boolean {
  const { runId, writer } = comment
  if (!writer || runId !== current.runId || writer.id === current.writer.id) return false
  return (
    writer.attempt === current.writer.attempt ||
    writer.inputsHash !== current.writer.inputsHash ||
    isFromOtherJob(comment, current, jobNames)
  )
}

/** A lower rank is more likely to be this step's comment. */
function getRank(comment: CommentMarker, current: Required<CommentMarker>, jobNames: JobNames): number {
  const isDifferent = (field: keyof CommentWriter): boolean =>
    comment.writer?.[field] !== current.writer[field]
  return [
    isDifferent('id'),
    isFromOtherJob(comment, current, jobNames),
    isDifferent('inputsHash'),
    isDifferent('verdict')
  ].reduce((rank, isMismatch) => rank * 2 + Number(isMismatch), 0)
}

/**
 * Returns the comments that this step may update, best match first. `isKeyShared` is true if several steps of
 * one run have written comments with this gate key, in which case the others are not duplicates.
 */
export function selectComments<Comment extends CommentMarker>(
  comments: Comment[],
  current: Required<CommentMarker>,
  jobNames: JobNames
): { candidates: Comment[]; isKeyShared: boolean } {
  const candidates = comments
    .filter((comment) => !isFromOtherStep(comment, current, jobNames))
    .sort((a, b) => getRank(a, current, jobNames) - getRank(b, current, jobNames))
  const hasSeveralWriters = Map.groupBy(comments, ({ runId }) => runId)
    .values()
    .some((runComments) => new Set(runComments.map(({ writer }) => writer?.id)).size > 1)
  const hasOtherJob = comments.some((comment) => isFromOtherJob(comment, current, jobNames))
  return { candidates, isKeyShared: hasSeveralWriters || hasOtherJob || candidates.length < comments.length }
}
