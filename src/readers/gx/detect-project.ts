import { posix } from 'node:path'
import type { EngineStep, RepositoryFiles } from '../../model/project.ts'
import { quoteShellArgument } from '../../util/shell.ts'
import { filterPaths } from '../shared/project-files.ts'

/**
 * GX has no CLI, so the steps run the project's scripts, or else its stored checkpoints.
 * Each script is a separate command, so that each has its own exit code.
 */
export function detectProject(files: RepositoryFiles): EngineStep[] {
  const [configPath] = filterPaths(files, (_, path) => posix.basename(path) === 'great_expectations.yml')
  const scripts = filterPaths(
    files,
    (text, path) =>
      path.endsWith('.py') &&
      /^(import|from) great_expectations/m.test(text) &&
      /\.(run|run_checkpoint|validate)\(/.test(text)
  )
  const isVersion0 = /^config_version: *3/m.test(files.get(configPath ?? '') ?? '')
  const contextDirectory = configPath && posix.dirname(configPath)
  const validationStore = contextDirectory && posix.join(contextDirectory, 'uncommitted/validations')
  const step = {
    id: 'gx',
    packages: [isVersion0 ? 'great-expectations<1' : 'great-expectations'],
    // GX 1.x requires Python < 3.15. GX 0.18 supports up to 3.11.
    maxPythonMinorVersion: isVersion0 ? 11 : 14,
    requirement: /^great[-_]expectations/im
  }
  if (validationStore && scripts.length === 0) {
    const program = [
      'import great_expectations as gx',
      `context = gx.get_context(context_root_dir=${JSON.stringify(contextDirectory)})`,
      isVersion0
        ? '[context.run_checkpoint(name) for name in context.list_checkpoints()]'
        : '[checkpoint.run() for checkpoint in context.checkpoints.all()]'
    ]
    // The program exits with 0 on failed checks. Exit code 126 marks any other exit as a crash.
    const commands = [`python -c ${quoteShellArgument(program.join('; '))} || exit 126`]
    const todo = 'Install the driver of any database that GX connects to.'
    return [
      {
        ...step,
        title: 'Great Expectations',
        commands,
        results: validationStore,
        invocation: { pattern: /\bgreat_expectations\b.*checkpoint/, hasDefaultOutput: true },
        todo
      }
    ]
  }
  return scripts.map((script, index) => {
    const results = validationStore ?? `gx-results${index > 0 ? `-${index + 1}` : ''}.json`
    const saveInstruction = ` Make it save [r.to_json_dict() for r in result.run_results.values()] as ${results}.`
    return {
      ...step,
      title: `Great Expectations in ${script}`,
      commands: [`python ${quoteShellArgument(script)}`],
      results,
      invocation: {
        pattern: new RegExp(`\\bpython.*\\b${RegExp.escape(posix.basename(script))}`),
        sourcePath: script,
        hasDefaultOutput: true
      },
      todo: `Add the arguments and packages that ${script} requires.${validationStore ? '' : saveInstruction}`
    }
  })
}
