// One boundary shows the visitor's chats, read-only. Another holds the operator's own composer.
import { ChatThreadRepository, ThreadkeepError } from '/dist/threadkeep.js';

const UNREACHABLE = new ThreadkeepError('unknown', 'The server cannot be reached.');

/** Keeps a visitor's words, which may run from right to left, from reordering ours. */
const isolate = (words) => `\u2068${words}\u2069`;
const byId = (id) => document.getElementById(id);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const [view, composer] = [byId('view'), byId('composer')];

/** What the server last said of the chat in view. */
let chat;
let wantedId = new URLSearchParams(location.search).get('thread') ?? '';
/** A reply that the server may or may not have. Sent again, it keeps its id and is added once. */
let doubtful;
let refreshed = Promise.resolve();
const heardIds = new Set();

async function call(url, body) {
  const init = body && { method: 'POST', body: JSON.stringify(body) };
  const response = await fetch(url, init).catch(() => {
    throw UNREACHABLE;
  });
  if (response.ok) return response;
  throw new ThreadkeepError('unknown', (await response.json()).error.message);
}

const describe = async (thread) =>
  (await call(`/operator/chat?${new URLSearchParams({ thread })}`)).json();

const complain = ({ message }) => (byId('problem').textContent = message);

/** Writing takes the chat over too. */
async function sendReply({ threadId, opening }) {
  const text = opening.input[0].contents.map((part) => part.text ?? '').join('');
  if (doubtful?.text !== text || doubtful.threadId !== threadId) {
    doubtful = { threadId, id: opening.turnId, text };
  }
  await call('/operator/chat', { threadId, isPaused: true, reply: { id: doubtful.id, text } });
  doubtful = undefined;
  return true;
}

function open(threadId) {
  if (threadId === wantedId) return;
  wantedId = view.threadId = threadId;
  history.replaceState(null, '', `?${new URLSearchParams({ thread: threadId })}`);
  byId('heard').replaceChildren();
  // Nothing can be sent to the chat that has just left the view.
  show(undefined);
  refresh();
}

function refresh() {
  refreshed = refreshed
    .then(async () => {
      const asked = wantedId;
      const described = await describe(asked);
      if (asked !== wantedId) return;
      if (described) open(described.id);
      byId('problem').textContent = '';
      show(described);
    })
    .catch(complain);
}

function show(described) {
  if (JSON.stringify(described) === JSON.stringify(chat)) return;
  chat = described;
  const answerer = chat?.isPaused ? 'You are answering.' : 'The agent is answering.';
  byId('answerer').textContent = chat ? answerer : '';
  byId('title').textContent = chat ? chat.title || 'Untitled chat' : 'No chat is open';
  byId('hand-over').textContent = chat?.isPaused ? 'Hand back' : 'Take over';
  byId('hand-over').hidden = !chat;
  composer.querySelector('message-input').disabled = !chat;
  if (chat) composer.threadId = chat.id;
  byId('claims').replaceChildren(...(chat?.claims ?? []).map(drawClaim));
}

function drawClaim({ turnId, origin, name, text }) {
  const writer = origin === 'device' ? 'The visitor’s device' : 'An unknown writer';
  const onclick = () => view.openThread(chat.id, turnId);
  const words = create('span', {
    textContent: `${writer} wrote this as “${isolate(name)}”: ${isolate(text)}`,
  });
  const item = create('li');
  item.append(words, create('button', { textContent: 'Show', onclick }));
  return item;
}

async function announce({ id, threadId, text }) {
  // The server may deliver a message more than once.
  if (heardIds.has(id)) return;
  heardIds.add(id);
  const title = (await describe(threadId))?.title || 'Untitled chat';
  const isInView = threadId === wantedId;
  const textContent = `New in ${isInView ? 'this chat' : `“${isolate(title)}”`}: ${isolate(text || 'a file')}`;
  const button = create('button', { textContent: 'Open', onclick: () => open(threadId) });
  byId('heard').replaceChildren(create('span', { textContent }), ...(isInView ? [] : [button]));
}

// A database of its own keeps the desk apart from a visitor who uses the same browser.
view.repository = composer.repository = new ChatThreadRepository({ root: () => 'threadkeep-desk' });
view.threadId = wantedId;
view.userId = view.dataset.visitor;
view.addEventListener('threadkeep-thread-change', ({ detail }) => open(detail.threadId));

// The composer keeps a draft for each chat, until this owner says that the server has it.
composer.owner = (inner) => ({
  ...inner,
  can: (ability) => ability !== 'queue' && inner.can(ability),
  execute: (command, signal) =>
    command.type === 'send' ? sendReply(command) : inner.execute(command, signal),
});
composer.userId = `operator-of-${view.userId}`;

byId('hand-over').addEventListener('click', ({ detail: clicks }) => {
  // The second half of a double click would undo the first.
  if (clicks > 1) return;
  call('/operator/chat', { threadId: chat.id, isPaused: !chat.isPaused }).catch(complain);
});

const events = new EventSource('/operator/events');
events.onerror = () => complain(UNREACHABLE);
events.onmessage = ({ data }) => {
  const { heard } = JSON.parse(data);
  if (heard) announce(heard).catch(complain);
  refresh();
};
