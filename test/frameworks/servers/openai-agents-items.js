import { assistant, user } from '@openai/agents';

/** The SDK writes `UIMessage`s, but leaves the reading of them to its host. */
export const toItems = (messages) =>
  messages.flatMap(({ role, parts }) =>
    parts.flatMap(({ type, text, toolCallId: callId, toolName: name, input, ...part }) => {
      if (type === 'text') return role === 'user' ? user(text) : assistant(text);
      if (type !== 'dynamic-tool') return [];
      const output = JSON.stringify(part.output ?? part.errorText ?? 'Rejected.');
      return [
        { type: 'function_call', callId, name, arguments: JSON.stringify(input) },
        { type: 'function_call_result', callId, name, status: 'completed', output },
      ];
    }),
  );
