import type { Layout } from '../../model/dataset.ts'
import { LAYOUT_KEYS, toNameList } from '../../model/expected-change.ts'
import type { ResolvedDataset } from '../datasets/resolve-policies.ts'
import { type Finding, toFindingOutcome } from '../finding.ts'
import type { DriftResult } from './drift-result.ts'
import { createDatasetChange } from './observed-change.ts'

type LayoutKey = (typeof LAYOUT_KEYS)[number]

const LABELS: Record<LayoutKey, string> = {
  delimiter: 'separator',
  decimal: 'decimal mark',
  header: 'header position'
}

function formatValue(value: Layout[LayoutKey]): string {
  if (typeof value === 'number') return value === 0 ? 'none' : `line ${value}`
  return value === '\t' ? 'a tab' : `"${value}"`
}

/** Compares the layout of a text file. A value that either version does not determine is not compared. */
export function evaluateLayoutDrift(table: ResolvedDataset, baselineLayout: Layout | undefined): DriftResult {
  const layout = table.measurements[0]?.layout
  if (!layout || !baselineLayout) return {}
  const changedKeys = LAYOUT_KEYS.filter(
    (key) =>
      layout[key] !== undefined && baselineLayout[key] !== undefined && layout[key] !== baselineLayout[key]
  )
  const sentences = changedKeys.map(
    (key) =>
      `The ${LABELS[key]} changed from ${formatValue(baselineLayout[key])} to ${formatValue(layout[key])}`
  )
  const finding: Finding = {
    code: 'layout_change',
    kind: 'drift',
    dataset: table.name,
    location: table.getLocation('schema'),
    outcome: toFindingOutcome(changedKeys.length === 0),
    message: sentences.join('. ') || 'No change',
    observedChanges: changedKeys.map((key) =>
      createDatasetChange({ dataset: table.name, layout: [key] }, (entry) =>
        toNameList(entry.layout).includes(key)
      )
    )
  }
  return { findings: [finding] }
}
