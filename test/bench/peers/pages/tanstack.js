// TanStack AI's client draws nothing, so this page draws the least that shows a restored thread.
import { ChatClient, fetchServerSentEvents, indexedDBPersistence } from '@tanstack/ai-client';
import { marked } from 'marked';

const SHOWN = 30;
const THREAD_ID = 'thread-0';
const transcript = document.querySelector('.transcript');
const persistence = indexedDBPersistence();

function draw(messages) {
  const texts = messages.slice(-SHOWN).map(({ parts }) => parts[0].content);
  transcript.innerHTML = texts.map((text) => marked.parse(text)).join('');
  transcript.scrollTop = transcript.scrollHeight;
}

const toMessage = ({ role, text }) => ({
  id: crypto.randomUUID(),
  role,
  parts: [{ type: 'text', content: text }],
  createdAt: new Date(),
});

globalThis.subject = {
  transcript: () => transcript,
  input: () => document.querySelector('textarea'),
  save: (messages) => persistence.setItem(THREAD_ID, { messages: messages.map(toMessage) }),
};

new ChatClient({
  threadId: THREAD_ID,
  persistence,
  connection: fetchServerSentEvents('/v1/tanstack'),
  onMessagesChange: draw,
});
