/** src/readers/shared/json-worker/thread.ts and its imports, as one script. */
declare const program: { source: string }
export = program
