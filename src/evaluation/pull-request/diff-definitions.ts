import {
  type CheckDefinition,
  type CheckIdentity,
  type DatasetDefinitions,
  NO_DATASET
} from '../../model/base-commit.ts'
import { formatSubject } from '../../model/check.ts'
import { decodeDefinition, diffDefinitions } from '../../model/check-definition.ts'
import { getDatasetKey } from '../../model/dataset.ts'
import type { DefinedCheck, EntryChange, FileChanges, RedefinedCheck } from './input.ts'

/** Both versions of one definition file. */
export interface DefinitionVersions {
  path: string
  engine: string
  baseDefinitions: DatasetDefinitions
  headDefinitions: DatasetDefinitions
}

type DatasetCheck = CheckDefinition & { engine: string; dataset: string }

const getTypeKey = ({ engine, dataset, name, column }: DatasetCheck): string =>
  JSON.stringify([engine, getDatasetKey(dataset), name, column?.toLowerCase()])

/** A check that has its own query is identified by it, so that a rename is not a change. */
const serializeCheck = (check: DatasetCheck): string =>
  getTypeKey(decodeDefinition(check.definition).has('query') ? { ...check, name: '' } : check) +
  check.definition

function excludeEqualChecks(checks: DatasetCheck[], otherChecks: DatasetCheck[]): DatasetCheck[] {
  const otherKeys = new Set(otherChecks.map(serializeCheck))
  return checks.filter((check) => !otherKeys.has(serializeCheck(check)))
}

function toDefinedCheck(check: DatasetCheck): DefinedCheck {
  const { engine, dataset, name, column } = check
  const matchesResult = (result: CheckIdentity & { original_dataset?: string }): boolean =>
    result.engine === engine &&
    (check.matchesResult?.(result) ?? result.name === name) &&
    (column === undefined || column.toLowerCase() === result.column?.toLowerCase()) &&
    (dataset === NO_DATASET ||
      getDatasetKey(result.original_dataset ?? result.dataset ?? '') === getDatasetKey(dataset))
  return { name, subject: formatSubject(dataset || undefined, column), matchesResult }
}

/** Pairs the checks of one type and subject by custom name, or else in order. An unpaired base check is removed. */
function pairChecks(
  baseChecks: DatasetCheck[],
  headChecks: DatasetCheck[]
): Pick<FileChanges, 'redefinedChecks' | 'removedChecks'> {
  const baseChecksByType = Map.groupBy(baseChecks, getTypeKey)
  const redefinedChecks = headChecks.flatMap((check): RedefinedCheck[] => {
    const candidates = baseChecksByType.get(getTypeKey(check)) ?? []
    const index = candidates.findIndex(({ customName }) => customName === check.customName)
    const changes = diffDefinitions(candidates.splice(Math.max(0, index), 1)[0]?.definition, check.definition)
    return changes.length > 0 ? [{ ...toDefinedCheck(check), changes }] : []
  })
  const unpairedChecks = [...baseChecksByType.values()].flat()
  return {
    redefinedChecks,
    removedChecks: unpairedChecks.filter(({ isShared }) => !isShared).map(toDefinedCheck)
  }
}

/**
 * Compares the versions of all `files` together, so that a check may move between them. The order of entries and their
 * documentation have no effect.
 */
export function diffDefinitionFiles(
  files: DefinitionVersions[]
): Pick<FileChanges, 'entryChanges' | 'redefinedChecks' | 'removedChecks'> {
  const entryChanges: FileChanges['entryChanges'] = new Map()
  const [baseOnlyChecks, headOnlyChecks]: [DatasetCheck[], DatasetCheck[]] = [[], []]
  for (const { path, engine, baseDefinitions, headDefinitions } of files) {
    const changesByKey = new Map<string, EntryChange>()
    for (const dataset of new Set([...baseDefinitions.keys(), ...headDefinitions.keys()])) {
      const [baseEntry, headEntry] = [baseDefinitions.get(dataset), headDefinitions.get(dataset)]
      const [baseChecks = [], headChecks = []] = [baseEntry, headEntry].map((entry) =>
        entry?.checks.map((check) => ({ ...check, engine, dataset }))
      )
      const removedChecks = excludeEqualChecks(baseChecks, headChecks)
      const addedChecks = excludeEqualChecks(headChecks, baseChecks)
      const checksChange = removedChecks.length + addedChecks.length > 0 ? 'checks' : 'none'
      const hasEqualSettings = (baseEntry?.settings ?? '') === (headEntry?.settings ?? '')
      changesByKey.set(getDatasetKey(dataset), hasEqualSettings ? checksChange : 'settings')
      baseOnlyChecks.push(...removedChecks)
      headOnlyChecks.push(...addedChecks)
    }
    entryChanges.set(path, changesByKey)
  }
  return {
    entryChanges,
    ...pairChecks(
      excludeEqualChecks(baseOnlyChecks, headOnlyChecks),
      excludeEqualChecks(headOnlyChecks, baseOnlyChecks)
    )
  }
}
