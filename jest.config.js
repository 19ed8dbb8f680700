export default {
  roots: ['<rootDir>/__tests__', '<rootDir>/src'],
  testMatch: ['<rootDir>/__tests__/**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  // Only removes the types, so the tests run the syntax that Node runs.
  transform: {
    '\\.ts$': ['@swc/jest', { jsc: { target: 'esnext', experimental: { keepImportAttributes: true } } }]
  },
  // Jest's default is one worker fewer than there are cores, which is serial on a two-core runner.
  maxWorkers: '100%',
  testTimeout: 120_000
}
