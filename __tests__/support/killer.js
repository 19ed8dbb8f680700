// A preload (--import) that kills the process at its KILL_AT-th mutating file operation: before the operation or,
// for a write, after half of the bytes.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'

let stepCount = 0
const MUTATING_FUNCTION = /^(open|write|writeFile|fsync|rename|mkdir|rmdir|rm|unlink|chmod|utimes)(Sync)?$/

for (const name of Object.keys(fs).filter((functionName) => MUTATING_FUNCTION.test(functionName))) {
  const originalFunction = fs[name]
  fs[name] = (target, data, ...rest) => {
    const isRead = name.startsWith('open') && [undefined, 'r', fs.constants.O_RDONLY].includes(data)
    if (!isRead && ++stepCount === Number(process.env.KILL_AT)) {
      if (/^write.*Sync$/.test(name)) originalFunction(target, data.slice(0, data.length >> 1))
      process.kill(process.pid, 'SIGKILL')
    }
    return originalFunction(target, data, ...rest)
  }
}
syncBuiltinESMExports()
