/** Writes calls, their results and sub-agents as the AI SDK's events. */
export class CallWriter {
  /** By call id: how much of its arguments has been sent. */
  #sent = new Map();
  /** By the id of a sub-agent's step. To the AI SDK, it is a tool whose output is a growing message. */
  #subagents = new Map();

  /** Gives nothing for a part of another kind. */
  write(part) {
    if (part.subagentId) return [this.#addToSubagent(part)];
    if (part.type === 'tool-call') return this.#writeCall(part);
    if (part.type === 'step') {
      if (part.status !== 'running') return [outputOf(this.#subagents.get(part.id))];
      this.#subagents.set(part.id, { callId: part.parentCallId, parts: [] });
      return [];
    }
    if (part.type !== 'tool-result') return undefined;
    const { callId: toolCallId, result: output } = part;
    const isWritten = [...this.#subagents.values()].some(({ callId }) => callId === toolCallId);
    return isWritten ? [] : [{ type: 'tool-output-available', toolCallId, output }];
  }

  #writeCall({ callId: toolCallId, name: toolName, arguments: input, incomplete, serverRun }) {
    const call = { toolCallId, toolName, providerExecuted: serverRun };
    if (!incomplete) return [{ type: 'tool-input-available', ...call, input }];
    // The last field is the text that is growing, so its quote and the brace are held back.
    const json = JSON.stringify(input).slice(0, -2);
    const sent = this.#sent.get(toolCallId);
    this.#sent.set(toolCallId, json.length);
    return [
      ...(sent === undefined ? [{ type: 'tool-input-start', ...call }] : []),
      { type: 'tool-input-delta', toolCallId, inputTextDelta: json.slice(sent) },
    ];
  }

  #addToSubagent({ subagentId, type, text, callId, name, arguments: input, result }) {
    const subagent = this.#subagents.get(subagentId);
    const last = subagent.parts.at(-1);
    if (type === 'tool-call')
      subagent.parts.push({
        type: `tool-${name}`,
        toolCallId: callId,
        state: 'input-available',
        input,
      });
    else if (type === 'tool-result')
      Object.assign(last, { state: 'output-available', output: result });
    else if (last?.type === type) last.text += text;
    else subagent.parts.push({ type, text });
    return { ...outputOf(subagent), preliminary: true };
  }
}

const outputOf = ({ callId, parts }) => ({
  type: 'tool-output-available',
  toolCallId: callId,
  output: { role: 'assistant', parts },
});
