import { expect, test } from '@jest/globals'
import { detectProjects } from '../../src/readers/detect-projects.ts'
import { readRepositoryFiles } from '../../src/readers/repository-files.ts'
import { createWorkspace } from '../support/workspace.ts'

const detectSteps = (files) =>
  detectProjects(readRepositoryFiles(createWorkspace(files).dir), {
    isSlim: false,
    env: {},
    readFile: () => undefined
  })

test('each data contract gets a step that installs the driver of its first server', async () => {
  const steps = await detectSteps({
    'a.odcs.yaml': 'kind: DataContract\nid: a\nservers:\n- server: prod\n  type: postgresql\nschema: []\n',
    'old/datacontract.yaml': 'dataContractSpecification: 1.1.0\nmodels:\n  orders:\n    type: table\n',
    'deployment.yaml': 'kind: Deployment\n'
  })
  expect(steps).toMatchObject([
    {
      packages: ['datacontract-cli[postgres]'],
      commands: ['datacontract test a.odcs.yaml --output datacontract-1.json --output-format json'],
      results: 'datacontract-1.json',
      todo: undefined
    },
    {
      id: 'datacontract_2',
      packages: ['datacontract-cli[all]'],
      todo: expect.stringContaining('Add "servers"')
    }
  ])
})

test('each Frictionless package gets a step, and an npm package does not', async () => {
  const steps = await detectSteps({
    'data/datapackage.json': { resources: [{ path: 'orders.xlsx' }] },
    'shop.package.yaml': 'resources:\n  - path: orders.csv\n',
    'package.json': { resources: [] }
  })
  expect(steps).toMatchObject([
    {
      packages: ['frictionless[excel]'],
      commands: [
        'frictionless validate data/datapackage.json --type package --json > data/frictionless-1.json'
      ]
    },
    { packages: ['frictionless'], results: 'frictionless-2.json' }
  ])
})
