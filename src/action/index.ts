import { main } from './main.ts'

// Emitted only if the event loop empties before `main` settles, which must not pass the step.
process.on('beforeExit', () => (process.exitCode = 1))
void main({ cwd: process.cwd(), env: process.env, now: Date.now() }).then(() =>
  // An upload that timed out keeps retrying on its own timers, which would keep the process alive.
  process.stdout.write('', () => process.exit())
)
