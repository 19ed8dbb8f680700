// Runs in the browser. scripts/generate.ts embeds it without bundling, so it can import only types.
import type { EntryRow, EntryTable } from '../entry.ts'

type Detail = [label?: string, text?: string, className?: string, url?: string]

interface Entry extends Partial<
  Record<'engine' | 'name' | 'subject' | 'dataset' | 'failures' | 'owner' | 'reason', string>
> {
  categoryIndex: number
  details: Detail[]
}

/** Rows are rendered in pages, so rendering time does not depend on the number of checks. */
const PAGE_SIZE = 25
/** Filter value for checks without the field. Sanitized values never start with a space. */
const NO_VALUE = ' none'
const FILTER_FIELDS = ['engine', 'dataset', 'owner'] as const

const getElement = (id: string): HTMLElement => document.getElementById(id) as HTMLElement
const form = getElement('filters') as HTMLFormElement
const getFormField = (name: string): HTMLInputElement => form.elements.namedItem(name) as HTMLInputElement
const categoryInputs = new Map(
  [...form.querySelectorAll<HTMLInputElement>('[type=radio]')].map((input) => [input.value, input])
)
const { texts, rows: entryRows } = JSON.parse(getElement('entries').textContent) as EntryTable

function decodeEntry([categoryIndex, ...textIndexes]: EntryRow): Entry {
  const [engine, name, subject, dataset, failures, owner, reason, ...detailTexts] = textIndexes.map(
    (index) => texts[index] || undefined
  )
  const details: Detail[] = []
  while (detailTexts.length > 0) details.push(detailTexts.splice(0, 4) as Detail)
  return { categoryIndex, engine, name, subject, dataset, failures, owner, reason, details }
}

const entries = entryRows.map(decodeEntry)
const formatNumber = (value: number): string => value.toLocaleString('en')

let matchingEntries = entries
let renderedCount = 0

/** String children become text nodes, never markup. */
function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string | undefined)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag)
  if (className) element.className = className
  element.append(...children.filter((child) => child !== undefined))
  return element
}

/** Inserts a line break opportunity after each dot and underscore. */
const insertWordBreaks = (name = ''): (Node | string)[] =>
  name.split(/(?<=[._])/).flatMap((part) => [part, createElement('wbr', '')])

function renderDetail([label, text, className, url]: Detail): Node[] {
  const content = url ? Object.assign(createElement('a', '', text), { href: url }) : text
  return [
    createElement('dt', '', label),
    createElement('dd', '', createElement(className ? 'code' : 'span', className ?? '', content))
  ]
}

function renderRow(entry: Entry): HTMLTableRowElement {
  const { category = '', label } = categoryInputs.get(String(entry.categoryIndex))?.dataset ?? {}
  const toggle = createElement('button', `mark ${category}`, label)
  toggle.ariaExpanded = 'false'
  toggle.ariaLabel = [label, entry.name, entry.subject].filter(Boolean).join(', ')
  const summary = createElement(
    'tr',
    'check',
    createElement('td', '', toggle),
    createElement('td', '', entry.engine),
    createElement('td', 'name', ...insertWordBreaks(entry.subject)),
    createElement('td', '', ...insertWordBreaks(entry.name)),
    createElement('td', 'number', entry.failures),
    createElement('td', '', entry.owner),
    createElement('td', '', entry.reason)
  )
  summary.addEventListener('click', ({ target }) => {
    // Ignore the click that ends a text selection.
    if (target !== toggle && !getSelection()?.isCollapsed) return
    const wasOpen = toggle.ariaExpanded === 'true'
    toggle.ariaExpanded = String(!wasOpen)
    if (wasOpen) return summary.nextElementSibling?.remove()
    const cell = createElement('td', '', createElement('dl', '', ...entry.details.flatMap(renderDetail)))
    summary.after(createElement('tr', 'details', Object.assign(cell, { colSpan: summary.cells.length })))
  })
  return summary
}

function renderMoreRows(rowCount: number): HTMLTableRowElement[] {
  const rows = matchingEntries.slice(renderedCount, renderedCount + rowCount).map(renderRow)
  getElement('rows').append(...rows)
  renderedCount += rows.length
  getElement('showing').textContent =
    matchingEntries.length === 0
      ? 'No check matches.'
      : `Showing ${formatNumber(renderedCount)} of ${formatNumber(matchingEntries.length)}`
  getElement('more').hidden = renderedCount === matchingEntries.length
  return rows
}

const searchTexts = new Map<Entry, string>()

function getSearchText(entry: Entry): string {
  const cachedText = searchTexts.get(entry)
  if (cachedText !== undefined) return cachedText
  const { engine, name, subject, owner, reason, details } = entry
  const text = [engine, name, subject, owner, reason, ...details.map(([, text]) => text)]
    .join('\n')
    .toLowerCase()
  searchTexts.set(entry, text)
  return text
}

/** Applies the filters, and updates each category's count of the checks that match the other filters. */
function applyFilters(): void {
  const words = getFormField('search').value.toLowerCase().split(/\s+/).filter(Boolean)
  const activeFilters = FILTER_FIELDS.map((name) => [name, getFormField(name).value] as const).filter(
    ([, value]) => value
  )
  const filteredEntries = entries.filter(
    (entry) =>
      activeFilters.every(([name, value]) => (entry[name] ?? NO_VALUE) === value) &&
      words.every((word) => getSearchText(entry).includes(word))
  )
  for (const [value, input] of categoryInputs) {
    const categoryEntries =
      value === ''
        ? filteredEntries
        : filteredEntries.filter(({ categoryIndex }) => categoryIndex === Number(value))
    input.nextElementSibling?.replaceChildren(formatNumber(categoryEntries.length))
    if (input.checked) matchingEntries = categoryEntries
  }
  renderedCount = 0
  getElement('rows').replaceChildren()
  renderMoreRows(PAGE_SIZE)
}

function filterByDataset(dataset: string): void {
  form.reset()
  getFormField('dataset').value = dataset
  applyFilters()
}

for (const name of FILTER_FIELDS) {
  for (const value of [...new Set(entries.map((entry) => entry[name] ?? NO_VALUE))].sort())
    getFormField(name).append(new Option(value === NO_VALUE ? `No ${name}` : value, value))
}
categoryInputs.get('')?.setAttribute('checked', '')

form.addEventListener('input', applyFilters)
form.addEventListener('submit', (event) => event.preventDefault())
getElement('clear').addEventListener('click', () => filterByDataset(''))
getElement('more').addEventListener('click', () =>
  renderMoreRows(PAGE_SIZE * 4)[0]
    ?.querySelector('button')
    ?.focus()
)
document.addEventListener('click', ({ target }) => {
  const dataset = (target as HTMLElement).dataset.dataset
  if (dataset !== undefined) filterByDataset(dataset)
})
document.addEventListener('keydown', (event) => {
  const target = event.target as HTMLElement
  const checkRow = target.closest('.check')
  if (event.key === '/' && target !== getFormField('search') && !event.ctrlKey && !event.metaKey) {
    getFormField('search').focus()
  } else if (checkRow && (event.key === 'ArrowDown' || event.key === 'ArrowUp')) {
    const toggles = [...getElement('rows').querySelectorAll<HTMLElement>('.check button')]
    toggles[toggles.indexOf(target) + (event.key === 'ArrowDown' ? 1 : -1)]?.focus()
  } else return
  event.preventDefault()
})

applyFilters()
getElement('plain').remove()
getElement('explorer').hidden = false
