import { readdirSync, readFileSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { runGate } from '../../src/pipeline/run.ts'
import { NOW } from './fixtures.ts'
import { ROOT } from './process.ts'
import { createWorkspace, touchResultFiles } from './workspace.ts'

/** Written by GDAL: 40 parcels and 60 observations, each layer with a spatial index. */
export const SURVEY = readFileSync(join(ROOT, 'examples/field-survey/good.gpkg'))
export const FAULTY_SURVEY = readFileSync(join(ROOT, 'examples/field-survey/faulty.gpkg'))
export const BRITAIN = [-8.2, 49.9, 1.8, 60.9]

export function queryDatabase(path, sql) {
  const database = new DatabaseSync(path, { readOnly: true })
  const statement = database.prepare(sql)
  statement.setReturnArrays(true)
  const rows = statement.all().map((row) => [...row])
  database.close()
  return rows
}

/** Returns the database `initialBytes` after running `sql`. A GeoPackage's spatial index is not updated. */
export function buildDatabase(sql, initialBytes = '') {
  const path = createWorkspace({ database: initialBytes }).path('database')
  const connection = new DatabaseSync(path, { enableForeignKeyConstraints: false, defensive: false })
  for (const name of ['IsEmpty', 'MinX', 'MaxX', 'MinY', 'MaxY'])
    // eslint-disable-next-line no-unused-vars -- SQLite takes the number of arguments from the function.
    connection.function(`ST_${name}`, (_) => null)
  connection.exec(`PRAGMA synchronous = OFF; ${sql}`)
  connection.close()
  return readFileSync(path)
}

export const buildSurvey = (sql) => buildDatabase(sql, SURVEY)

/** Returns SQL that creates `table` with `rowCount` rows. */
export const buildTableSql = (table, rowCount) => `
  CREATE TABLE "${table}" (id INTEGER PRIMARY KEY, note TEXT);
  WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n LIMIT ${rowCount})
  INSERT INTO "${table}" SELECT id, 'row ' || id FROM n;`

/**
 * Creates a workspace whose policy has `entries` as its `files`. `runGate(content, options)` writes `content`,
 * if defined, to the first entry's path, and returns the report with the exit code.
 */
export function createFileProject(entries, policy = {}) {
  const files = [entries].flat()
  const cwd = createWorkspace({ 'dq-gate.yml': { ...policy, files } })
  function deliverFile(name, content, time = NOW) {
    cwd.write({ [name]: content })
    utimesSync(cwd.path(name), new Date(time), new Date(time))
  }
  async function runGateOnContent(content, { now = NOW, isPullRequest, ...options } = {}) {
    if (content !== undefined) deliverFile(files[0].path, content, now)
    if (options.results) touchResultFiles(cwd.dir, now)
    const { report, exitCode } = await runGate(options, {
      cwd: cwd.dir,
      now,
      isPullRequest,
      isMerged: true,
      actor: 'octocat'
    })
    return { ...JSON.parse(JSON.stringify(report)), exitCode }
  }
  return {
    ...cwd,
    deliverFile,
    runGate: runGateOnContent,
    readBytes: (name) => readFileSync(cwd.path(name)),
    hasContent: (name, content) => cwd.has(name) && readFileSync(cwd.path(name)).equals(Buffer.from(content)),
    listDirectory: (directory) => readdirSync(cwd.path(directory)).sort(),
    readManifest: (name) => JSON.parse(cwd.read(`${name}.manifest.json`))
  }
}

/** Runs `tests` on `text` as orders.csv, and returns the report. */
export const runGateOnCsv = (text, tests, options) =>
  createFileProject({ path: 'orders.csv', tests }).runGate(text, options)

export const getFailures = ({ blockers, warnings }) => [...blockers, ...warnings]

export const getBlockerNames = ({ blockers }) => blockers.map(({ name }) => name)

/** Returns a CSV file with the columns `id`, from 1 to `rowCount`, and `amount`. */
export const createOrdersCsv = (rowCount) =>
  `id,amount\n${Array.from({ length: rowCount }, (_, index) => `${index + 1},5\n`).join('')}`
