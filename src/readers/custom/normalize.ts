import { isObject, type JsonObject } from '../../util/json.ts'

const ENUM_FIELDS = new Set(['status', 'severity', 'kind', 'unit'])
const COUNT_FIELDS = new Set(['failures', 'total', 'rows', 'line'])

/** Drops null and empty values, lowercases keys and enum values, and converts numeric strings in count fields. */
export function normalizeRecord(record: JsonObject): JsonObject {
  const normalized: JsonObject = Object.create(null) as JsonObject
  for (const originalKey in record) {
    const value = record[originalKey]
    const key = originalKey.toLowerCase()
    // A lowercase key takes precedence over another key that differs only in case.
    if (key !== originalKey && key in record) continue
    if (value === null || value === '') continue
    if (typeof value !== 'string')
      normalized[key] = key === 'location' && isObject(value) ? { ...normalizeRecord(value) } : value
    else if (ENUM_FIELDS.has(key)) normalized[key] = value.trim().toLowerCase()
    else normalized[key] = COUNT_FIELDS.has(key) && /^\d+$/.test(value) ? Number(value) : value
  }
  return normalized
}
