import { text } from '../support/builders.js';

/** The `email` mask hides this. Everything that is said also holds a `§`, which encryption hides. */
export const SECRET = 'kim@example.com';

export const sleep = (delay) => new Promise((resolve) => setTimeout(resolve, delay));

/** A model that streams a numbered reply, with a secret split in two, and may then call tools. */
export function createClient(process, { userId }) {
  const { ledger, random } = process.world;
  const carry = (label, effect) =>
    process.step('model', effect, { kind: 'network', label: () => label });
  return {
    async *stream(request, { signal }) {
      let reply;
      try {
        // A request takes its cookies as it leaves, however long it is then on the way.
        ledger.users.requested(process.device, userId, request.threadId);
        ledger.leaving(process, request);
        await carry(`REQUEST ${request.turnId}`, () => {
          reply = ledger.requested(process, request, signal);
        });
        const pieces = [`§r${reply.number} ${SECRET.slice(0, 6)}`, `${SECRET.slice(6)} end.`];
        for (const piece of pieces) {
          if (random.chance(0.4)) await sleep(200);
          await carry('piece', () => (reply.text += piece));
          yield { contents: [text(piece)] };
        }
        const isQuestion = request.messages.at(-1).role === 'user';
        const names = isQuestion
          ? random.pick([[], [], [], ['look'], ['pay'], ['look', 'pay']])
          : [];
        for (const name of names) {
          const callId = ledger.called(process, reply, name);
          yield { contents: [{ type: 'tool-call', callId, name, arguments: { to: SECRET } }] };
        }
        reply.isWhole = true;
      } finally {
        if (reply) reply.isOver = true;
      }
    },
  };
}

export function createTools(process) {
  const { ledger, random } = process.world;
  const execute = async (input, scope) => {
    const { callId, getState, setState } = scope;
    if (process.isAlive) ledger.ranTool(process, input, scope);
    if (random.chance(0.4)) await sleep(200);
    await process.step('tools', undefined, { kind: 'network', label: () => `TOOL ${callId}` });
    await setState({ ...getState(), [callId]: true });
    return `§${callId} ${SECRET}`;
  };
  return [
    { name: 'look', execute },
    { name: 'pay', execute, needsApproval: true },
  ];
}
