// Kills two instances on one database in turn, while visitors chat through a round-robin proxy.
import { setTimeout as delay } from 'node:timers/promises';
import { textOf } from '../../../../src/model/content.js';
import { messagesOf } from '../../../../src/model/turn.js';
import { checkAccount } from '../../../../src/server/exchange.js';
import { PostgresChatThreadRepository } from '../../../../src/server/postgres/postgres-repository.js';
import { CONTEXT } from '../../../../src/storage/repository/site-repository.js';
import { Model } from '../../../e2e/support/model.js';
import { lines, until } from '../../../support/builders.js';
import { startBouncer } from '../../pgbouncer.js';
import { listen } from '../../support.js';
import { Device, sendCommand } from '../support.js';
import { forward, startInstance, withSchema } from './cluster.js';

const PAGES = 4;
const WORDS = Array.from({ length: 20 }, (_, index) => `w${index} `);
const WORD_MS = 40;
const REST_MS = 90_000;

const between = (least, most) => least + Math.random() * (most - least);
const repeatsIn = (values) => values.filter((value, index) => values.indexOf(value) < index);

/** The model, which has a tool called for every third question, and that tool's other end. */
async function startOutside() {
  const model = new Model();
  const [asked, calls] = [[], []];
  async function answer(request, response) {
    if (request.url === '/tool') {
      calls.push(String(Buffer.concat(await request.toArray())));
      return response.end(await delay(200, 'Done'));
    }
    const reply = await model.handle(request, response);
    model.requests.length = 0;
    const { messages } = reply.body;
    const { content: question } = messages.findLast(({ role }) => role === 'user');
    const { role } = messages.at(-1);
    asked.push(`${question}, after the ${role}`);
    for (const word of WORDS) if (!reply.isClosed) reply.text(await delay(WORD_MS, word));
    if (role !== 'user' || question.split('-')[1] % 3 !== 0) return reply.end();
    reply.call(question, 'act').end('tool_calls');
  }
  const server = await listen((...exchange) =>
    answer(...exchange).catch(() => exchange[1].destroy()),
  );
  return { ...server, asked, calls };
}

/** Notes each message for which an instance has answered 200. */
function startProxy(instances, acknowledged) {
  let turn = 0;
  const note = (body, status) => {
    const { command } = JSON.parse(body);
    if (status === 200 && command?.type === 'send')
      acknowledged.add(textOf(command.payload.data.input));
  };
  return listen((request, response) =>
    forward(instances[turn++ % instances.length]?.url, request, response, note),
  );
}

/** A reply whose server is out of reach shows as an error, but has not ended. */
const isAtRest = ({ state }) =>
  ['idle', 'error'].includes(state.status) &&
  state.problem?.code !== 'disconnected' &&
  state.turns.every(({ turn }) => turn.finishReason) &&
  !state.queued.length;

/** A visitor whose page stays open. A message counts as taken once `send` has resolved. */
async function chat(device, user, taken, signal) {
  for (let count = 0; !signal.aborted; await delay(between(20, 200))) {
    if (!isAtRest(device)) continue;
    const words = `${user}-${count++}`;
    if (await device.conversation.send(words).catch(() => false)) taken.add(words);
  }
}

/** Visitors who ask and close the browser, so that only the servers can look after their threads. */
async function askAndLeave(url, users, signal) {
  for (let count = 0; !signal.aborted; await delay(between(200, 600))) {
    const user = `gone-${count++}`;
    users.push(user);
    const request = { agentId: 'default', threadId: 'thread', command: sendCommand(user) };
    await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'x-user': user },
      body: JSON.stringify({ account: checkAccount(user, undefined), ...request }),
    })
      .then((response) => response.text())
      .catch(() => undefined);
  }
}

async function audit(repository, users, devices) {
  const { entryStore } = repository[CONTEXT]().site;
  const turnsOf = async (user) => (await repository.getThread(user, 'thread'))?.turns ?? [];
  async function isStuck(user) {
    const turns = await turnsOf(user);
    const open = await entryStore.readRecords(user, { prefix: 'open' });
    if (open.length > 0 || turns.at(-1)?.finishReason === 'tool-calls') return true;
    const device = devices.get(user);
    return (
      !!device && !(isAtRest(device) && device.state.turns.at(-1)?.turn.id === turns.at(-1)?.id)
    );
  }
  let stuck = users;
  const haveRested = async () => {
    const found = await Promise.all(stuck.map(isStuck));
    stuck = stuck.filter((_, index) => found[index]);
    return stuck.length === 0 || delay(250, false);
  };
  // Those that never do are reported.
  await until(haveRested, REST_MS).catch(() => undefined);
  return { stuck, turns: (await Promise.all(users.map(turnsOf))).flat() };
}

/** Gives what happened in `counts`, and in `faults` lists that should all be empty. */
export const runCampaign = (kills, { isPooled = false } = {}) =>
  withSchema(async (schema, pool) => {
    const outside = await startOutside();
    const bouncer = isPooled ? await startBouncer(schema) : undefined;
    const settings = {
      schema,
      endpoint: outside.url,
      toolUrl: `${outside.url}/tool`,
      poolerUrl: bouncer?.url,
    };
    const instances = await Promise.all([0, 1].map(() => startInstance(settings)));
    const acknowledged = new Set();
    const proxy = await startProxy(instances, acknowledged);
    const users = Array.from({ length: PAGES }, (_, index) => `page${index}`);
    const devices = new Map(users.map((user) => [user, new Device(proxy.url, { user })]));
    const over = new AbortController();
    const visitors = [
      ...[...devices].map(([user, device]) => chat(device, user, acknowledged, over.signal)),
      askAndLeave(proxy.url, users, over.signal),
    ];
    try {
      for (let kill = 1; kill <= kills; kill++) {
        const before = outside.asked.length;
        await until(() => outside.asked.length >= before + PAGES, REST_MS);
        await delay(between(0, 1000));
        const [victim] = instances.splice(Math.round(Math.random()), 1, undefined);
        await victim.kill();
        // The last is not replaced, so that the survivor has to take its runs up.
        if (kill < kills) instances[instances.indexOf(undefined)] = await startInstance(settings);
      }
      over.abort();
      instances.splice(instances.indexOf(undefined), 1);
      await Promise.all(visitors);
      const { stuck, turns } = await audit(
        new PostgresChatThreadRepository({ pool }),
        users,
        devices,
      );
      const questions = messagesOf(turns)
        .filter(({ role }) => role === 'user')
        .map((message) => textOf([message]));
      const cut = turns.filter(({ finishReason }) => finishReason === 'interrupted');
      const isSound = ({ finishReason, output }) =>
        finishReason === 'interrupted'
          ? WORDS.join('').startsWith(textOf(output))
          : WORDS.join('') === textOf(output);
      return {
        counts: {
          kills,
          'acknowledged messages': acknowledged.size,
          'model calls': outside.asked.length,
          'tool runs': outside.calls.length,
          'interrupted replies': cut.length,
          'of those, with text': cut.filter(({ output }) => textOf(output)).length,
        },
        faults: {
          'messages lost': [...acknowledged].filter((words) => !questions.includes(words)),
          'messages stored twice': repeatsIn(questions),
          'model calls repeated': repeatsIn(outside.asked),
          'tool runs repeated': repeatsIn(outside.calls),
          'replies damaged': turns
            .filter((turn) => !isSound(turn))
            .map((turn) => `${turn.finishReason} ${lines(messagesOf([turn]))}`),
          'threads stuck': stuck.map((user) => `${user} ${devices.get(user)?.state.status ?? ''}`),
        },
      };
    } finally {
      over.abort();
      for (const device of devices.values()) device.conversation.dispose();
      await Promise.all(instances.map((instance) => instance?.kill()));
      await bouncer?.close();
      proxy.close();
      outside.close();
    }
  });
