import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { computePseudoRandom, getFileSizeMb, getRowDate, writeCsv } from './data-generators.ts'
import {
  captureOutput,
  createCliCommand,
  compareCommands,
  sampleCommand,
  createTempDirectory
} from './measure.ts'

const ROWS = 1_000_000
/** 300 MB. */
const MAX_MEMORY_MIB = 286
const REPEATS = 3

/** Half polygons of 13 vertices and half points, each layer with its spatial index, as GDAL writes them. */
function writeSurvey(directory: string, gdal: string): void {
  const formatCoordinate = (row: number, dx = 0, dy = 0): string =>
    `${(-3 + 2 * computePseudoRandom(row, 1) + dx).toFixed(6)} ${(51 + 3 * computePseudoRandom(row, 200_000) + dy).toFixed(6)}`
  const formatRing = (row: number): string =>
    Array.from({ length: 13 }, (_, index) => ((index % 12) * Math.PI) / 6)
      .map((angle) => formatCoordinate(row, Math.cos(angle) / 1000, Math.sin(angle) / 1000))
      .join(',')
  const layers = [
    [
      'parcels',
      'POLYGON',
      'parcel_ref,land_use',
      (row: number) => `"POLYGON((${formatRing(row)}))",P-${row},pasture`
    ],
    [
      'observations',
      'POINT',
      'surveyed_on,quantity',
      (row: number) => `POINT(${formatCoordinate(row)}),${getRowDate(row)},${row % 40}`
    ]
  ] as const
  for (const [name, type, columns, formatRow] of layers) {
    const csv = join(directory, `${name}.csv`)
    writeCsv(csv, `WKT,${columns}`, ROWS / 2, formatRow)
    const openOptions = ['-oo', 'AUTODETECT_TYPE=YES', '-oo', 'KEEP_GEOM_COLUMNS=NO', '-a_srs', 'EPSG:4326']
    const env = { PROJ_DATA: join(gdal, '../share/proj') }
    execFileSync(
      join(gdal, 'ogr2ogr'),
      ['-append', '-nlt', type, ...openOptions, join(directory, 'survey.gpkg'), csv],
      { env }
    )
  }
}

const SURVEY_POLICY = `files:
  - path: survey.gpkg
    publish: site/survey.gpkg
    tests:
      - { type: not_null, table: parcels, columns: [parcel_ref] }
      - { type: unique, table: parcels, columns: [parcel_ref] }
      - { type: extent, table: parcels, bbox: [-8.2, 49.9, 1.8, 60.9] }
      - { type: range, table: observations, column: surveyed_on, max: today }
`

export async function measureGeoPackage(): Promise<void> {
  const gdal = captureOutput('scripts/conda-env', 'gdal', 'gdal=3.13')
  const directory = createTempDirectory({ 'dq-gate.yml': SURVEY_POLICY })
  writeSurvey(directory, gdal)
  const gate = createCliCommand('CLI', directory, [], 0)
  await sampleCommand(gate)
  const validator = [join(gdal, 'python'), '-m', 'osgeo_utils.samples.validate_gpkg', 'survey.gpkg']
  // As a pull request, the gate compares with the published file and does not replace it.
  const pullRequestCommand = {
    ...gate,
    env: { GITHUB_BASE_REF: 'main' },
    goal: { time: 0.5 },
    maxMemoryMib: MAX_MEMORY_MIB
  }
  await compareCommands(
    `A GeoPackage of 1,000,000 features, ${getFileSizeMb(join(directory, 'survey.gpkg'))} MB`,
    { label: "GDAL's validate_gpkg.py", cwd: directory, argv: validator },
    [pullRequestCommand],
    REPEATS
  )
}
