import { readdirSync, readFileSync } from 'node:fs'
import { runGate } from '../../src/pipeline/run.ts'
import { READERS } from '../../src/readers/registry.ts'
import { compareText } from '../../src/util/format.ts'
import { createWorkspace, touchResultFiles } from './workspace.ts'

const FIXTURES = new URL('../fixtures/', import.meta.url)

/** Shortly after the engines wrote the fixtures. */
export const NOW = Date.parse('2027-01-05T18:00:00Z')

/** Matches the sentinel cell values in the fixtures, which must not reach any output. */
export const CELL_VALUE = /LEAK-|-4242/

export const readFixture = (name) => readFileSync(new URL(name, FIXTURES), 'utf8')

export const listFixtures = (engine) =>
  readdirSync(new URL(engine, FIXTURES)).map((name) => `${engine}/${name}`)

/** The fixtures of every reader of an engine's output. */
export const listEngineFixtures = () =>
  READERS.filter(({ id }) => id !== 'custom' && id !== 'report').flatMap(({ id }) => listFixtures(id))

/** A JSON fixture, after `edit` has changed it in place. */
export function editFixture(name, edit = () => {}) {
  const document = JSON.parse(readFixture(name))
  edit(document)
  return document
}

/** Returns the files of a dbt target directory: the result fixture `name` and a manifest of the same invocation. */
export function createDbtTarget(name, edit = () => {}) {
  const result = editFixture(`dbt/${name}.json`)
  const manifest = editFixture('dbt/manifest.json')
  manifest.metadata.invocation_id = result.metadata.invocation_id
  const findNode = (nodes, part) => nodes.find((node) => node.unique_id.includes(part))
  edit({
    result,
    manifest,
    row: (part) => findNode(result.results, part),
    node: (part) => findNode(Object.values({ ...manifest.nodes, ...manifest.sources }), part)
  })
  return {
    [`target/${result.args ? 'run_results' : 'sources'}.json`]: result,
    'target/manifest.json': manifest
  }
}

/** Runs the gate in `cwd`. Returns the report after a JSON round trip, with `exitCode` added. */
export async function runGateInDirectory(cwd, results, { now = NOW, ...options } = {}) {
  touchResultFiles(cwd, now)
  const { report, exitCode } = await runGate({ results, ...options }, { cwd, now, isMerged: true })
  return { ...JSON.parse(JSON.stringify(report)), exitCode }
}

/** Runs the gate in a new workspace that contains `files`. `results` selects all of them by default. */
export const runGateOnFiles = (files, results = '.', options = {}) =>
  runGateInDirectory(createWorkspace(files).dir, results, options)

/** Runs the gate on one file's content. */
export const runGateOnContent = (
  content,
  options,
  name = typeof content === 'string' ? 'out.log' : 'out.json'
) => runGateOnFiles({ [name]: content }, name, options)

export const runGateOnFixture = (name, options) => runGateOnContent(readFixture(name), options, name)

export const getAllRecords = (report) =>
  ['blockers', 'warnings', 'ratcheted', 'overridden', 'passed', 'skipped'].flatMap(
    (category) => report[category]
  )

/** The names of the evidence blockers. */
export const getEvidenceBlockerNames = (report) =>
  report.blockers.filter(({ kind }) => kind === 'evidence').map(({ name }) => name)

/** Maps each record to an array of its `fields`, for comparison with a table. */
export const selectFields = (records, ...fields) =>
  records.map((record) => fields.map((field) => record[field]))

/** Sorts `records` for tests that do not assert the report's order. */
export const sortBySubject = (records) =>
  records.toSorted((a, b) => compareText(a.subject, b.subject) || compareText(a.check_id, b.check_id))
