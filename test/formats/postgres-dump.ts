import { execFileSync } from 'node:child_process';
import { DATABASE_URL } from '../server/support.js';

/** Only the statements of the schema `sample`, so that any client can load them into any schema. */
export function dumpPostgres() {
  const sql = execFileSync('pg_dump', ['--inserts', '--no-owner', '-n', 'sample', DATABASE_URL]);
  const statements = `${sql}`
    .split('\n')
    .filter((line) => line && !/^(--|\\|SET |SELECT pg_catalog|CREATE SCHEMA)/.test(line));
  return `${statements.join('\n').replaceAll('sample.threadkeep', 'threadkeep')}\n`;
}
