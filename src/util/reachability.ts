/** Returns the node indexes in topological order. Nodes on a cycle, or downstream of one, are omitted. */
function sortTopologically(edges: number[][]): number[] {
  const inDegrees = new Int32Array(edges.length)
  for (const targets of edges) for (const target of targets) inDegrees[target] = (inDegrees[target] ?? 0) + 1
  const order = [...edges.keys()].filter((node) => inDegrees[node] === 0)
  for (const node of order) {
    for (const target of edges[node] ?? [])
      if ((inDegrees[target] = (inDegrees[target] ?? 0) - 1) === 0) order.push(target)
  }
  return order
}

/**
 * For each set of node ids in `starts`, counts the reachable nodes that satisfy `shouldCount`, and lists those that
 * satisfy `shouldList`. The start nodes are included. A bit mask lets 32 sets share one pass over the graph.
 */
export function computeReachability(
  starts: string[][],
  getSuccessors: (id: string) => string[],
  shouldCount: (id: string) => boolean,
  shouldList: (id: string) => boolean,
  maxListed: number
): { count: number; listed: string[]; listedCount: number }[] {
  const indexes = new Map<string, number>()
  const getIndex = (id: string): number => indexes.get(id) ?? indexes.set(id, indexes.size).size - 1
  const startNodes = starts.map((ids) => ids.map(getIndex))
  const edges: number[][] = []
  for (const id of indexes.keys()) edges.push(getSuccessors(id).map(getIndex))
  const ids = [...indexes.keys()]
  const [isCounted, isListed] = [ids.map(shouldCount), ids.map(shouldList)]
  const order = sortTopologically(edges)

  const results = starts.map(() => ({ count: 0, listed: [] as string[], listedCount: 0 }))
  const masks = new Int32Array(ids.length)
  for (let batch = 0; batch < starts.length; batch += 32) {
    masks.fill(0)
    startNodes
      .slice(batch, batch + 32)
      .forEach((nodes, bit) => nodes.forEach((node) => (masks[node] = (masks[node] ?? 0) | (1 << bit))))
    for (const node of order) {
      const mask = masks[node] ?? 0
      if (mask === 0) continue
      for (const target of edges[node] ?? []) masks[target] = (masks[target] ?? 0) | mask
      for (let bits = mask; bits !== 0; bits &= bits - 1) {
        const result = results[batch + 31 - Math.clz32(bits & -bits)] as (typeof results)[number]
        if (isCounted[node]) result.count++
        if (isListed[node] && result.listedCount++ < maxListed) result.listed.push(ids[node] ?? '')
      }
    }
  }
  return results
}
