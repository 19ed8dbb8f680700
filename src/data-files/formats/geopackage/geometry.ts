import type { Bounds } from '../../../model/data-table.ts'

/** Indexed by the type code of well-known binary (WKB). */
export const GEOMETRY_TYPES = [
  'GEOMETRY',
  'POINT',
  'LINESTRING',
  'POLYGON',
  'MULTIPOINT',
  'MULTILINESTRING',
  'MULTIPOLYGON',
  'GEOMETRYCOLLECTION',
  'CIRCULARSTRING',
  'COMPOUNDCURVE',
  'CURVEPOLYGON',
  'MULTICURVE',
  'MULTISURFACE',
  'CURVE',
  'SURFACE'
]
const [POINT, LINESTRING, POLYGON, CIRCULARSTRING, MULTISURFACE] = [1, 2, 3, 8, 12]
/** Indexed by type code: the code of the supertype, and the code that each part must be a subtype of. */
const SUPERTYPES = [0, 0, 13, 10, 7, 11, 12, 0, 13, 13, 14, 7, 7, 0, 0]
const PART_TYPES = [0, 0, 0, 0, 1, 2, 3, 0, 0, 13, 13, 13, 14]
const ENVELOPE_BYTES = [0, 32, 48, 48, 64]
const MAX_DEPTH = 32

export const isSubtypeOf = (type: number, supertype: number): boolean =>
  type === supertype || (type !== 0 && isSubtypeOf(SUPERTYPES[type] ?? 0, supertype))

export const toDataView = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length)

/** Decodes GeoPackage geometry blobs without allocating. Its properties describe the last blob decoded. */
export class Geometry implements Bounds {
  minX = Infinity
  minY = Infinity
  maxX = -Infinity
  maxY = -Infinity
  srsId = 0
  type = 0
  isFlaggedEmpty = false
  #view: DataView = new DataView(new ArrayBuffer(0))
  #offset = 0
  #endOffset = 0
  #hasArcs = false

  get isEmpty(): boolean {
    return this.minX > this.maxX
  }

  /** Returns false unless the bytes from `startOffset` to `endOffset` are exactly one geometry. */
  decodeBlob(view: DataView, startOffset = 0, endOffset = view.byteLength): boolean {
    this.minX = this.minY = Infinity
    this.maxX = this.maxY = -Infinity
    if (
      endOffset - startOffset < 8 ||
      view.getUint16(startOffset) !== 0x4750 ||
      view.getUint8(startOffset + 2) !== 0
    )
      return false
    const flags = view.getUint8(startOffset + 3)
    const isLittleEndian = (flags & 1) === 1
    const envelopeBytes = ENVELOPE_BYTES[(flags >> 1) & 7]
    if (envelopeBytes === undefined) return false
    this.srsId = view.getInt32(startOffset + 4, isLittleEndian)
    this.isFlaggedEmpty = (flags & 16) !== 0
    this.#view = view
    this.#offset = startOffset + 8 + envelopeBytes
    this.#endOffset = endOffset
    this.#hasArcs = false
    this.type = this.#readGeometry(0)
    if (this.type === 0 || this.#offset !== endOffset) return false
    // An arc extends beyond its control points, so the stored envelope is included. For other types it is ignored.
    if (this.#hasArcs && envelopeBytes > 0 && !this.isEmpty) {
      this.#extendBounds(
        view.getFloat64(startOffset + 8, isLittleEndian),
        view.getFloat64(startOffset + 24, isLittleEndian)
      )
      this.#extendBounds(
        view.getFloat64(startOffset + 16, isLittleEndian),
        view.getFloat64(startOffset + 32, isLittleEndian)
      )
    }
    return true
  }

  #extendBounds(x: number, y: number): void {
    if (x < this.minX) this.minX = x
    if (x > this.maxX) this.maxX = x
    if (y < this.minY) this.minY = y
    if (y > this.maxY) this.maxY = y
  }

  /** Returns -1 if fewer than 4 bytes remain. */
  #readUint32(isLittleEndian: boolean): number {
    this.#offset += 4
    return this.#offset > this.#endOffset ? -1 : this.#view.getUint32(this.#offset - 4, isLittleEndian)
  }

  /** (NaN, NaN) is the empty point. Any other non-finite coordinate is invalid, since it could pass an extent test. */
  #readPoints(pointCount: number, pointBytes: number, isLittleEndian: boolean, mayBeEmpty: boolean): boolean {
    const view = this.#view
    const endOffset = this.#offset + pointCount * pointBytes
    if (pointCount < 0 || endOffset > this.#endOffset) return false
    for (let offset = this.#offset; offset < endOffset; offset += pointBytes) {
      const x = view.getFloat64(offset, isLittleEndian)
      const y = view.getFloat64(offset + 8, isLittleEndian)
      if (Number.isFinite(x) && Number.isFinite(y)) this.#extendBounds(x, y)
      else if (!mayBeEmpty || !Number.isNaN(x) || !Number.isNaN(y)) return false
    }
    this.#offset = endOffset
    return true
  }

  /** Reads one WKB geometry. Returns its type code, or 0 if it is invalid. */
  #readGeometry(depth: number): number {
    if (this.#offset >= this.#endOffset || depth > MAX_DEPTH) return 0
    const byteOrder = this.#view.getUint8(this.#offset++)
    const isLittleEndian = byteOrder === 1
    const wkbCode = this.#readUint32(isLittleEndian)
    const type = wkbCode % 1000
    if (byteOrder > 1 || wkbCode >= 4000 || type < POINT || type > MULTISURFACE) return 0
    const pointBytes = wkbCode < 1000 ? 16 : wkbCode < 3000 ? 24 : 32
    if (type === POINT) return this.#readPoints(1, pointBytes, isLittleEndian, true) ? type : 0
    const partCount = this.#readUint32(isLittleEndian)
    this.#hasArcs ||= type === CIRCULARSTRING
    if (type === LINESTRING || type === CIRCULARSTRING)
      return this.#readPoints(partCount, pointBytes, isLittleEndian, false) ? type : 0
    for (let partIndex = 0; partIndex < partCount; partIndex++) {
      if (type === POLYGON) {
        if (!this.#readPoints(this.#readUint32(isLittleEndian), pointBytes, isLittleEndian, false)) return 0
        continue
      }
      const partType = this.#readGeometry(depth + 1)
      if (partType === 0 || !isSubtypeOf(partType, PART_TYPES[type] ?? 0)) return 0
    }
    return partCount < 0 ? 0 : type
  }
}
