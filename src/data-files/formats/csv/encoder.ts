import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js'
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js'

const MULTIBYTE_ENCODING = /^(?:big5|euc-|gb|iso-2022-jp|shift_jis)/

/** `encoding` is a `TextEncoding.name`. */
export function createTextEncoder(encoding: string): (text: string) => Uint8Array {
  if (encoding === 'utf-8') return (text) => Buffer.from(text)
  if (encoding === 'utf-16le') return (text) => Buffer.from(text, 'utf16le')
  if (encoding === 'utf-16be') return (text) => Buffer.from(text, 'utf16le').swap16()
  return MULTIBYTE_ENCODING.test(encoding)
    ? createMultibyteEncoder(encoding)
    : createSinglebyteEncoder(encoding)
}
