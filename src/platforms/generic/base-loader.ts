import type { CiContext, Environment } from '../../model/platform.ts'

/** `platformRefs` are revisions of the base that take precedence over those in `env`. */
export const createGitBaseLoader =
  (env: Environment, platformRefs: string[] = []): NonNullable<CiContext['loadBaseCommit']> =>
  async (directory) =>
    (await import('./git-base.ts')).loadGitBase(directory, env, platformRefs)
