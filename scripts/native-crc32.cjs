// Replaces crc-32 in the bundle (see "paths" in tsconfig.json). The artifact client's zip writer calls only `buf`.
const { crc32 } = require('node:zlib')

exports.buf = (bytes, seed = 0) => crc32(bytes, seed >>> 0) | 0
