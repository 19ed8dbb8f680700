import { type Check, isFailing } from '../../model/check.ts'
import { computeReachability } from '../../util/reachability.ts'
import { compareText } from '../../util/format.ts'
import { toNodeId } from '../shared/project-checks.ts'
import { type DbtManifest, getResourceType, toModelId } from './manifest.ts'

const MAX_LISTED_NAMES = 10

const isTest = (id: string): boolean => id.startsWith('test.') || id.startsWith('unit_test.')
const isModel = (id: string): boolean => id.startsWith('model.') || id.startsWith('snapshot.')

/** Returns the node ids of the datasets that `check` tests. */
function getAffectedDatasets(check: Check, manifest: DbtManifest): string[] {
  const id = toNodeId(check.check_id)
  if (!isTest(id)) return [toModelId(id)]
  const datasetId = manifest.findTestedDataset(id, manifest.getNode(id))
  return datasetId ? [datasetId] : manifest.getParents(id)
}

function addDownstreamImpact(failingChecks: Check[], manifest: DbtManifest): void {
  const groups = [...Map.groupBy(failingChecks, (check) => getAffectedDatasets(check, manifest).join('\n'))]
  const getChildren = (id: string): string[] => manifest.getChildren(id).filter((child) => !isTest(child))
  const startNodes = groups.map(([datasets]) => datasets.split('\n').flatMap(getChildren))
  computeReachability(
    startNodes,
    getChildren,
    isModel,
    (id) => getResourceType(id) === 'exposure',
    MAX_LISTED_NAMES
  ).forEach(({ count, listed, listedCount }, index) => {
    if (count === 0 && listedCount === 0) return
    const impact = {
      models: count,
      exposure_count: listedCount,
      exposures: listed.map((id) => manifest.getDatasetName(id)).sort(compareText)
    }
    for (const check of groups[index]?.[1] ?? []) check.impact = impact
  })
}

function addSkippedTests(failingChecks: Check[], checks: Check[], skips: Map<string, string[]>): void {
  const skippedIds = new Set(
    checks.filter(({ status }) => status === 'skipped').map(({ check_id }) => check_id)
  )
  const causes = failingChecks.filter(({ check_id }) => skips.has(check_id))
  const startNodes = causes.map(({ check_id }) => [check_id])
  computeReachability(
    startNodes,
    (id) => skips.get(id) ?? [],
    () => false,
    (id) => skippedIds.has(id),
    MAX_LISTED_NAMES
  ).forEach(({ listed, listedCount }, index) => {
    const check = causes[index]
    if (check && listedCount > 0)
      check.impact = { ...check.impact, skipped_count: listedCount, skipped: listed.sort(compareText) }
  })
}

/** Sets `impact` on each failing check: its downstream models and exposures, and the tests skipped because of it. */
export function addImpact(checks: Check[], manifest: DbtManifest, skips?: Map<string, string[]>): void {
  const failingChecks = checks.filter(isFailing)
  if (failingChecks.length === 0) return
  addDownstreamImpact(failingChecks, manifest)
  if (skips) addSkippedTests(failingChecks, checks, skips)
}
