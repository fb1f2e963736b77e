import 'threadkeep';
import { SCENES } from '../agent/scenes.js';
import { tools } from '../agent/tools.js';
import { answerInWorker } from './own-worker.js';
import { renderers } from './renderers.js';
import { attributesOf, stylesOf } from './snippet.js';

const SUGGESTIONS = SCENES.filter(({ isSuggested }) => isSuggested).map(({ prompt }) => prompt);

const artifacts = { write_report: (call) => ({ ...call.arguments, id: 'report' }) };

/** What an agent's chat says before anything is asked. */
export const greetingOf = ({ isScripted }) =>
  isScripted ? { heading: 'Scripted agent', suggestions: SUGGESTIONS } : { heading: 'Assistant' };

/** @param agent Its `connection`, or none for the worker's own; its `headers`; whether it `isScripted`. */
export function createChat(agent) {
  const chat = document.createElement('agent-chat');
  chat.headers = agent.headers;
  if (!agent.isScripted) return chat;

  Object.assign(chat, { tools, renderers, artifacts });
  chat.addEventListener('threadkeep-turn-end', ({ detail }) => greet(chat, detail));
  if (!agent.connection) answerInWorker(chat);
  return chat;
}

export function configureChat(chat, agent, options) {
  for (const [name, value] of Object.entries(attributesOf(options, agent))) {
    if (value) chat.setAttribute(name, value === true ? '' : value);
    else chat.removeAttribute(name);
  }
  chat.style.cssText = stylesOf(options)
    .map((declaration) => declaration.join(':'))
    .join(';');
}

/** Every tab sees the cue, and the message's id makes it one greeting. */
function greet(chat, { threadId, turnId, messages }) {
  const isCued = messages.some(({ contents }) => contents.some(({ name }) => name === 'greeting'));
  if (!isCued || threadId !== chat.threadId) return;
  const text = 'Hello! This could be a welcome, your backend’s history, or a colleague’s reply.';
  chat
    .appendMessages([
      {
        id: `greeting-${turnId}`,
        role: 'assistant',
        author: { name: 'Front desk (scripted)' },
        contents: [{ type: 'text', text }],
      },
    ])
    .catch(reportError);
}
