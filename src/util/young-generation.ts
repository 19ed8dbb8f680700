/** A static import would load node:v8 at start-up. */
const setFlags = (flags: string): void => process.getBuiltinModule('node:v8').setFlagsFromString(flags)

/**
 * Keeps V8's young generation at its current size until the result is disposed. A long scan makes it grow to over
 * 100 MiB in Node 24, and an action cannot pass `--max-semi-space-size`. One thread collects a small young generation
 * faster than several. V8 reads both flags at each collection.
 */
export function suspendYoungGenerationGrowth(): Disposable {
  setFlags('--semi-space-growth-factor=1 --no-parallel-scavenge')
  return { [Symbol.dispose]: () => setFlags('--semi-space-growth-factor=2 --parallel-scavenge') }
}
