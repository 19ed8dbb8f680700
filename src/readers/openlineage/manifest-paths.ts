/** The locations of dbt's manifest relative to the events' directory, in search order. */
export const MANIFEST_PATHS = [
  'target/manifest.json',
  'manifest.json',
  '../target/manifest.json',
  '../../target/manifest.json'
]
