export const REPORT_VERSION = 1
export const MANIFEST_VERSION = 1
export const STATE_VERSION = 1
/** Distinguishes a history from a result file in the same directory. */
export const STATE_TITLE = 'dq-gate history'
