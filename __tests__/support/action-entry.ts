// src/action/index.ts, with the retry options in TEST_RETRY_OPTIONS.
import { main } from '../../src/action/main.ts'

const retryOptions = JSON.parse(process.env.TEST_RETRY_OPTIONS)
await main({ cwd: process.cwd(), env: process.env, now: Date.now(), retryOptions })
process.stdout.write('', () => process.exit())
