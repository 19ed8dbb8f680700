import type { Check } from '../model/check.ts'
import type { Match } from '../model/policy.ts'
import { concatArrays } from '../util/arrays.ts'
import { compileGlob, isGlob, matchSortedNames } from '../util/glob.ts'
import { memoizeByKey } from '../util/memoize.ts'

/** The fields of a check that a rule can match. */
export type MatchableCheck = Pick<
  Check,
  | 'check_id'
  | 'repeat_of'
  | 'engine'
  | 'dataset'
  | 'original_dataset'
  | 'column'
  | 'name'
  | 'kind'
  | 'tags'
  | 'owner'
>

type MatchField = keyof Match

/** Most selective first: the first field of a match is looked up in an index, and the others filter the result. */
const MATCH_FIELDS: MatchField[] = ['check_id', 'dataset', 'column', 'tag', 'name', 'kind', 'engine', 'owner']

interface MatchTerm {
  field: MatchField
  patterns: string[]
}

const getMatchTerms = (match: Match): MatchTerm[] =>
  MATCH_FIELDS.flatMap((field) =>
    match[field] === undefined ? [] : { field, patterns: [match[field]].flat() }
  )

function getFieldValue(check: MatchableCheck, field: MatchField): string | string[] | undefined {
  if (field === 'check_id') return check.repeat_of ?? check.check_id
  if (field === 'dataset' && check.original_dataset) return [check.dataset ?? '', check.original_dataset]
  return field === 'tag' ? check.tags : check[field]
}

const matchesGlob = (glob: RegExp, value: string | string[] | undefined): boolean =>
  typeof value === 'string' ? glob.test(value) : value?.some((item) => glob.test(item)) === true

/** Returns the indexes of the checks that `match` selects. `getOwner` overrides the owner of the check at `index`. */
export type CheckMatcher = (match: Match, getOwner?: (index: number) => string | undefined) => number[]

/** Builds an inverted index for each field on first use, so that a rule does not scan all of `checks`. */
export function createCheckMatcher(checks: readonly MatchableCheck[]): CheckMatcher {
  const getInvertedIndex = memoizeByKey((field: MatchField) => {
    const indexesByValue = new Map<string, number[]>()
    const addValue = (value: string, index: number): void => {
      const key = value.toLowerCase()
      if (!indexesByValue.get(key)?.push(index)) indexesByValue.set(key, [index])
    }
    checks.forEach((check, index) => {
      const value = getFieldValue(check, field)
      if (typeof value === 'string') addValue(value, index)
      else value?.forEach((item) => addValue(item, index))
    })
    return indexesByValue
  })
  const getSortedValues = memoizeByKey((field: MatchField) => [...getInvertedIndex(field).keys()].sort())
  const findCandidates = ({ field, patterns }: MatchTerm): number[] => {
    const indexesByValue = getInvertedIndex(field)
    const indexLists = patterns
      .map((pattern) => pattern.toLowerCase())
      .flatMap((pattern) => (isGlob(pattern) ? matchSortedNames(pattern, getSortedValues(field)) : pattern))
      .map((value) => indexesByValue.get(value) ?? [])
    return concatArrays(indexLists)
  }

  return (match, getOwner = (index) => checks[index]?.owner) => {
    const terms = getMatchTerms(match)
    // Rules change owners, so `owner` cannot be indexed.
    const indexedTerm = terms.find(({ field }) => field !== 'owner')
    let indexes = indexedTerm ? findCandidates(indexedTerm) : [...checks.keys()]
    for (const { field, patterns } of terms.filter((term) => term !== indexedTerm)) {
      const glob = compileGlob(patterns)
      indexes = indexes.filter((index) =>
        matchesGlob(
          glob,
          field === 'owner' ? getOwner(index) : getFieldValue(checks[index] as MatchableCheck, field)
        )
      )
    }
    return indexes
  }
}

/** Formats `match` for a message. */
export const describeMatch = (match: Match): string =>
  getMatchTerms(match)
    .map(({ field, patterns }) => `${field} ${patterns.join(' or ')}`)
    .join(', ') || 'anything'

/** Returns a string that is equal for matches with the same terms. */
export const serializeMatch = (match: Match): string => JSON.stringify(getMatchTerms(match))

/** Returns the id suffix of a `required` finding. Histories and ratchet files store it, so it must not change. */
export const buildMatchId = (match: Match): string =>
  getMatchTerms(match)
    .map(({ field, patterns }) =>
      `${field} ${patterns.join(' or ')}`.replaceAll(', ', '.').replaceAll(' ', '_')
    )
    .join('.') || 'anything'
