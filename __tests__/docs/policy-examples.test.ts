import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@jest/globals'
import { load } from 'js-yaml'
import { parsePolicy } from '../../src/config/parse-policy.ts'
import { parseRatchet } from '../../src/config/parse-ratchet.ts'
import { policySchema } from '../../src/model/policy-schema.ts'
import { ROOT } from '../support/process.ts'
import { validateWorkflow } from '../support/workflow.ts'

function extractYamlBlocks(page) {
  const text = readFileSync(join(ROOT, page), 'utf8')
  return [...text.matchAll(/^( *)(```+|~~~+) *ya?ml\b.*\n([^]*?)^ *\2/gim)].map(
    ({ 1: indent, 3: block, index }) => [
      `${page}:${text.slice(0, index).split('\n').length}`,
      block.replace(new RegExp(`^${indent}`, 'gm'), '')
    ]
  )
}

const hasKey = (value, ...keys) => keys.some((key) => Object.hasOwn(value ?? {}, key))

function validateDbtHook(hook) {
  const call = /^\{\{ (\w+\(\w*\)) \}\}$/.exec(hook)?.[1]
  if (!readFileSync(join(ROOT, 'dbt/dq_gate.sql'), 'utf8').includes(`macro ${call}`))
    throw new Error(`The hook ${hook} calls no macro of dbt/dq_gate.sql.`)
}

/** Throws unless the block is a valid example of a policy, ratchet file, dbt hook, workflow or step list. */
function validateExample(text) {
  const value = load(text)
  const [first] = Array.isArray(value) ? value : []
  if (hasKey(first, 'check_id')) return parseRatchet('example', text)
  if (hasKey(value, ...Object.keys(policySchema.properties))) return parsePolicy('example', text)
  if (hasKey(value, 'on-run-end')) return validateDbtHook(value['on-run-end'])
  const isSteps = hasKey(first, 'uses', 'run')
  if (!isSteps && !hasKey(value, 'jobs', 'steps', 'permissions', 'on'))
    throw new Error('The example is not a policy, ratchet file, workflow or list of steps.')
  const errors = validateWorkflow(isSteps ? { steps: value } : value)
  if (errors.length > 0) throw new Error(errors.join('\n'))
}

test.each(globSync(['README.md', 'docs/**/*.md'], { cwd: ROOT }).flatMap(extractYamlBlocks))(
  'the example at %s is valid',
  (_, text) => expect(() => validateExample(text)).not.toThrow()
)

test.each([
  ['rules: [{ match: {}, severity: eror }]', 'eror'],
  ['- { check_id: a, reason: b }', 'until'],
  ['- { uses: org/dq-gate@v1, with: { fail_on: any } }', 'no input fail_on'],
  ['jobs: { a: { steps: [{ uses: org/dq-gate@v1, with: { result: a } }] } }', 'no input result'],
  ['steps: [{ id: a, uses: org/dq-gate@v1 }, { run: "${{ steps.a.outputs.go }}" }]', 'no output go'],
  ['steps: [{ id: dbt, run: a }, { run: "${{ steps.dtb.outcome }}" }]', 'id dtb'],
  ['- { run: a, continue_on_error: true }', 'continue_on_error'],
  ['on-run-end: "{{ measure(results) }}"', 'calls no macro'],
  ['models: []', 'not a policy']
])('the example %j is rejected', (text, expectedMessage) =>
  expect(() => validateExample(text)).toThrow(expectedMessage)
)
