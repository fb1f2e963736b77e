// The server's side of two wire formats: a body becomes a request, and updates become events.
import { CallWriter } from './ai-sdk-calls.js';

const toDataUrl = async (blob) =>
  `data:${blob.type};base64,${Buffer.from(await blob.arrayBuffer()).toString('base64')}`;

function fileFrom(dataUrl, name) {
  const [, type, base64 = ''] = /^data:([^;,]*)[^,]*,(.*)/s.exec(dataUrl) ?? [];
  return { type: 'data', name, blob: new Blob([Buffer.from(base64, 'base64')], { type }) };
}

/** The AI SDK's UI message stream, which can carry all that the scripted agent does. */
export const aiSdk = {
  read: ({ messages, tools, trigger }) => ({
    messages: messages.map(({ id, role, parts }) => ({ id, role, contents: parts.map(readPart) })),
    tools: Object.keys(tools ?? {}).map((name) => ({ name })),
    regenerate: trigger === 'regenerate-message',
  }),

  async *write(updates) {
    yield { type: 'start' };
    yield { type: 'start-step' };
    const calls = new CallWriter();
    let open;
    for await (const { contents, finishReason, usage } of updates) {
      const [part] = contents;
      if (open !== part?.type && !part?.subagentId) {
        if (open) yield { type: `${open}-end`, id: open };
        open = part?.text === undefined ? undefined : part.type;
        if (open) yield { type: `${open}-start`, id: open };
      }
      if (part) yield* calls.write(part) ?? [await writePart(part)];
      if (!finishReason) continue;
      yield { type: 'finish-step' };
      yield { type: 'finish', finishReason, messageMetadata: { usage } };
    }
  },

  error: (errorText) => ({ type: 'error', errorText }),
};

function readPart(part) {
  if (part.type === 'file') return fileFrom(part.url, part.filename);
  if (!part.toolCallId) return part;
  return { type: 'tool-result', result: part.output, isError: part.state !== 'output-available' };
}

async function writePart(part) {
  const { type, id, name, url, title } = part;
  switch (type) {
    case 'citation':
      return { type: 'source-url', sourceId: url, url, title, snippet: part.snippet };
    case 'data':
      return { type: 'file', mediaType: part.blob.type, url: await toDataUrl(part.blob) };
    case 'custom':
      return { type: `data-${name}`, id, data: part.data };
    default:
      return { type: `${type}-delta`, id: type, delta: part.text };
  }
}

const isPlain = ({ subagentId, serverRun, incomplete }) => !subagentId && !serverRun && !incomplete;

/** Chat Completions, which has no place for custom blocks or for an agent's own work. */
export const chatCompletions = {
  read: ({ messages, tools }) => ({
    messages: messages.map(({ role, content }) => ({
      role,
      contents: role === 'tool' ? [readResult(content)] : readContent(content ?? ''),
    })),
    tools: (tools ?? []).map((tool) => tool.function),
  }),

  async *write(updates) {
    const created = Math.floor(Date.now() / 1000);
    const head = { id: crypto.randomUUID(), object: 'chat.completion.chunk', created };
    const chunk = (delta, finish_reason = null) => ({
      ...head,
      model: 'scripted',
      choices: [{ index: 0, delta, finish_reason }],
    });
    let calls = 0;
    yield chunk({ role: 'assistant' });
    for await (const { contents, finishReason, usage } of updates) {
      for (const part of contents.filter(isPlain)) {
        yield chunk(await writeDelta(part, part.type === 'tool-call' && calls++));
      }
      if (!finishReason) continue;
      yield {
        ...chunk({}, finishReason.replace('-', '_')),
        usage: {
          prompt_tokens: usage.inputTokens,
          completion_tokens: usage.outputTokens,
          total_tokens: usage.totalTokens,
        },
      };
    }
  },

  error: (message) => ({ error: { message } }),
};

function readContent(content) {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return content.map((part) => {
    if (part.image_url) return fileFrom(part.image_url.url);
    if (part.input_audio) return fileFrom(`data:audio/*;base64,${part.input_audio.data}`, 'audio');
    return part.file ? fileFrom(part.file.file_data, part.file.filename) : part;
  });
}

/** The demo's tools all return objects, so anything else reports a failure. */
function readResult(content) {
  const isError = !content.startsWith('{');
  return { type: 'tool-result', result: isError ? content : JSON.parse(content), isError };
}

async function writeDelta(part, index) {
  const { type, text, name, url, title } = part;
  switch (type) {
    case 'text':
      return { content: text };
    case 'reasoning':
      return { reasoning_content: text };
    case 'citation':
      return { annotations: [{ type: 'url_citation', url_citation: { url, title } }] };
    case 'data':
      return { images: [{ type: 'image_url', image_url: { url: await toDataUrl(part.blob) } }] };
    case 'tool-call': {
      const called = { name, arguments: JSON.stringify(part.arguments) };
      return { tool_calls: [{ index, id: part.callId, type: 'function', function: called }] };
    }
    default:
      return {};
  }
}
