// Replaces readable-stream/passthrough in the bundle (see "paths" in tsconfig.json).
module.exports = require('node:stream').PassThrough
