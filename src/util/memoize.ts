/** Returns a getter that calls `create` on first use and caches the result. */
export function memoizeValue<Value extends object>(create: () => Value): () => Value {
  let value: Value | undefined
  return () => (value ??= create())
}

/** Returns a lookup that calls `create` once for each key. */
export function memoizeByKey<Value, Key = string>(create: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>()
  return (key) => {
    let value = values.get(key)
    if (value === undefined && !values.has(key)) values.set(key, (value = create(key)))
    return value as Value
  }
}
