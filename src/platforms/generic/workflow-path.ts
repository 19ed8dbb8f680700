import type { Environment } from '../../model/platform.ts'

/** `GITHUB_WORKFLOW_REF` has the form <owner>/<repository>/<path>@<ref>. `CI_CONFIG_PATH` is GitLab's. */
export const readWorkflowPath = (env: Environment): string | undefined =>
  /^[^/]+\/[^/]+\/([^@]+)/.exec(env.GITHUB_WORKFLOW_REF ?? '')?.[1] ?? env.CI_CONFIG_PATH
