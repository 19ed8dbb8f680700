// A preload (--import) that offsets `Date.now` so that the process starts at TEST_NOW.
const getSystemTime = Date.now
const offsetMs = Number(process.env.TEST_NOW) - getSystemTime()
Date.now = () => getSystemTime() + offsetMs
