const FNV_OFFSET_BASIS = 0x811c9dc5
const FNV_PRIME = 0x01000193

/** Returns the 32-bit FNV-1a hash of the UTF-8 bytes as eight hex digits. Stored ids contain it. It is not cryptographic. */
export function computeShortHash(text: string): string {
  let hash = FNV_OFFSET_BASIS
  for (const byte of Buffer.from(text)) hash = Math.imul(hash ^ byte, FNV_PRIME)
  return (hash >>> 0).toString(16).padStart(8, '0')
}

/** The first `length` hex digits of the SHA-256 of `text`, for text that is too long or must not be sent. */
export const computeDigest = (text: string, length = 16): string =>
  // A static import would load node:crypto at start-up.
  process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex').slice(0, length)

/** Identifies a test case between runs. It has 16 bits, so that very many parameter values share each digest. */
export const computeCaseDigest = (title: string): string => computeDigest(title, 4)
