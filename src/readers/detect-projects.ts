import type { EngineStep, ProjectContext, RepositoryFiles } from '../model/project.ts'
import type { ResultReader } from '../model/reader.ts'
import { compareText } from '../util/format.ts'
import { READERS } from './registry.ts'
import { filterPaths } from './shared/project-files.ts'

/** Pinned engine releases may predate the latest Python. Every release in docs/versions.md supports 3.12. */
const PINNED_PYTHON_MINOR_VERSION = 12

/** Returns the readers that implement `detectProject`, by id. */
export const listProjectReaders = (): ResultReader[] =>
  READERS.filter((reader) => 'detectProject' in reader).sort((a, b) => compareText(a.id, b.id))

/** Installs from the shortest requirements path that lists the engine, to use the project's pinned versions. */
function applyRequirementsFile(step: EngineStep, files: RepositoryFiles): EngineStep {
  const paths = filterPaths(files, (text, path) => path.endsWith('.txt') && step.requirement.test(text))
  const [path] = paths.sort((a, b) => a.length - b.length)
  if (!path) return step
  const maxPythonMinorVersion = Math.min(step.maxPythonMinorVersion ?? Infinity, PINNED_PYTHON_MINOR_VERSION)
  const requirements = (files.get(path) ?? '').toLowerCase().replaceAll('_', '-')
  const drivers = step.driverPackage && !requirements.includes(step.driverPackage) ? [step.driverPackage] : []
  return { ...step, packages: ['-r', path, ...drivers], maxPythonMinorVersion }
}

/** Returns the workflow steps for every engine project in `files`, with unique ids. */
export async function detectProjects(files: RepositoryFiles, context: ProjectContext): Promise<EngineStep[]> {
  const steps: EngineStep[] = []
  const countsById = new Map<string, number>()
  for (const reader of listProjectReaders()) {
    for (const step of (await reader.detectProject?.(files, context)) ?? []) {
      const occurrence = (countsById.get(step.id) ?? 0) + 1
      countsById.set(step.id, occurrence)
      const id = occurrence === 1 ? step.id : `${step.id}_${occurrence}`
      steps.push({ ...applyRequirementsFile(step, files), id })
    }
  }
  return steps.sort((a, b) => Number(b.buildsTables ?? false) - Number(a.buildsTables ?? false))
}
