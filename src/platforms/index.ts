import type { CiContext, CiPlatform, Runtime } from '../model/platform.ts'
import { genericPlatform } from './generic/index.ts'
import { githubPlatform } from './github/index.ts'

/** The first match is used. The CLI imports this list, so no entry may import the Actions toolkit. */
const PLATFORMS: readonly CiPlatform[] = [githubPlatform, genericPlatform]

export function loadCiContext(runtime: Runtime): CiContext {
  const platform = PLATFORMS.find((candidate) => candidate.detectEnvironment(runtime.env)) ?? genericPlatform
  return platform.loadContext(runtime)
}
