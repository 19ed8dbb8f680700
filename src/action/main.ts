import { getInput } from '@actions/core'
import type { Runtime } from '../model/platform.ts'
import { runGate } from '../pipeline/run.ts'
import { createActionContext, openGitHubSession } from '../platforms/github/action-context.ts'
import { writeReports } from '../platforms/github/write-reports.ts'
import { computeInputsHash, getGateKey, readOptions, readOutputOptions } from './inputs.ts'

export async function main(runtime: Runtime): Promise<void> {
  const options = readOptions()
  const { comment, artifact, tickets, configError } = readOutputOptions(options)
  const session = await openGitHubSession(runtime, {
    token: getInput('github-token'),
    gateName: getInput('name'),
    gateKey: getGateKey(options, runtime.env),
    inputsHash: computeInputsHash(options),
    jobId: Number(getInput('job-id')) || undefined
  })
  const context = createActionContext(runtime, session, {
    canUpload: artifact !== 'none',
    hasTickets: tickets
  })
  const commandRuntime = { env: runtime.env, stdout: process.stdout, stderr: process.stderr }
  await runGate(
    options,
    { ...context, commandRuntime },
    {
      configError,
      writeReports: (result) => writeReports(result, session, { comment, artifact })
    }
  )
}
