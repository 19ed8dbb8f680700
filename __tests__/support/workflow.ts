import { ACTION } from './runner.ts'

const STEP_KEY = /^(id|name|if|uses|run|with|env|shell|working-directory|continue-on-error|timeout-minutes)$/

const isGateStep = (step) => /\/dq-gate@/.test(step?.uses ?? '')

function* validateJob({ steps = [] }) {
  for (const step of steps) {
    if ('uses' in step === 'run' in step) yield 'A step must have exactly one of "uses" and "run".'
    for (const key of Object.keys(step)) if (!STEP_KEY.test(key)) yield `Unknown step key "${key}".`
    for (const input of Object.keys((isGateStep(step) && step.with) || {}))
      if (!(input in ACTION.inputs)) yield `The action has no input ${input}.`
  }
  // An excerpt without any `id` omits the steps that it references.
  if (!steps.some(({ id }) => id)) return
  for (const [, id, output] of JSON.stringify(steps).matchAll(/\bsteps\.([\w-]+)\.(?:outputs\.([\w-]+))?/g)) {
    const step = steps.find((candidate) => candidate.id === id)
    if (!step) yield `No step has the id ${id}.`
    if (isGateStep(step) && output && !(output in ACTION.outputs)) yield `The action has no output ${output}.`
  }
}

/** Validates the steps of a parsed workflow or job against action.yml, and returns the error messages. */
export const validateWorkflow = (workflow) =>
  Object.values(workflow.jobs ?? { workflow }).flatMap((job) => [...validateJob(job)])
