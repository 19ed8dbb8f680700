import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { type Browser, launch } from 'puppeteer-core'

const findChromiumPath = (): string =>
  execFileSync(fileURLToPath(new URL('chromium', import.meta.url)), { encoding: 'utf8' }).trim()

/** Launches headless Chromium with background networking and DNS resolution disabled. */
export const openBrowser = (): Promise<Browser> =>
  launch({
    executablePath: findChromiumPath(),
    pipe: true,
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--disable-quic',
      '--disable-gpu',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      // Chromium's sandbox does not start as root.
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])
    ]
  })
