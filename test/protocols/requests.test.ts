import { RunAgentInputSchema } from '@ag-ui/core/schemas';
import { validateUIMessages } from 'ai';
import { expect } from 'chai';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { contentsOf } from '../../src/model/content.js';
import { canCarry, isTextFile } from '../../src/model/file-kinds.js';
import { question } from '../support/builders.js';
import { AWKWARD_HISTORY, TOOLS } from './histories.js';
import { encode, PROTOCOLS, recordings, replay } from './support.js';

const awkward = (protocol) =>
  encode(protocol, { messages: AWKWARD_HISTORY, tools: TOOLS, instructions: 'Be brief.' });

/** The request that follows a recorded reply, with its calls and approvals answered. */
async function followUp({ protocol, bytes }, change = (part) => part) {
  const { output, calls } = await replay(protocol, [bytes]);
  const contents = [
    ...calls.map(({ id }) => ({ type: 'tool-result', callId: id, result: 'ok' })),
    ...contentsOf(output, 'approval-request').map(({ approvalId }) => ({
      type: 'approval-response',
      approvalId,
      approved: true,
    })),
  ];
  const reply = output.map((message) => ({
    ...message,
    id: 'a',
    contents: message.contents.filter((part) => !part.incomplete).map(change),
  }));
  const next = contents.length > 0 ? { id: 'n', role: 'tool', contents } : question('And?', 'n');
  return encode(protocol, { messages: [question('Hi', 'q'), ...reply, next] });
}

// Two fields of an assistant message are other vendors' additions, and the AI SDK types only its messages.
const OFFICIAL_TYPES = `
import type { ChatCompletionCreateParamsStreaming as Chat, ChatCompletionAssistantMessageParam as Answer } from 'openai/resources/chat/completions';
import type { ResponseCreateParamsStreaming } from 'openai/resources/responses/responses';
import type { MessageCreateParamsStreaming } from '@anthropic-ai/sdk/resources/messages';
import type { RunAgentInput } from '@ag-ui/core';
import type { UIMessage } from 'ai';
interface Bodies {
  'openai-chat': Omit<Chat, 'messages'> & { messages: (Chat['messages'][number] | (Answer & { reasoning_content?: string; reasoning_details?: object[] }))[] };
  'openai-responses': ResponseCreateParamsStreaming;
  anthropic: MessageCreateParamsStreaming;
  'ag-ui': RunAgentInput;
  'ai-sdk': { id: string; messages: UIMessage[]; trigger: 'submit-message' | 'regenerate-message'; [extra: string]: unknown };
}
`;

function compile(source) {
  const path = fileURLToPath(new URL('bodies.ts', import.meta.url));
  const options = {
    strict: true,
    skipLibCheck: true,
    types: [],
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2022,
  };
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (name) => (name === path ? source : readFile(name));
  const program = ts.createProgram([path], options, host);
  return program
    .getSemanticDiagnostics(program.getSourceFile(path))
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));
}

describe('request bodies', () => {
  it('type-check against the official SDKs', async () => {
    const bodies = [];
    for (const protocol of PROTOCOLS) bodies.push([protocol, await awkward(protocol)]);
    for (const recording of recordings())
      bodies.push([recording.protocol, await followUp(recording)]);
    const lines = bodies.map(
      ([protocol, body]) => `(${JSON.stringify(body)}) satisfies Bodies['${protocol}'];`,
    );
    const control = `// @ts-expect-error\n({ model: 'm', messages: [], stream: true }) satisfies Bodies['anthropic'];`;
    expect(compile([OFFICIAL_TYPES, control, ...lines].join('\n'))).to.eql([]);
    for (const [protocol, body] of bodies) {
      if (protocol === 'ag-ui') RunAgentInputSchema.parse(body);
      if (protocol === 'ai-sdk') await validateUIMessages(body);
    }
  });

  it('openai-chat answers every call, and writes out text files', async () => {
    const { messages } = await awkward('openai-chat');
    expect(messages.map(({ role }) => role).join()).to.equal(
      'system,assistant,system,user,user,assistant,tool,tool,user',
    );
    expect(messages[5].tool_calls.map(({ id }) => id)).to.eql(
      messages.slice(6, 8).map((message) => message.tool_call_id),
    );
    expect(messages[4].content.map((part) => part.text ?? part.type)).to.eql([
      'Look.',
      'image_url',
      'file',
      '[Attached file "a.ts"]\nlet a;',
      '[Attached file "a.zip" is of a kind that cannot be sent.]',
      'input_audio',
    ]);
  });

  it('anthropic alternates from the user, with results first', async () => {
    const { system, messages } = await awkward('anthropic');
    expect(system).to.equal('Be brief.\n\nThe visitor is signed in.');
    expect(
      messages.map(({ role, content }) => `${role}: ${content.map(({ type }) => type)}`),
    ).to.eql([
      'user: text',
      'assistant: text',
      'user: text,text,image,document,document,text,text',
      'assistant: text,tool_use,tool_use',
      'user: tool_result,tool_result,text',
    ]);
    expect(messages[3].content[1].id)
      .to.equal('functions_weather_0')
      .and.equal(messages[4].content[0].tool_use_id);
  });

  it('openai-responses stores only when stateful, and then sends the id', async () => {
    expect(await encode('openai-responses', {})).to.include({ store: false });
    expect(await encode('openai-responses', { stateful: true, conversationId: 'r' })).to.include({
      store: true,
      previous_response_id: 'r',
    });
  });
});

describe('what is echoed', () => {
  const echoed = (name, check, change?) => {
    const recording = recordings().find((other) => other.name === name);
    (recording ? it : it.skip)(`after ${name}${change ? ', once masked' : ''}`, async () =>
      check(await followUp(recording, change), recording),
    );
  };
  const masked = (part) => ({ ...part, echo: undefined });
  const types = (items) => items.map(({ type, role }) => type ?? role).join();

  echoed('anthropic/thinking', ({ messages }, { expected, bytes }) => {
    const [{ thinking, signature }] = messages[1].content;
    expect(thinking).to.equal(expected.reasoning);
    expect(bytes.toString()).to.include(`"signature":"${signature}"`);
    expect(signature).not.to.equal('');
  });
  echoed(
    'anthropic/thinking',
    ({ messages }) => expect(types(messages[1].content)).to.equal('text'),
    masked,
  );
  echoed('anthropic/redacted-thinking', ({ messages }) =>
    expect(types(messages[1].content)).to.match(/^(redacted_thinking,)+text$/),
  );
  echoed('anthropic/web-search', ({ messages }) =>
    expect(types(messages[1].content)).to.equal('text,server_tool_use,web_search_tool_result,text'),
  );
  echoed(
    'anthropic/web-search',
    ({ messages }) => expect(types(messages[1].content)).to.equal('text,text'),
    (part) => (part.type === 'tool-result' ? masked(part) : part),
  );
  echoed('openai-responses/openai-reasoning-encrypted', ({ input }, { expected }) => {
    expect(types(input)).to.equal('user,reasoning,function_call,function_call_output');
    expect(input[1].encrypted_content).to.match(/^gAAAAABpPDIV/);
    expect(input[1].summary[0].text).to.equal(expected.reasoning);
  });
  echoed('openai-responses/openai-mcp-approval', ({ input }) =>
    expect(types(input)).to.equal('user,mcp_approval_request,mcp_approval_response'),
  );
  echoed('openai-chat/deepseek-reasoning-tool-call', ({ messages }, { expected }) =>
    expect(messages[1].reasoning_content).to.equal(expected.reasoning),
  );
  echoed('openai-chat/zai-reasoning', ({ messages }) =>
    expect(messages[1]).not.to.have.property('reasoning_content'),
  );
  echoed('openai-chat/openrouter-reasoning', ({ messages }, { expected }) => {
    const [detail, ...others] = messages[1].reasoning_details;
    expect([detail.text, detail.signature.slice(0, 4), others]).to.eql([
      expected.reasoning,
      'Et0B',
      [],
    ]);
  });
  echoed('ag-ui/reasoning-and-chunks', ({ messages }) =>
    expect(messages[1]).to.include({ id: 'r1', role: 'reasoning', encryptedValue: 'b3BhcXVl' }),
  );
});

describe('kinds of file', () => {
  it('knows text by its name when its type is missing or odd', () => {
    for (const [name, type] of [
      ['a.md', ''],
      ['a.CSV', 'application/vnd.ms-excel'],
      ['a.ts', 'video/mp2t'],
      ['a', 'application/ld+json'],
      ['a.svg', 'image/svg+xml'],
    ]) {
      expect(isTextFile({ name, type }), name).to.equal(true);
    }
    const type = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document';
    expect(isTextFile({ name: 'a.docx', type })).to.equal(false);
  });

  it('refuses only what a known protocol cannot carry', () => {
    const carriers = (type) =>
      [...PROTOCOLS, 'constructor'].filter((name) => canCarry(name, { type })).join();
    expect(carriers('image/heic')).to.equal('ag-ui,ai-sdk,constructor');
    expect(carriers('audio/wav')).to.equal('openai-chat,ag-ui,ai-sdk,constructor');
    expect(carriers('application/pdf')).to.equal(`${PROTOCOLS},constructor`);
  });
});
