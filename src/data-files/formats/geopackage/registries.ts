import { formatList } from '../../../util/format.ts'
import type { StructureCheckCode, StructureCheckResult } from '../../../model/data-table.ts'
import { type Database, hasTable, selectRows, selectValue } from '../sqlite/driver.ts'

/** "GPKG", and "GP10" and "GP11" of versions 1.0 and 1.1. */
const APPLICATION_IDS: unknown[] = [0x47504b47, 0x47503130, 0x47503131]

const hasApplicationId = (database: Database): boolean =>
  APPLICATION_IDS.includes(selectValue(database, 'PRAGMA application_id'))

export const detectGeoPackage = (database: Database): boolean =>
  hasApplicationId(database) || hasTable(database, 'gpkg_contents')

export type SpecViolation = [requirement: number, description: string]

export function summarizeViolations(
  name: StructureCheckCode,
  violations: SpecViolation[],
  fix: string
): StructureCheckResult {
  if (violations.length === 0) return { name }
  const descriptions = violations.map(
    ([requirement, description]) => `${description} (OGC requirement ${requirement})`
  )
  return { name, failureCount: violations.length, errorMessage: `Found ${formatList(descriptions)}. ${fix}` }
}

const REGISTRY_TABLES: [requirement: number, table: string, columns: string[]][] = [
  [
    10,
    'gpkg_spatial_ref_sys',
    ['srs_name', 'srs_id', 'organization', 'organization_coordsys_id', 'definition']
  ],
  [
    13,
    'gpkg_contents',
    ['table_name', 'data_type', 'last_change', 'min_x', 'min_y', 'max_x', 'max_y', 'srs_id']
  ],
  [21, 'gpkg_geometry_columns', ['table_name', 'column_name', 'geometry_type_name', 'srs_id', 'z', 'm']]
]

const KNOWN_SRS = '(SELECT srs_id FROM gpkg_spatial_ref_sys)'
const FEATURES = "gpkg_contents c WHERE data_type = 'features'"
const LAYERS = 'gpkg_geometry_columns g WHERE'
const SAME_TABLE = 'lower(g.table_name) = lower(c.table_name)'

/** `fromClause` selects the registry rows that violate `requirement`. */
type SpecRule = [requirement: number, fromClause: string, description: string]

const CONTENT_RULES: SpecRule[] = [
  [14, 'gpkg_contents WHERE NOT EXISTS (SELECT 1 FROM pragma_table_list(table_name))', 'listed but missing'],
  [16, `gpkg_contents WHERE srs_id NOT IN ${KNOWN_SRS}`, 'listed with an undefined SRS']
]

const FEATURE_RULES: SpecRule[] = [
  [
    22,
    `${FEATURES} AND (SELECT count(*) FROM ${LAYERS} ${SAME_TABLE}) <> 1`,
    'without exactly one row in gpkg_geometry_columns'
  ],
  [
    23,
    `${LAYERS} NOT EXISTS (SELECT 1 FROM ${FEATURES} AND ${SAME_TABLE})`,
    'not listed as features in gpkg_contents'
  ],
  [
    24,
    `${LAYERS} NOT EXISTS (SELECT 1 FROM pragma_table_xinfo(table_name) WHERE lower(name) = lower(column_name))`,
    'without its geometry column'
  ],
  [26, `${LAYERS} srs_id NOT IN ${KNOWN_SRS}`, 'with geometries in an undefined SRS'],
  [
    146,
    `${FEATURES} AND srs_id <> (SELECT srs_id FROM ${LAYERS} ${SAME_TABLE})`,
    'with a different SRS in each registry'
  ],
  [
    29,
    `${FEATURES} AND (SELECT type FROM pragma_table_list(table_name)) = 'table'
      AND (SELECT group_concat(upper(type)) FROM pragma_table_info(table_name) WHERE pk) IS NOT 'INTEGER'`,
    'without an INTEGER PRIMARY KEY'
  ],
  [
    150,
    `${FEATURES} AND (SELECT type FROM pragma_table_list(table_name)) = 'view'
      AND (SELECT upper(type) FROM pragma_table_info(table_name) WHERE cid = 0) NOT LIKE '%INT%'`,
    'without an integer as its first column'
  ]
]

export const findRuleViolations = (database: Database, rules: SpecRule[]): SpecViolation[] =>
  rules.flatMap(([requirement, fromClause, description]) =>
    selectRows<{ name: string }>(database, `SELECT table_name AS name FROM ${fromClause}`).map(
      ({ name }): SpecViolation => [requirement, `${name} ${description}`]
    )
  )

function* findRegistryViolations(database: Database): Generator<SpecViolation, void, void> {
  if (!hasApplicationId(database)) yield [2, 'an application_id other than GPKG']
  for (const [requirement, table, requiredColumns] of REGISTRY_TABLES) {
    const existingColumns = selectRows<{ name: string }>(
      database,
      'SELECT lower(name) AS name FROM pragma_table_info(?)',
      table
    )
    const missingColumns = requiredColumns.filter(
      (column) => !existingColumns.some(({ name }) => name === column)
    )
    if (missingColumns.length === 0) continue
    const isOptional = requirement === 21 && selectRows(database, `SELECT 1 FROM ${FEATURES}`).length === 0
    if (existingColumns.length === 0 && isOptional) return yield* findRuleViolations(database, CONTENT_RULES)
    return yield [
      requirement,
      existingColumns.length === 0 ? `no table ${table}` : `${table} without ${formatList(missingColumns)}`
    ]
  }
  yield* findRuleViolations(database, [...CONTENT_RULES, ...FEATURE_RULES])
}

/** Checks the requirements that a GeoPackage reader depends on to find the layers. */
export const checkRegistries = (database: Database): StructureCheckResult =>
  summarizeViolations('registries', [...findRegistryViolations(database)], 'Rebuild the GeoPackage')
