import type { Runtime, StandardStreams } from '../model/platform.ts'

/** The process state that a command uses. */
export type CliEnvironment = Runtime & StandardStreams
