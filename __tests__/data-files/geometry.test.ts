import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { Geometry, toDataView } from '../../src/data-files/formats/geopackage/geometry.ts'
import { BRITAIN, createFileProject, buildSurvey } from '../support/data-files.ts'
import { selectFields } from '../support/fixtures.ts'

function encodeNumber(kind, value, isLittleEndian) {
  const bytes = Buffer.alloc(kind === 'Double' ? 8 : 4)
  bytes[`write${kind}${isLittleEndian ? 'LE' : 'BE'}`](value)
  return bytes
}

/** `parts` are points for types 1 and 2, rings for 3, and geometries for the rest. */
function encodeWkb({ type, parts, isLittleEndian = true }, dimensionCode = 0) {
  const encodeInteger = (value) => encodeNumber('UInt32', value, isLittleEndian)
  const encodePoint = (xy) =>
    [...xy, ...[[], [9], [9], [9, 9]][dimensionCode]].map((element) =>
      encodeNumber('Double', element, isLittleEndian)
    )
  const encodeList = (items, encodeItem) => [encodeInteger(items.length), items.map(encodeItem)]
  const body =
    type === 1
      ? encodePoint(parts[0])
      : encodeList(
          parts,
          type === 2
            ? encodePoint
            : type === 3
              ? (createPolygon) => encodeList(createPolygon, encodePoint)
              : (part) => encodeWkb(part, dimensionCode)
        )
  return Buffer.concat(
    [Buffer.of(Number(isLittleEndian)), encodeInteger(type + 1000 * dimensionCode), body].flat(Infinity)
  )
}

/** The envelope is all zeros, because the decoder must ignore it. */
const encodeBlob = ({ shape, dimensionCode, envelope = 0, isLittleEndian = true }) =>
  Buffer.concat([
    Buffer.of(0x47, 0x50, 0, (envelope << 1) | Number(isLittleEndian)),
    encodeNumber('Int32', 4326, isLittleEndian),
    Buffer.alloc([0, 32, 48, 48, 64][envelope]),
    encodeWkb(shape, dimensionCode)
  ])

const listPoints = ({ type, parts }) =>
  type < 3 ? parts : type === 3 ? parts.flat() : parts.flatMap(listPoints)

const coordinate = fc.integer().map((value) => value / 8)
const xy = fc.tuple(coordinate, coordinate)
const createShortArray = (item) => fc.array(item, { maxLength: 3 })
const createShapeArbitrary = (type, parts) =>
  fc.record({ type: fc.constant(type), parts, isLittle: fc.boolean() })
const simpleShapes = [
  createShapeArbitrary(1, fc.tuple(xy)),
  createShapeArbitrary(2, createShortArray(xy)),
  createShapeArbitrary(3, createShortArray(createShortArray(xy)))
]
const unnestedShape = fc.oneof(
  ...simpleShapes,
  ...simpleShapes.map((element, index) => createShapeArbitrary(4 + index, createShortArray(element)))
)
const geometries = fc.record({
  shape: fc.oneof(
    unnestedShape,
    createShapeArbitrary(
      7,
      createShortArray(fc.oneof(unnestedShape, createShapeArbitrary(7, createShortArray(unnestedShape))))
    )
  ),
  extra: fc.nat(3),
  envelope: fc.nat(4),
  isLittle: fc.boolean()
})

const geometry = new Geometry()
const SEEDED = { seed: 5, numRuns: 500 }

test('any geometry decodes to the bounds of its points, and a truncated or extended blob is rejected', async () => {
  await fc.assert(
    fc.property(geometries, (input) => {
      const blob = encodeBlob(input)
      const view = toDataView(Buffer.concat([Buffer.of(1), blob, Buffer.of(1)]))
      const validEndOffsets = [...Array(blob.length + 3).keys()].filter((end) =>
        geometry.decodeBlob(view, 1, end)
      )
      expect(validEndOffsets).toEqual([blob.length + 1])
      geometry.decodeBlob(toDataView(blob))
      const [xs, ys] = [0, 1].map((axis) => listPoints(input.shape).map((encodePoint) => encodePoint[axis]))
      expect({ ...geometry }).toMatchObject({
        type: input.shape.type,
        srsId: 4326,
        minX: Math.min(...xs),
        maxX: Math.max(...xs),
        minY: Math.min(...ys),
        maxY: Math.max(...ys)
      })
    }),
    SEEDED
  )
})

test('a corrupt blob is rejected or has finite bounds, regardless of the bytes that follow it', async () => {
  const byteEdits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constant(255))), {
    minLength: 1,
    maxLength: 6
  })
  const decodeResults = new Set()
  await fc.assert(
    fc.property(geometries, byteEdits, fc.uint8Array({ minLength: 64 }), (input, edits, trailingBytes) => {
      const blob = encodeBlob(input)
      for (const [index, byte] of edits) blob[index % blob.length] = byte
      const isDecoded = geometry.decodeBlob(toDataView(blob))
      decodeResults.add(isDecoded)
      const { minX, minY, maxX, maxY, isEmpty } = geometry
      expect(!isDecoded || isEmpty || [minX, minY, maxX, maxY].every(Number.isFinite)).toBe(true)
      expect(geometry.decodeBlob(toDataView(Buffer.concat([blob, trailingBytes])), 0, blob.length)).toBe(
        isDecoded
      )
    }),
    { ...SEEDED, numRuns: 3000 }
  )
  expect(decodeResults.size).toBe(2)
})

const POINT = { type: 1, parts: [[0, 51]] }

test.each([
  ['a point with one NaN coordinate', { type: 1, parts: [[NaN, 1]] }],
  ['a line through NaN', { type: 2, parts: [[NaN, NaN]] }],
  ['a point at infinity', { type: 1, parts: [[Infinity, 1]] }],
  ['a multipolygon of points', { type: 6, parts: [POINT] }],
  [
    'collections nested 40 deep',
    Array(40)
      .fill()
      .reduce((inner) => ({ type: 7, parts: [inner] }), POINT)
  ]
])('%s is rejected', (_, shape) => {
  expect(geometry.decodeBlob(toDataView(encodeBlob({ shape })))).toBe(false)
})

test('the extent is computed from the coordinates, in small and large blobs and across batches', async () => {
  const createPolygon = (lastPoint) => ({ type: 3, parts: [[...Array(600).fill([0, 51]), lastPoint]] })
  const buildInsertSql = (shape) =>
    `INSERT INTO parcels (geom) VALUES (x'${encodeBlob({ shape, envelope: 1 }).toString('hex')}');`
  const bytes = buildSurvey(
    [
      'INSERT INTO parcels (geom) SELECT p.geom FROM parcels p, parcels q;',
      buildInsertSql(createPolygon([1.8, 60.9])),
      buildInsertSql(createPolygon([1.8000001, 51])),
      buildInsertSql({ type: 3, parts: [] }),
      buildInsertSql({ type: 3, parts: [[[0, 49]]] })
    ].join('')
  )
  const report = await createFileProject({
    path: 'a.gpkg',
    tests: [{ type: 'extent', table: 'parcels', bbox: BRITAIN }]
  }).runGate(bytes)
  expect(selectFields(report.blockers, 'message')).toEqual([
    ['2 rows lie outside the extent (rows 1642, 1644)']
  ])
  expect(selectFields(report.warnings, 'name', 'failures')).toEqual([['empty flag', 1]])
})
