import { expect } from 'chai';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { FileChatThreadRepository } from '../../src/server/files/file-repository.js';
import { useDirectories } from './support.js';

describe('A file root', () => {
  const directory = useDirectories();
  const children = [];
  afterEach(() => children.splice(0).forEach((child) => child.kill('SIGKILL')));

  async function start(root) {
    const script = new URL('root-holder.ts', import.meta.url);
    const child = fork(script, [root], { execArgv: ['--import=tsx'] });
    children.push(child);
    await once(child, 'message');
    const save = async (id) => (child.send(id), (await once(child, 'message'))[0]);
    const kill = () => (child.kill('SIGKILL'), once(child, 'exit'));
    return { child, save, kill };
  }
  const claimsIn = (root) => readdirSync(root).filter((name) => name.startsWith('.'));
  const repositoryAt = (root) => new FileChatThreadRepository({ root: () => root });
  const idsIn = async (root) =>
    (await repositoryAt(root).getThreads('ann')).threads.map(({ id }) => id);

  it('goes to one of several processes at a time, and on as each is killed', async () => {
    const root = directory();
    const all = await Promise.all([0, 1, 2].map(() => start(root)));
    const waiting = new Map(all.map((it, n) => [n, it.save(`t${n}`).then((said) => [n, said])]));
    const saved = [];
    while (waiting.size > 0) {
      const [n, said] = await Promise.race(waiting.values());
      waiting.delete(n);
      expect([said, await all[n].save(`u${n}`)]).to.eql(['saved', 'saved']);
      saved.push(`t${n}`, `u${n}`);
      const transcripts = readdirSync(join(root, 'ann/chat')).filter((it) => /\d.jsonl$/.test(it));
      expect(transcripts).to.have.members(saved.map((id) => `${id}.jsonl`));
      await all[n].kill();
    }
    expect(await idsIn(root)).to.have.members(saved);
    expect(claimsIn(root)).to.have.length(1);
  });

  // These wait for seconds each, so they run side by side.
  it('is refused while its holder lives, even paused, and lapses where no socket can tell', async () => {
    async function refused(root, signal?) {
      const [first, second] = await Promise.all([start(root), start(root)]);
      await first.save('first');
      if (signal) first.child.kill(signal);
      expect(await second.save('refused')).to.match(/^storage: Another process is using \//);
      first.child.kill('SIGCONT');
      first.child.disconnect();
      await once(first.child, 'exit');
      expect(claimsIn(root)).to.eql([]);
      expect(await second.save('second')).to.equal('saved');
      await second.kill();
    }
    async function fromAnotherMachine(root) {
      const first = await start(root);
      await first.save('first');
      await first.kill();
      renameSync(join(root, claimsIn(root)[0]), join(root, '.lock-elsewhere'));
      expect(await idsIn(root)).to.eql(['first']);
      expect(claimsIn(root)).not.to.include('.lock-elsewhere');
    }
    const tooLongForSockets = directory('x'.repeat(120));
    await Promise.all([
      refused(directory(), 'SIGSTOP'),
      refused(tooLongForSockets),
      fromAnotherMachine(directory()),
    ]);
  });

  it('is shared within a process, by any name, and claimed anew if it is removed', async () => {
    const [root, link] = [directory(), directory()];
    mkdirSync(root);
    symlinkSync(root, link);
    await repositoryAt(root).saveThread('ann', { id: 't', agentId: 'agent' });
    expect(await idsIn(link)).to.eql(['t']);
    rmSync(root, { recursive: true });
    expect(await idsIn(root)).to.eql([]);
    expect(claimsIn(root)).to.have.length(1);
  });
});
