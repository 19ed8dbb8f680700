/** Control characters, lone surrogates, line separators and bidirectional formatting characters. */
// eslint-disable-next-line no-control-regex
const UNPRINTABLE = /[\0-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu
// eslint-disable-next-line no-control-regex
const ANSI_SEQUENCE = /\x1b\[[\d;]*[A-Za-z]/g
/** Most text has no match, and one test is faster than three replacements. */
const NEEDS_SANITIZING = /[^ -~]|^ | (?: |$)/

/** Converts untrusted `text` to one line of printable characters, without ANSI sequences. */
export const sanitizeLine = (text: string): string =>
  NEEDS_SANITIZING.test(text)
    ? text.replace(ANSI_SEQUENCE, '').replace(UNPRINTABLE, ' ').replace(/\s+/g, ' ').trim()
    : text

/** CI runners read commands from the log: `::name::` at a line's start, `##[name]` and `##vso[` anywhere. */
export const escapeLogCommands = (line: string): string =>
  line.replace(/^(\s*):(?=:)/, '$1: ').replace(/##(?=\w*\[)/g, '## ')
