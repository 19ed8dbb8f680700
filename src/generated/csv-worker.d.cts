/** src/data-files/formats/csv/worker/thread.ts and its imports, as one script. */
declare const program: { source: string }
export = program
