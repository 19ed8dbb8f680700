export default {
  mutate: ['src/evaluation/**/*.ts'],
  plugins: ['./scripts/mutation/runner.js'],
  testRunner: 'in-process',
  testRunnerNodeArgs: ['--no-warnings'],
  ignorePatterns: ['.tools', '!dist', '!src/generated/*.cjs'],
  disableTypeChecks: false,
  tsconfigFile: '',
  // Stryker counts a timeout as a kill, so a busy machine must not cause one.
  timeoutMS: 60_000,
  dryRunTimeoutMinutes: 15,
  concurrency: 2,
  tempDirName: 'coverage/stryker',
  incrementalFile: 'coverage/mutation-incremental.json',
  reporters: ['clear-text', 'progress-append-only', 'json'],
  clearTextReporter: { reportTests: false, logTests: false },
  jsonReporter: { fileName: 'coverage/mutation.json' },
  thresholds: { break: 95 }
}
