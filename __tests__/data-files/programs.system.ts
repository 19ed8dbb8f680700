import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from '@jest/globals'
import {
  BRITAIN,
  buildTableSql,
  buildDatabase,
  FAULTY_SURVEY,
  createFileProject
} from '../support/data-files.ts'
import { CLI, spawnCli } from '../support/entry-points.ts'
import { executeProcess, ROOT } from '../support/process.ts'

const { GDAL } = process.env

test('GDAL accepts both outputs of a partitioned GeoPackage, queries their spatial index, and can append rows', async () => {
  const tests = [
    { type: 'extent', table: 'parcels', bbox: BRITAIN },
    { type: 'range', table: 'observations', column: 'surveyed_on', max: 'today' }
  ]
  const project = createFileProject({
    path: 'in.gpkg',
    publish: 'kept.gpkg',
    quarantine: 'rejected.gpkg',
    on_fail: 'write_valid_only',
    tests
  })
  await project.runGate(FAULTY_SURVEY)
  async function runGdal(program, ...args) {
    const env = { PROJ_DATA: join(GDAL, '../share/proj') }
    const { code, stdout, stderr } = await executeProcess(join(GDAL, program), args, {
      cwd: project.dir,
      env
    })
    expect([code, stderr]).toEqual([0, ''])
    return stdout
  }
  const describeLayers = async (...args) =>
    JSON.parse(await runGdal('ogrinfo', '-json', ...args)).layers.map(({ featureCount, geometryFields }) => [
      featureCount,
      geometryFields[0].extent
    ])

  for (const outputPath of ['kept.gpkg', 'rejected.gpkg'])
    await runGdal(
      'python',
      '-m',
      'osgeo_utils.samples.validate_gpkg',
      '--extra',
      '--warning-as-error',
      outputPath
    )
  expect(await describeLayers('kept.gpkg')).toEqual([
    [41, [-2.5, 52.3, -2.461, 52.323]],
    [60, expect.any(Array)]
  ])
  expect(await describeLayers('rejected.gpkg')).toEqual([
    [1, [52.32, -2.5, 52.324, -2.497]],
    [1, [-2.4981, 52.3014, -2.4981, 52.3014]]
  ])
  const countFeaturesInBox = async (...box) =>
    (await describeLayers('-spat', ...box.map(String), 'kept.gpkg', 'parcels'))[0][0]
  expect([await countFeaturesInBox(-3, 52.3195, 0, 53), await countFeaturesInBox(52, -3, 53, -2)]).toEqual([
    1, 0
  ])
  await runGdal('ogr2ogr', '-append', 'kept.gpkg', 'rejected.gpkg', 'parcels')
  expect(await countFeaturesInBox(52, -3, 53, -2)).toBe(1)
})

test("SpatiaLite's functions accept GeoPackage geometries", async () => {
  const query = 'SELECT fid FROM parcels WHERE ST_IsValid(geom) = 1 AND ST_X(ST_Centroid(geom)) > 50'
  const project = createFileProject({ path: 'a.gpkg', spatialite: true, tests: [{ type: 'sql', query }] })
  project.write({ 'a.gpkg': FAULTY_SURVEY })
  const { stdout } = await spawnCli(['check'], {
    cwd: project,
    env: { LD_LIBRARY_PATH: join(GDAL, '../lib') }
  })
  expect(stdout).toContain('1 row breaks the rule (row 41)')
})

const MOUNT_NAMESPACE_FLAGS = ['--map-root-user', '--mount']
const canMount =
  spawnSync('unshare', [...MOUNT_NAMESPACE_FLAGS, 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0
const testWithMounts = canMount ? test : test.skip

testWithMounts(
  'on another file system that is full, the old file is intact until space is freed',
  async () => {
    const project = createFileProject({ path: 'a.db', publish: 'site/a.db' })
    project.write({
      'old.db': buildDatabase(buildTableSql('orders', 5000)),
      'new.db': buildDatabase(buildTableSql('orders', 5001))
    })
    const script = `
    mkdir site && mount -t tmpfs -o size=300k none site
    gate() { cp "$1" a.db; "$NODE" "$CLI" check >&2; echo "exit $?"; cmp -s site/a.db "$2" && echo "$2" $(ls -A site); }
    gate old.db old.db
    head -c 160k /dev/zero >site/filler
    gate new.db old.db
    rm site/filler
    gate new.db new.db`
    const env = { NODE: process.execPath, CLI }
    const { stdout, stderr } = await executeProcess(
      'unshare',
      [...MOUNT_NAMESPACE_FLAGS, 'sh', '-c', script],
      {
        cwd: project.dir,
        env
      }
    )
    expect(stdout.trim().split('\n')).toEqual([
      'exit 0',
      'old.db a.db a.db.manifest.json',
      'exit 2',
      'old.db a.db a.db.manifest.json filler',
      'exit 0',
      'new.db a.db a.db.manifest.json'
    ])
    expect(stderr).toContain('the disk is full')
  }
)

test('reload.py returns corrected rows to the delivery, with formulas as they were typed', async () => {
  const tests = [{ type: 'range', column: 'amount', min: 0, on_fail: 'quarantine' }]
  const project = createFileProject({ path: 'a.csv', publish: 'out.csv', quarantine: 'q.csv', tests })
  await project.runGate("amount,note\n1,'=kept\n2,b\n-3,=1+1\n-4,'@x\n")
  project.write({ 'q.csv': project.read('q.csv').replace(/^-/gm, '') })
  const args = [join(ROOT, 'examples/vendor-feed/reload.py'), 'out.csv', 'q.csv', 'a.csv']
  await executeProcess('python3', args, { cwd: project.dir, env: { PATH: process.env.PATH } })
  expect((await project.runGate()).verdict).toBe('go')
  expect([project.read('out.csv').trim().split('\r\n'), project.has('q.csv')]).toEqual([
    ['amount,note', "1,'=kept", '2,b', '3,=1+1', "4,'@x"],
    false
  ])
})
