import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { registerCleanup } from '../../support/cleanup.ts'

const HOST = '127.0.0.1'
const PASSWORD = 'LEAK-password'

const SETUP_SQL = `
  create role shop login password '${PASSWORD}';
  create role short_timeout login password '${PASSWORD}' in role shop;
  alter role short_timeout set statement_timeout = '1s';
  grant create on database postgres to shop;

  create table coupons as select 1 as id, 5 as amount, text 'LEAK-cell' as code;
  create table payroll as table coupons;
  create view converted as select id, code::integer as amount from coupons;
  create view misleading as select id, (e'\\nrelation "' || code || '" does not exist')::date as amount from coupons;
  create view slow as select id, amount from coupons, pg_sleep(600);
  grant select on coupons, converted, misleading, slow to shop;`

async function startTcpServer() {
  const server = createServer().listen(0, HOST)
  await once(server, 'listening')
  return server
}

/** Returns the local port of an open loopback connection: nothing listens on it, and no other process can bind it. */
export async function reserveClosedPort() {
  const server = await startTcpServer()
  const socket = connect({ port: server.address().port, host: HOST, localAddress: HOST })
  await once(socket, 'connect')
  registerCleanup(() => {
    socket.destroy()
    server.close()
  })
  return socket.localPort
}

/** PostgreSQL does not start as root, so root runs it as `nobody`. */
function getServerAccount() {
  const nobody = (flag) => Number(execFileSync('id', [flag, 'nobody']))
  return process.getuid() === 0 ? { uid: nobody('-u'), gid: nobody('-g') } : undefined
}

/** Starts a server on loopback until the test file ends, and returns its connection settings. */
export async function startPostgres() {
  const dir = mkdtempSync(join(tmpdir(), 'dq-gate-postgres-'))
  const owner = getServerAccount()
  if (owner) chownSync(dir, owner.uid, owner.gid)
  const env = { PATH: process.env.PATH, PGDATA: join(dir, 'data'), PGUSER: 'admin', PGPASSWORD: PASSWORD }
  const runProgram = (program, ...args) =>
    execFileSync(join(process.env.POSTGRES, program), args, { ...owner, cwd: dir, env, stdio: 'pipe' })

  writeFileSync(join(dir, 'password'), PASSWORD)
  runProgram(
    'initdb',
    '--username=admin',
    '--pwfile=password',
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    '--no-sync'
  )
  const portProbe = await startTcpServer()
  const { port } = portProbe.address()
  await once(portProbe.close(), 'close')
  runProgram('pg_ctl', 'start', '--log=log', `--options=-h ${HOST} -p ${port} -k '' -F`)
  registerCleanup(() => {
    runProgram('pg_ctl', 'stop', '--mode=immediate')
    rmSync(dir, { recursive: true })
  })
  runProgram('psql', '--no-psqlrc', `--host=${HOST}`, `--port=${port}`, '--command', SETUP_SQL, 'postgres')
  return { host: HOST, port, database: 'postgres', user: 'shop', password: PASSWORD }
}
