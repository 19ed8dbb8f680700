import { rmSync } from 'node:fs'
import { createActionCommand, createCliCommand, type Command, sampleCommand } from './measure.ts'
import { printRow, type Sample } from './report.ts'
import {
  type ResultGenerator,
  RESULT_GENERATORS,
  generateGxStore,
  type GeneratorOptions,
  DEFAULT_OPTIONS
} from './result-generators.ts'

type GeneratedResults = ReturnType<ResultGenerator>

const SIZES = [10_000, 100_000] as const
/** The maximum time ratio for a tenfold larger input. */
const GROWTH_GOAL = 12

const VARIANTS: Record<string, GeneratorOptions> = {
  'all failing': { ...DEFAULT_OPTIONS, failEvery: 1 },
  'all failing, long messages': { ...DEFAULT_OPTIONS, failEvery: 1, messageLength: 1000 },
  'non-ASCII': { ...DEFAULT_OPTIONS, sampleText: '注文_größe' }
}

const createScaleActionCommand = ({ directory, path }: GeneratedResults): Command =>
  createActionCommand('action', directory, { results: path, 'max-age': 'off' })

/** Compares one run at the larger of `sizes` with one at the smaller. The goal is too wide to need a median. */
async function measureGrowth(
  title: string,
  generateResults: (size: number) => GeneratedResults,
  createCommand = createScaleActionCommand,
  sizes: readonly [number, number] = SIZES
): Promise<void> {
  const measureSize = async (size: number): Promise<Sample & { label: string }> => {
    const results = generateResults(size)
    const sample = await sampleCommand(createCommand(results))
    rmSync(results.directory, { recursive: true })
    return { ...sample, label: size.toLocaleString('en') }
  }
  const [small, large] = [await measureSize(sizes[0]), await measureSize(sizes[1])]
  const goal = { label: `time ${GROWTH_GOAL}x`, limit: GROWTH_GOAL, value: large.wall / small.wall }
  printRow(`${large.label} ${title}`, large, [goal], { ...small, label: `the same with ${small.label}` })
}

const generateResults = (name: string, size: number, options: GeneratorOptions): GeneratedResults =>
  (RESULT_GENERATORS[name] as ResultGenerator)(size, options)

export async function measureScale(): Promise<void> {
  for (const name of Object.keys(RESULT_GENERATORS))
    await measureGrowth(`checks in ${name}: action`, (size) => generateResults(name, size, DEFAULT_OPTIONS))

  for (const [variantName, options] of Object.entries(VARIANTS)) {
    const hasLongMessages = options.messageLength > DEFAULT_OPTIONS.messageLength
    for (const name of hasLongMessages ? ['custom JSON'] : ['dbt', 'Soda v3 log'])
      await measureGrowth(`checks in ${name}, ${variantName}: action`, (size) =>
        generateResults(name, size, options)
      )
  }

  for (const format of ['json', 'markdown', 'html', 'junit']) {
    await measureGrowth(
      `checks in custom JSON, one in five failing: CLI with --${format}`,
      (size) => generateResults('custom JSON', size, { ...DEFAULT_OPTIONS, failEvery: 5 }),
      ({ directory, path }) =>
        createCliCommand('CLI', directory, [path, '--max-age=off', `--${format}=report`])
    )
  }
  await measureGrowth('files of 20 checks in a GX store: action', generateGxStore, undefined, [500, 5000])
}
