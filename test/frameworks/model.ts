import { once } from 'node:events';
import { createServer } from 'node:http';

/** The calls that the words of a question ask for. */
const CALLS = [
  [/[Tt]rack (\d+)/g, (order) => ['track', { order }]],
  [/[Rr]efund (\d+)/g, (order) => ['refund', { order }]],
  [/[Ss]hip (\d+)/g, (order) => ['ship', { order }]],
  [/Where am I/g, () => ['locate', {}]],
];

const textOf = (content) =>
  Array.isArray(content) ? content.map(({ text }) => text ?? '').join('') : (content ?? '');

/**
 * A Chat Completions model that goes by the last question, and a shop whose tools have side effects.
 * Like a real model, it makes a call again if it is not shown the result, and refuses a history in
 * which a call has no result.
 *
 * | The question holds | The model |
 * | --- | --- |
 * | "track 7", "refund 7", "ship 7", "Where am I" | Calls `track`, `refund`, `ship` or `locate`, then says "Done: " and the results |
 * | "once" | Makes calls only in its first step |
 * | "fail" | Fails once, in place of its answer |
 * | "drop" | Once, says "Half an " and waits for `dropConnection` |
 * | "story" | Says "Once upon ", and holds the rest until `finishStory` |
 * | Anything else | Says "You said: " and the question |
 */
export class ScriptedModel {
  /** Each request, as `{ body, lines, isClosed }`. Its lines are `role: text`, but for the system's. */
  requests = [];
  /** What the tools have done, such as "refund 7". A tool posts `{ order }` to `/shop/NAME`. */
  effects = [];
  finishStory;
  dropConnection;
  /** Ends a tool for order 709, which has its effect and then waits. */
  finishTool;
  origin;
  #hasFailed = false;
  #count = 0;
  #server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const [, tool] = request.url.split('/shop/');
    if (!tool) return this.#answer(body, response);
    this.effects.push(`${tool} ${body.order}`);
    const finish = () => response.end(`${tool} ${body.order} went through`);
    if (body.order === '709') this.finishTool = finish;
    else finish();
  });

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.origin = `http://127.0.0.1:${this.#server.address().port}`;
  }

  reset() {
    [this.requests, this.effects, this.#hasFailed] = [[], [], false];
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  #answer(body, response) {
    const messages = body.messages.filter(({ role }) => !['system', 'developer'].includes(role));
    const lines = messages.map(({ role, content }) => `${role}: ${textOf(content)}`);
    const request = { body, lines, isClosed: false };
    this.requests.push(request);
    response.on('close', () => (request.isClosed = true));

    const id = `reply-${this.#count++}`;
    const refuse = (message) => {
      response.writeHead(400, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ error: { message, type: 'invalid_request_error' } }));
    };
    const send = (delta, finish_reason = null) => {
      if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
      const choices = [{ index: 0, delta: { role: 'assistant', ...delta }, finish_reason }];
      const chunk = { id, object: 'chat.completion.chunk', created: 1, model: body.model, choices };
      response.write(`data: ${JSON.stringify(chunk)}\n\n`);
      if (finish_reason) response.end('data: [DONE]\n\n');
    };
    const say = (content) => (send({ content }), send({}, 'stop'));

    const called = messages.flatMap(({ tool_calls }) => tool_calls ?? []);
    const answered = messages.flatMap(({ tool_call_id }) => tool_call_id ?? []);
    if (`${called.map((call) => call.id).sort()}` !== `${answered.toSorted()}`)
      return refuse('Each call needs one result.');

    const asked = messages.findLastIndex(({ role }) => role === 'user');
    const question = textOf(messages[asked]?.content);
    const since = messages.slice(asked + 1);
    const made = since.flatMap(({ tool_calls }) => tool_calls ?? []).map((call) => call.function);
    const calls = CALLS.flatMap(([words, toCall]) =>
      [...question.matchAll(words)].map(([, order]) => toCall(order)),
    )
      .map(([name, input]) => ({ name, arguments: JSON.stringify(input) }))
      .filter(() => !question.includes('once') || made.length === 0)
      .filter(
        (call) => !made.some((old) => old.name === call.name && old.arguments === call.arguments),
      );
    const offered = (body.tools ?? []).map((tool) => tool.function.name);
    if (calls.some(({ name }) => !offered.includes(name))) return say('I have no such tool.');
    if (calls.length > 0) {
      for (const [index, call] of calls.entries())
        send({ tool_calls: [{ index, id: `${id}-${index}`, type: 'function', function: call }] });
      return send({}, 'tool_calls');
    }
    if (question.includes('fail') && !this.#hasFailed) {
      this.#hasFailed = true;
      return refuse('The model has failed.');
    }
    if (question.includes('drop') && !this.#hasFailed) {
      this.#hasFailed = true;
      this.dropConnection = () => response.destroy();
      return send({ content: 'Half an ' });
    }
    if (question.includes('story')) {
      this.finishStory = () => say('a time.');
      return send({ content: 'Once upon ' });
    }
    const results = since.filter(({ role }) => role === 'tool').map(({ content }) => content);
    say(results.length > 0 ? `Done: ${results.map(textOf).join(', ')}` : `You said: ${question}`);
  }
}
