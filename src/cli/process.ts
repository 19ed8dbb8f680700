import { getErrorCode } from '../util/errors.ts'
import { main } from './main.ts'

/** Runs `main` with the arguments, environment and streams of this process, and sets its exit code. */
export async function runProcess(): Promise<void> {
  const { argv, env, stdout, stderr } = process
  for (const stream of [stdout, stderr]) {
    stream.on('error', (error) => {
      // EPIPE means that the consumer, such as `head`, closed the pipe. It must not change the exit code.
      if (getErrorCode(error) !== 'EPIPE') process.exitCode = 2
    })
  }
  process.exitCode = await main(argv.slice(2), { cwd: process.cwd(), env, stdout, stderr, now: Date.now() })
}
