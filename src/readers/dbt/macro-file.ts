import { posix } from 'node:path'
import macroText from '../../generated/dbt-macros.cjs'
import type { EngineStep } from '../../model/project.ts'

const HOOK = '"{{ dq_gate_measure_relations(results) }}"'

/** Returns the macro file for the project whose dbt_project.yml is at `projectPath` and contains `projectText`. */
export function createMacroFile(projectPath: string, projectText: string): EngineStep['macroFile'] {
  const macroDirectory = /^macro-paths:\s*[[-] *["']?([\w-][\w/-]*)/m.exec(projectText)?.[1] ?? 'macros'
  return {
    path: posix.join(posix.dirname(projectPath), macroDirectory, 'dq_gate.sql'),
    text: macroText,
    todo: projectText.includes('dq_gate_measure_relations')
      ? undefined
      : `Add the hook ${HOOK} to on-run-end in ${projectPath}.`
  }
}
