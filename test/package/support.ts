import { expect } from 'chai';
import { execFile } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { root } from '../../scripts/run.js';

/** Installing and building take minutes on a busy machine. */
export const SLOW = 600_000;

// Every program that these tests start inherits this.
Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: '1', NUXT_TELEMETRY_DISABLED: '1' });

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

export const ownPackage = readJson(root, 'package.json');

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'threadkeep-package-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** As it was at the start. A Vite build in this process sets `NODE_ENV` to `production` for good. */
export const ENVIRONMENT = { ...process.env };

/** Gives what a program printed, or rejects with that. */
export async function run(cwd, program, ...args) {
  try {
    return (await promisify(execFile)(program, args, { cwd, env: ENVIRONMENT, timeout: SLOW }))
      .stdout;
  } catch (cause) {
    throw new Error(`${cause.message}\n${cause.stdout}`, { cause });
  }
}

export const install = (folder, ...packages) =>
  run(
    folder,
    'npm',
    'install',
    '--include=dev',
    '--prefer-offline',
    '--no-audit',
    '--no-fund',
    ...packages,
  );

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** Copies a folder of the checkout, without what is installed or built, to a place outside it. */
export function copyOut(path, name) {
  const LEFT_OUT = [
    'node_modules',
    'dist',
    '.git',
    '.data',
    '.angular',
    '.next',
    '.nuxt',
    '.output',
  ];
  const filter = (file) => !LEFT_OUT.includes(basename(file));
  cpSync(join(root, path), join(scratch, name), { recursive: true, filter });
  return join(scratch, name);
}

function once(create) {
  let made;
  return () => (made ??= create());
}

export const tarball = once(async () => {
  await run(root, 'npm', 'pack', '--silent', '--pack-destination', scratch);
  return join(scratch, `${ownPackage.name}-${ownPackage.version}.tgz`);
});

/** Copies an app of the checkout out, and installs it with the packed package. */
export async function installApp(path, files = {}) {
  const folder = copyOut(path, basename(path));
  writeFiles(folder, files);
  await run(folder, 'npm', 'pkg', 'set', `dependencies.threadkeep=file:${await tarball()}`);
  await install(folder);
  return folder;
}

async function gitUrl() {
  const folder = copyOut('.', 'repository');
  const git = (...args) =>
    run(folder, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args);
  await git('init');
  await git('add', '--all');
  await git('commit', '--quiet', '--no-gpg-sign', '--message', 'The working tree');
  return `git+${pathToFileURL(folder)}`;
}

async function newProject(name, source) {
  const folder = join(scratch, name);
  writeFiles(folder, { 'package.json': '{ "private": true, "type": "module" }' });
  await install(folder, source, `vite@${ownPackage.devDependencies.vite}`);
  return folder;
}

/** Folders that were empty, and now have the package and Vite installed. */
export const projects = {
  tarball: once(async () => newProject('from-tarball', await tarball())),
  'git URL': once(async () => newProject('from-git', await gitUrl())),
};

export const viteOf = (project) =>
  import(pathToFileURL(createRequire(join(project, 'package.json')).resolve('vite')).href);

/** Has the stage's site serve a folder's files under `prefix`. */
export function serve({ site }, folder, prefix = '') {
  for (const file of readdirSync(folder, { recursive: true })) {
    const path = join(folder, file);
    if (statSync(path).isFile()) site.routes[`${prefix}/${file}`] = readFileSync(path);
  }
}

/** Streams half of the next reply, reloads, streams the rest, and expects to see it once. */
export async function expectReplyToSurvive(chat, model) {
  expect(await chat.attribute('mode')).to.equal('worker');
  const reply = (await model.next()).text('Before the reload, ');
  const requests = model.requests.length;
  await chat.shows('Before the reload,');
  await chat.reload();
  await chat.becomes('streaming');
  reply.text('and after it.').end();
  await chat.shows('Before the reload, and after it.');
  await chat.becomes('idle');
  expect(await chat.count('Before the reload')).to.equal(1);
  expect(model.requests).to.have.length(requests);
}
