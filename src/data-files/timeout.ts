import { type Context, createContext, Script } from 'node:vm'
import { getErrorCode } from '../util/errors.ts'
import { formatDuration, MINUTE, parseDuration } from '../util/time.ts'
import { DataFileError } from './errors.ts'

const DEFAULT_TIMEOUT = 10 * MINUTE
/** The longest delay that a timer accepts. */
const MAX_DELAY = 2 ** 31 - 1

/** Ends the validation of the whole file, unlike other errors of a test. */
export class TimeoutError extends DataFileError {}

/** The time that the tests of one file may take in total. `step` completes "The timeout expired during ...". */
export class FileTimeout {
  readonly #limit: number
  #elapsedTime = 0
  #startTime = 0
  #sandbox?: { script: Script; context: Context }

  constructor(timeout: string | undefined) {
    this.#limit = parseDuration(timeout ?? '') ?? DEFAULT_TIMEOUT
  }

  /** Counts the time until the result is disposed. The tests of other files run between two such periods. */
  startTimer(): Disposable {
    this.#startTime = performance.now()
    return { [Symbol.dispose]: () => void (this.#elapsedTime += performance.now() - this.#startTime) }
  }

  #createError(step: string): TimeoutError {
    return new TimeoutError(
      `The timeout of ${formatDuration(this.#limit)} expired during ${step}. Simplify the test, or raise "timeout" on the file`
    )
  }

  /** Returns whole milliseconds. Throws if there are none. */
  getRemainingTime(step: string): number {
    const remainingTime = this.#limit - this.#elapsedTime - (performance.now() - this.#startTime)
    if (remainingTime <= 0) throw this.#createError(step)
    return Math.min(MAX_DELAY, Math.ceil(remainingTime))
  }

  /** Rejects if the timeout expires before the task ends. The caller then stops the task. */
  async waitFor<Result>(step: string, startTask: () => Promise<Result>): Promise<Result> {
    const expiry = Promise.withResolvers<never>()
    using _timer = setTimeout(() => expiry.reject(this.#createError(step)), this.getRemainingTime(step))
    return await Promise.race([startTask(), expiry.promise])
  }

  /** Interrupts the synchronous `callback` when the timeout expires, even inside a regular expression. */
  runInterruptible(step: string, callback: () => void): void {
    const { script, context } = (this.#sandbox ??= {
      script: new Script('callback()'),
      context: createContext()
    })
    context.callback = callback
    try {
      script.runInContext(context, { timeout: this.getRemainingTime(step) })
    } catch (error) {
      throw getErrorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? this.#createError(step) : error
    }
  }
}
