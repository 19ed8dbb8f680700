const callbacks = []

/** Runs `callback` after all tests of the file, so it is safe for concurrent tests too. */
export const registerCleanup = (callback) => void callbacks.push(callback)

// The benchmark uses the fakes without jest.
globalThis.afterAll?.(() => callbacks.splice(0).forEach((callback) => callback()))
