import { posix } from 'node:path'
import type { BaseCommitStep, EngineStep, ProjectContext, RepositoryFiles } from '../../model/project.ts'
import { toObject } from '../../util/json.ts'
import { quoteShellArgument } from '../../util/shell.ts'
import { createSecretVariables, filterPaths, parseYamlObject } from '../shared/project-files.ts'
import { createMacroFile } from './macro-file.ts'
import { type DbtProfile, findProfile, listRequiredVariables, resolveDefault } from './profile.ts'

const PRODUCTION_TARGET = /^(prod|production|prd)$/i
/** The package "dbt" is dbt 2, which includes its adapters. */
const DBT_2_REQUIREMENT = /^dbt *(?:[=>~]|$)/im
const CREDENTIAL_KEY = /pass|token|secret|key/i

const listTargets = (profile: DbtProfile | undefined): string[] => Object.keys(profile?.outputs ?? {})

const findProductionTarget = (profile: DbtProfile | undefined): string | undefined =>
  listTargets(profile).find((name) => PRODUCTION_TARGET.test(name))

/** Prefers "ci", then the default target. Production is the last choice, because pull requests build into it. */
function selectTarget(profile: DbtProfile | undefined): string | undefined {
  const names = listTargets(profile)
  const candidates = [
    ...names.filter((name) => /^ci$/i.test(name)),
    ...names.filter((name) => name === profile?.defaultTarget),
    ...names
  ]
  return candidates.find((name) => !PRODUCTION_TARGET.test(name)) ?? candidates[0]
}

/** `dbt parse` opens no connection, so it gets no production credentials. */
function createParseVariables(output: unknown): Record<string, string> {
  const entries = Object.entries(toObject(output)).filter(([key]) => CREDENTIAL_KEY.test(key))
  return {
    ...createSecretVariables(listRequiredVariables(output)),
    ...Object.fromEntries(listRequiredVariables(entries).map((name) => [name, 'unused']))
  }
}

function describeProfileSetup(
  profile: DbtProfile | undefined,
  directory: string,
  isSlim: boolean
): string | undefined {
  const path = posix.join(profile?.directory ?? directory, 'profiles.yml')
  const instructions = [
    profile?.directory === undefined &&
      `Commit ${path}, with a CI target as its default and with credentials from env_var().`,
    !profile && 'Add the dbt adapter to "pip install" in the workflow.',
    profile?.directory !== undefined &&
      PRODUCTION_TARGET.test(selectTarget(profile) ?? '') &&
      `Add the target "ci" to ${path}, because pull requests must not build into production.`,
    isSlim &&
      !(profile?.directory && findProductionTarget(profile)) &&
      `Add the target "prod" to ${path}. Until slim CI can defer to it, every run builds the whole project.`
  ]
  return instructions.filter(Boolean).join(' ') || undefined
}

function createStep(
  path: string,
  index: number,
  files: RepositoryFiles,
  context: ProjectContext
): EngineStep {
  const directory = posix.dirname(path)
  const project = parseYamlObject(files.get(path))
  const profile = findProfile(directory, resolveDefault(project.profile), files, context)
  const committedProfile = profile?.directory === undefined ? undefined : profile
  const adapter = resolveDefault(toObject(profile?.outputs[selectTarget(profile) ?? '']).type)
  const driverPackage = adapter && /^\w+$/.test(adapter) ? `dbt-${adapter}` : undefined
  const isVersion2 =
    filterPaths(files, (text, name) => name.endsWith('.txt') && DBT_2_REQUIREMENT.test(text)).length > 0

  const profilesDirectory = posix.relative(directory, profile?.directory ?? directory)
  const formatFlags = (target: string | undefined): string =>
    (target === undefined ? '' : ` --target ${quoteShellArgument(target)}`) +
    (profilesDirectory && ` --profiles-dir ${quoteShellArgument(profilesDirectory)}`)
  const selectedTarget = selectTarget(committedProfile)
  // A missing target fails the command, which is safer than the default.
  const target = PRODUCTION_TARGET.test(selectedTarget ?? '') ? 'ci' : selectedTarget
  const hasPackages = ['packages.yml', 'dependencies.yml'].some((name) =>
    files.has(posix.join(directory, name))
  )
  const installCommands = hasPackages ? ['dbt deps'] : []

  const slimVariable = `SLIM_FLAGS${index > 0 ? `_${index + 1}` : ''}`
  const productionTarget = findProductionTarget(committedProfile) ?? 'prod'
  const baseCommitStep: BaseCommitStep = {
    commands: [
      ...installCommands,
      `dbt parse${formatFlags(productionTarget)} --target-path target`,
      `echo "${slimVariable}=--select state:modified+ --defer --state $PWD/target" >>"$GITHUB_ENV"`
    ],
    env: createParseVariables(committedProfile?.outputs[productionTarget])
  }
  const flags = formatFlags(target) + (context.isSlim ? ` $${slimVariable}` : '')
  // With --favor-state, "dbt test" would test the production copy of the changed models.
  const buildFlags = flags + (context.isSlim ? ` \${${slimVariable}:+--favor-state}` : '')
  return {
    id: 'dbt',
    title: directory === '.' ? 'dbt' : `dbt in ${directory}`,
    packages: ['dbt-core', ...(driverPackage ? [driverPackage] : [])],
    driverPackage: isVersion2 ? undefined : driverPackage,
    requirement: /^dbt(?![a-z\d])/im,
    buildsTables: true,
    workingDirectory: directory === '.' ? undefined : directory,
    // A single "dbt build" would skip everything downstream of a failure that the gate tolerates.
    commands: [
      ...installCommands,
      `dbt build --exclude-resource-type test --exclude-resource-type unit_test${buildFlags}`,
      `dbt test${flags}`
    ],
    env: createSecretVariables(listRequiredVariables([project, committedProfile?.outputs[target ?? '']])),
    results: posix.join(directory, resolveDefault(project['target-path']) ?? 'target', 'run_results.json'),
    invocation: {
      pattern: /\bdbt(?: +-\S+)* +(?:build|test)\b/,
      sourcePath: directory,
      outputPattern: /--target-path[ =]["']?([^\s"']+)/,
      outputFileName: 'run_results.json',
      hasDefaultOutput: true
    },
    baseCommitStep: context.isSlim ? baseCommitStep : undefined,
    macroFile: createMacroFile(path, files.get(path) ?? ''),
    todo: describeProfileSetup(profile, directory, context.isSlim)
  }
}

export const detectProject = (files: RepositoryFiles, context: ProjectContext): EngineStep[] =>
  filterPaths(files, (_, path) => posix.basename(path) === 'dbt_project.yml').map((path, index) =>
    createStep(path, index, files, context)
  )
