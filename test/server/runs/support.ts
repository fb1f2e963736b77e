import { expect } from 'chai';
import { createConversation } from '../../../src/conversation/create-conversation.js';
import { createId } from '../../../src/model/ids.js';
import { messagesOf } from '../../../src/model/turn.js';
import { checkAccount } from '../../../src/server/exchange.js';
import { toNodeListener } from '../../../src/server/node-listener.js';
import { createThreadHandler } from '../../../src/server/thread-handler.js';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { manualModel } from '../../conversation/tabs.js';
import { lines, question, until } from '../../support/builders.js';
import { documented } from '../openapi.js';
import { listen } from '../support.js';

/** A browser with its own storage, or with `sameAs` another tab of one. */
export class Device {
  events = [];

  constructor(url, { user = 'ann', sameAs, ...options }) {
    const root = createId();
    this.repository = sameAs?.repository ?? new MemoryThreadRepository({ root: () => root });
    // Devices in one process share their locks, which are named for the server's address.
    this.remote = sameAs?.remote ?? `${url}/${root}`;
    this.settings = {
      ...{ repository: this.repository, userId: user, threadId: 'thread', runs: 'server' },
      ...{ remote: this.remote, remoteHeaders: { 'x-user': user }, ...options },
    };
    this.conversation = createConversation({
      ...this.settings,
      onTurnEnd: (detail) => this.events.push(detail),
      onSync: (state) => (this.syncState = state),
    });
  }

  get state() {
    return this.conversation.state;
  }

  get shown() {
    return lines(messagesOf(this.state.turns.map(({ turn }) => turn)));
  }

  async shows(...expected) {
    await until(() => this.shown.join() === expected.join()).catch(() => {
      throw new Error(`Expected ${expected}, but ${this.state.status} with ${this.shown}`);
    });
  }

  becomes(status) {
    return until(() => this.state.status === status);
  }
}

/** Call in a `describe`. Starts instances and devices that last until the test ends. */
export function useServers() {
  let cleanUps;
  const world = {
    model: undefined,
    warnings: undefined,
    strays: undefined,
    logger: { warn: (...words) => world.warnings.push(words) },

    /** @param options The handler's. `around` stands between it and the network. */
    async start({ around = (handler) => handler, ...options }) {
      const handler = createThreadHandler({
        identify: ({ headers }) => headers.get('x-user'),
        client: world.model,
        logger: world.logger,
        ...options,
      });
      const { url, close } = await listen(
        toNodeListener(around(documented(handler, world.strays))),
      );
      cleanUps.push(async () => (await handler.close({ deadline: 0 }), close()));
      const post = (body, user = 'ann', signal = undefined) =>
        fetch(url, {
          method: 'POST',
          headers: { 'content-type': 'application/json', 'x-user': user },
          body: JSON.stringify({ account: checkAccount(user, undefined), ...body }),
          signal,
        });
      return {
        ...{ handler, url, post, close, repository: options.repository },
        async open(deviceOptions = {}) {
          const device = new Device(url, deviceOptions);
          cleanUps.unshift(() => device.conversation.dispose());
          await until(
            () =>
              device.state.status !== 'restoring' &&
              (device.syncState?.status !== 'syncing' ||
                (device.syncState.syncedAt && device.state.problem)),
          );
          return device;
        },
        command: (command, { user = 'ann', threadId = 'thread' } = {}) =>
          post({ agentId: 'default', threadId, command }, user),
      };
    },
  };
  beforeEach(() => {
    cleanUps = [];
    Object.assign(world, { model: manualModel(), warnings: [], strays: [] });
  });
  afterEach(async () => {
    for (const cleanUp of cleanUps) await cleanUp();
    expect(world.strays, 'what the OpenAPI document does not describe').to.eql([]);
  });
  return world;
}

export const payloadOf = (role, ...contents) => ({ data: { input: [{ role, contents }] } });

export const sendCommand = (words, more = {}) => ({
  ...{ type: 'send', turnId: createId(), parentId: null, tools: [] },
  payload: { data: { input: [question(words)] } },
  ...more,
});
