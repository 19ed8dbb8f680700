/** The `dueDate` of a ticket that the gate closed. */
export const NO_DUE_DATE = 'none'

/** The state of a ticket, stored in an HTML comment at the start of its body. */
export interface TicketMarker {
  /** A digest of the check id. */
  checkDigest: string
  /** YYYY-MM-DD, or `NO_DUE_DATE`. */
  dueDate: string
  /** Digests of the assignees and the body that the gate last wrote. While they match, manual edits are kept. */
  assigneesDigest: string
  bodyDigest: string
}

const MARKER = /^<!-- dq-gate-ticket (\S+) check=(\w+) due=(\d{4}-\d\d-\d\d|none) to=(\w*) text=(\w*) -->/

/** Undefined unless `body` begins with a marker for `gateKey`. */
export function parseTicketMarker(body: string, gateKey: string): TicketMarker | undefined {
  const [, key, checkDigest = '', dueDate = '', assigneesDigest = '', bodyDigest = ''] =
    MARKER.exec(body) ?? []
  return key === gateKey ? { checkDigest, dueDate, assigneesDigest, bodyDigest } : undefined
}

export const formatTicketMarker = (marker: TicketMarker, gateKey: string): string =>
  `<!-- dq-gate-ticket ${gateKey} check=${marker.checkDigest} due=${marker.dueDate} to=${marker.assigneesDigest} text=${marker.bodyDigest} -->\n`
