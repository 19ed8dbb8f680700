// A preload (--import) that interrupts the TEST_STEP-th file operation in TEST_DIRECTORY. A write first writes
// half of its bytes. If TEST_ERROR_CODE is set, the operation fails with that code; otherwise the process is killed.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'

const { TEST_STEP, TEST_DIRECTORY, TEST_ERROR_CODE } = process.env
const { readFileSync, writeFileSync } = fs
let stepCount = 0

function interceptCalls(target, name, getPath, getBytes) {
  const originalFunction = target[name]
  target[name] = (...args) => {
    const path = String(getPath(args))
    if (path.startsWith(TEST_DIRECTORY) && ++stepCount === Number(TEST_STEP)) {
      const bytes = getBytes?.(args)
      if (bytes) writeFileSync(path, bytes.slice(0, bytes.length >> 1))
      if (TEST_ERROR_CODE) throw Object.assign(new Error(TEST_ERROR_CODE), { code: TEST_ERROR_CODE })
      process.kill(process.pid, 'SIGKILL')
    }
    return originalFunction(...args)
  }
}

const pathsByHandle = new WeakMap()
const { open } = fs.promises
fs.promises.open = async (path, ...args) => {
  const handle = await open(path, ...args)
  pathsByHandle.set(handle, path)
  return handle
}

const getFirstArgument = ([file]) => pathsByHandle.get(file) ?? file
const getSecondArgument = ([, path]) => path
const getWrittenBytes = ([, data]) => (data.path ? readFileSync(data.path) : data)

interceptCalls(fs.promises, 'writeFile', getFirstArgument, getWrittenBytes)
interceptCalls(fs, 'writeFileSync', getFirstArgument, getWrittenBytes)
interceptCalls(fs, 'copyFileSync', getSecondArgument, ([sourcePath]) => readFileSync(sourcePath))
if (!TEST_ERROR_CODE) {
  interceptCalls(fs, 'renameSync', getSecondArgument)
  interceptCalls(fs, 'rmSync', getFirstArgument)
}
syncBuiltinESMExports()
