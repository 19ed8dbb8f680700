import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join, matchesGlob } from 'node:path'

const { env } = process
const getInput = (name) => env[`INPUT_${name.toUpperCase()}`]

const runId = getInput('github-token') ? getInput('run-id') : env.GITHUB_RUN_ID
const artifacts = await (await fetch(`${env.GITHUB_API_URL}/unzipped/${runId}`)).json()
const selectedArtifacts = artifacts.filter(({ name }) =>
  matchesGlob(name, getInput('name') || getInput('pattern'))
)
if (getInput('name') && selectedArtifacts.length === 0)
  throw new Error(`Artifact not found for name: ${getInput('name')}`)

for (const { name, files } of selectedArtifacts) {
  for (const [file, text] of Object.entries(files)) {
    const path = join(getInput('path'), selectedArtifacts.length === 1 ? '' : name, file)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, text)
  }
}
