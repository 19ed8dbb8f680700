import { compareText } from '../../util/format.ts'
import type { Octokit } from './api.ts'
import type { Workflow } from './workflow.ts'

export type Artifact = Awaited<ReturnType<Octokit['rest']['actions']['getArtifact']>>['data']

const PAGE_SIZE = 100
const MAX_PAGES = 50

/** An incomplete search must not be reported as "no history". Status 400 prevents a retry. */
export const createSearchLimitError = (name: string): Error =>
  Object.assign(
    new Error(
      `Search limit reached: no artifact named ${name} from a push, schedule or manual run was found. Delete the other artifacts with that name, or change "name" to start a new history.`
    ),
    { status: 400 }
  )

const compareNewestFirst = (a: Artifact, b: Artifact): number =>
  compareText(b.created_at ?? '', a.created_at ?? '') || b.id - a.id

/** 1 if `artifacts` is sorted newest first, by id or by creation time; -1 if oldest first; otherwise 0. */
function detectSortDirection(artifacts: Artifact[]): number {
  const orders = [(a: Artifact, b: Artifact): number => b.id - a.id, compareNewestFirst]
  const isSorted = (sign: number): boolean =>
    orders.some((order) =>
      artifacts.every((artifact, index) => sign * order(artifacts[index - 1] ?? artifact, artifact) <= 0)
    )
  return [1, -1].find(isSorted) ?? 0
}

/**
 * Yields the artifacts named `name` in batches, newest first. GitHub does not guarantee an order, so it is
 * inferred from the first page. If that page is unsorted, every page is fetched.
 */
export async function* listArtifactsByName(
  octokit: Octokit,
  { owner, repo }: Workflow,
  name: string
): AsyncGenerator<Artifact[]> {
  const fetchPage = async (page: number): Promise<{ total_count: number; artifacts: Artifact[] }> =>
    (await octokit.rest.actions.listArtifactsForRepo({ owner, repo, name, per_page: PAGE_SIZE, page })).data
  const { total_count, artifacts: firstPage } = await fetchPage(1)
  const loadPage = async (page: number): Promise<Artifact[]> =>
    page === 1 ? firstPage : (await fetchPage(page)).artifacts
  const pages = Array.from(
    { length: Math.max(1, Math.ceil(total_count / PAGE_SIZE)) },
    (_, index) => index + 1
  )
  const order = detectSortDirection(firstPage)
  if (order === 0) {
    if (pages.length > MAX_PAGES) throw createSearchLimitError(name)
    yield (await Promise.all(pages.map(loadPage))).flat().sort(compareNewestFirst)
    return
  }
  for (const page of (order > 0 ? pages : pages.toReversed()).slice(0, MAX_PAGES))
    yield (await loadPage(page)).toSorted(compareNewestFirst)
  if (pages.length > MAX_PAGES) throw createSearchLimitError(name)
}
