/** Stryker numbers mutants in source order, so mutants whose ids differ by at most this are in nearby code. */
const NEIGHBOR_DISTANCE = 30

/**
 * Returns `candidates` with the likeliest killers per CPU millisecond first. A test scores for each nearby mutant
 * that it has killed, or that it covers and few other tests do. A test that covers little other code ranks higher.
 */
function rankTests(mutantId, candidates, { tests, testsByMutant, killersByMutant }) {
  const scores = new Float64Array(tests.length)
  for (let id = mutantId - NEIGHBOR_DISTANCE; id <= mutantId + NEIGHBOR_DISTANCE; id++) {
    const proximity = 1 / (2 + Math.abs(id - mutantId))
    const coveringTests = testsByMutant.get(id) ?? []
    for (const test of coveringTests) scores[test.id] += proximity / coveringTests.length
    if (killersByMutant.has(id)) scores[killersByMutant.get(id).id] += proximity
  }
  const getRank = ({ id, cpuMs, mutantIds }) => scores[id] / (2 + cpuMs) / mutantIds.length
  return candidates.toSorted((a, b) => getRank(b) - getRank(a))
}

/** Returns the tests to run for `mutantId`, in order, until their CPU time in the dry run exceeds `budgetMs`. */
export function* selectTests(mutantId, candidates, coverage, budgetMs) {
  for (const test of rankTests(mutantId, candidates, coverage)) {
    yield test
    budgetMs -= test.cpuMs
    if (budgetMs < 0) return
  }
}
