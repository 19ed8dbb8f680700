/** A position in a file. `line` is 1-based. */
export interface SourceLocation {
  file: string
  line?: number
}

/** Returns `file:line`, or `file` if there is no line number. */
export const formatLocation = ({ file, line }: SourceLocation): string =>
  line === undefined ? file : `${file}:${line}`
