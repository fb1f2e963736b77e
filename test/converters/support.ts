import { expect } from 'chai';
import { checkMessages } from '../../src/owners/history/checks.js';
import { pendingWork } from '../../src/transcript/pending.js';

export const PNG = 'iVBORw0KGgo=';
export const PNG_URL = `data:image/png;base64,${PNG}`;
export const PICTURE = { type: 'data', mediaType: 'image/png', base64: PNG };

/** Each message as its role and then its parts, without their ids and echoes. `history` must take it. */
export async function outline(messages) {
  await checkMessages({ messages });
  const plain = async ({ id: _id, echo: _echo, blob, ...part }) => {
    const base64 = blob && Buffer.from(await blob.arrayBuffer()).toString('base64');
    return blob ? { ...part, mediaType: blob.type, base64 } : part;
  };
  return Promise.all(
    messages.map(async ({ role, contents }) => [role, ...(await Promise.all(contents.map(plain)))]),
  );
}

export const reasoning = (text) => ({ type: 'reasoning', text });

export const call = (callId, name, input, more = {}) => ({
  type: 'tool-call',
  callId,
  name,
  arguments: input,
  ...more,
});

export const result = (callId, value, more = {}) => ({
  type: 'tool-result',
  callId,
  result: value,
  ...more,
});

/** The ids of the calls and approvals that a chat would wait for after these messages. */
export function waitsFor(output) {
  const { calls, approvals } = pendingWork({ input: [], output });
  return [...calls.map(({ callId }) => callId), ...approvals.map(({ approvalId }) => approvalId)];
}

/** @param faults Pairs of a row and the cause that it is to be refused with. */
export function itRefuses(convert, good, faults) {
  for (const [row, cause] of faults) {
    it(`names a message of which it can say: ${cause}`, () => {
      const refusal = (rows) =>
        expect(() => convert(rows))
          .to.throw()
          .that.includes({ code: 'invalid' });
      refusal([good, { ...row, id: 'bad' }]).and.includes({ detail: `Message “bad”: ${cause}` });
      refusal([good, row]).and.includes({ detail: `Message 2: ${cause}` });
    });
  }
}
