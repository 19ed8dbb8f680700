#!/usr/bin/env node
import { enableUserCompileCache } from '../util/compile-cache.ts'

enableUserCompileCache(process.env)
// If the event loop empties before `main` settles, the exit code must not be 0.
process.exitCode = 2
// The cache applies only to files that are loaded after it is enabled.
void import('./process.ts').then(({ runProcess }) => runProcess())
