import type { State } from '../model/state.ts'

/** Stores each distinct value once and refers to it by index. The index -1 means undefined. */
class InternTable<Value> {
  readonly values: Value[]
  readonly #indexes = new Map<unknown, number>()

  constructor(values: Value[] = []) {
    this.values = values
  }

  internValue(value: Value | undefined): number {
    if (value === undefined) return -1
    const key = Array.isArray(value) ? value.join() : value
    let index = this.#indexes.get(key)
    if (index === undefined) this.#indexes.set(key, (index = this.appendValue(value)))
    return index
  }

  /** Skips the lookup, for a `value` that is known to be unique. */
  appendValue(value: Value): number {
    return this.values.push(value) - 1
  }

  getValue(index = -1): Value | undefined {
    if (index >= this.values.length)
      throw new RangeError(`index ${index} is out of range for a table of length ${this.values.length}`)
    return index < 0 ? undefined : this.values[index]
  }
}

/** The member names are the keys of the state file. */
export interface InternTables {
  words: InternTable<string>
  times: InternTable<number>
  runs: InternTable<number>
  lists: InternTable<number[]>
}

/** Returns the tables of `state` for decoding, or empty tables for encoding. */
export const createInternTables = (state?: State): InternTables => ({
  words: new InternTable(state?.words),
  times: new InternTable(state?.times),
  runs: new InternTable(state?.runs),
  lists: new InternTable(state?.lists)
})
