/** Adds thousands separators. `Intl.NumberFormat` is not used, because loading its locale data slows start-up. */
export const formatNumber = (value: number): string =>
  Math.abs(value) >= 1000 && Number.isInteger(value)
    ? String(value).replace(/\B(?=(\d{3})+$)/g, ',')
    : String(value)

export const formatCount = (value: number, singular: string, plural = `${singular}s`): string =>
  `${formatNumber(value)} ${value === 1 ? singular : plural}`

/** Uses more than `minDecimals` if `ratio` would otherwise be rounded to 0% or 100%. */
export function formatPercent(ratio: number, minDecimals = 1): string {
  for (let decimals = minDecimals; ; decimals++) {
    const rounded = Number((ratio * 100).toFixed(decimals))
    if ((rounded !== 0 && rounded !== 100) || rounded === ratio * 100 || decimals >= 6) return `${rounded}%`
  }
}

export function formatList(items: readonly string[], limit = 5): string {
  const visibleItems = items.slice(0, limit).join(', ')
  return items.length > limit
    ? `${visibleItems} and ${formatNumber(items.length - limit)} more`
    : visibleItems
}

export function truncateText(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`
}

export const quoteText = (text: string): string => `"${truncateText(text, 80)}"`

/** Compares by UTF-16 code unit, so the order does not depend on the locale. */
export const compareText = (a = '', b = ''): number => (a < b ? -1 : a > b ? 1 : 0)

export const sortUnique = (values: string[]): string[] => [...new Set(values)].sort()
