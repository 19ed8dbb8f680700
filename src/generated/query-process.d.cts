/** src/data-files/query-process/child.ts and its imports, as one script for `node --eval`. */
declare const source: string
export = source
