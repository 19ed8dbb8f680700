import { closest, distance } from 'fastest-levenshtein'

/** Returns ` Did you mean "x"?` for the candidate closest to `input`, or '' if its edit distance is too large. */
export function suggestSpelling(input: string, candidates: readonly string[]): string {
  const normalized = input.slice(0, 200).toLowerCase()
  if (candidates.length === 0) return ''
  const nearest = closest(normalized, candidates)
  return distance(normalized, nearest) <= Math.max(2, nearest.length / 2) ? ` Did you mean "${nearest}"?` : ''
}
