import { listFormatNames } from '../../model/data-format.ts'
import { DataFileError } from '../errors.ts'

const EXPORT_FIX = 'Export it in one of these'
const EXTRACT_FIX = 'Extract it in an earlier step. Only gzip is decompressed'

/** Each pattern matches the first bytes of a file, decoded as Latin-1. The first match applies. */
/* eslint-disable no-control-regex -- The signatures are binary. */
const UNSUPPORTED_FORMATS: [signature: RegExp, description: string, fix: string][] = [
  [
    /^PK\x03\x04[^]*?(?:xl\/|\[Content_Types\]\.xml)/,
    'an Excel workbook (xlsx) or another Office file',
    EXPORT_FIX
  ],
  [/^PK\x03\x04[^]*?opendocument\.spreadsheet/, 'an OpenDocument spreadsheet (ods)', EXPORT_FIX],
  [/^PK(?:\x03\x04|\x05\x06|\x07\x08)/, 'a zip archive', EXTRACT_FIX],
  [/^\xd0\xcf\x11\xe0/, 'an Excel workbook (xls) or another Office file', EXPORT_FIX],
  [/^[^]{257}ustar(?:\x0000| {2}\0)/, 'a tar archive', EXTRACT_FIX],
  [/^7z\xbc\xaf/, 'a 7z archive', EXTRACT_FIX],
  [/^Rar!\x1a/, 'a RAR archive', EXTRACT_FIX],
  [/^BZh[1-9]1AY&SY/, 'compressed with bzip2', EXTRACT_FIX],
  [/^\xfd7zXZ/, 'compressed with xz', EXTRACT_FIX],
  [/^\x28\xb5\x2f\xfd/, 'compressed with zstd', EXTRACT_FIX],
  [/^\x04\x22\x4d\x18/, 'compressed with LZ4', EXTRACT_FIX],
  [/^\x1f\x8b/, 'compressed twice with gzip', 'Decompress it once in an earlier step'],
  [/^Obj\x01/, 'an Avro file', EXPORT_FIX],
  [/^ORC[^]{0,16}[\0-\x08]/, 'an ORC file', EXPORT_FIX],
  [/^(?:ARROW1|FEA1)\0/, 'an Arrow or Feather file', EXPORT_FIX],
  [/^[^]{8}DUCK[^]\0/, 'a DuckDB database', EXPORT_FIX],
  [/^\0\x01\0\0Standard (?:Jet|ACE) DB/, 'an Access database', EXPORT_FIX],
  [/^\x89HDF/, 'an HDF5 file', EXPORT_FIX],
  [/^\0\0\x27\x0a/, 'a shapefile', EXPORT_FIX],
  [/^%PDF-/, 'a PDF document', EXPORT_FIX],
  [/^-----BEGIN PGP MESSAGE/, 'encrypted with PGP', 'Decrypt it in an earlier step'],
  [/^version https:\/\/git-lfs\./, 'a Git LFS pointer', 'Check out the repository with "lfs: true"'],
  [/^(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)/i, 'an HTML page', 'Check that the download succeeded'],
  [/^(?:\xef\xbb\xbf)?\s*<\?xml/, 'an XML document', EXPORT_FIX]
]

/** A Thrift structure follows the signature, so a CSV header that starts with PAR1 does not match. */
export const hasParquetSignature = (header: Buffer): boolean =>
  /^PAR(?:1[\x15-\x1c]|E[^]{0,4}\0)/.test(header.toString('latin1', 0, 16))
/* eslint-enable no-control-regex */

/** Throws if `header` has the signature of a known format that the gate does not read. */
export function assertSupportedSignature(header: Buffer): void {
  const text = header.toString('latin1', 0, 4096)
  const [, description, fix] = UNSUPPORTED_FORMATS.find(([signature]) => signature.test(text)) ?? []
  if (description)
    throw new DataFileError(
      `The file is ${description}, which is not a supported format (${listFormatNames().join(', ')}). ${fix}`
    )
}
