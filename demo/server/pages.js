// The pages that only the server has.

const escape = (text) => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

/** On the page of server runs, this tool is the page's, and the others are the server's. */
export const PAGE_TOOL = 'count_primes';

const SCRIPT = '<script type="module" src="/dist/threadkeep.js"></script>';

const LINKS = {
  '/': 'Demo',
  '/shop.html': 'Shop',
  '/snippet': 'Snippet',
  '/form': 'Form',
  '/sync': 'Sync',
  '/runs': 'Server runs',
  '/operator': 'Operator',
  '/manual/': 'Manual',
};

/** Says who answers. */
export const describeAgent = (provider) =>
  provider
    ? `Replies come from ${provider.model} at ${new URL(provider.endpoint).host}. The key stays on the server.`
    : 'Replies come from a scripted agent, not a language model.';

function layOut({ path, title, lead, head = SCRIPT, body }, provider) {
  const links = Object.entries(LINKS).map(
    ([href, name]) => `<a href="${href}"${href === path ? ' aria-current="page"' : ''}>${name}</a>`,
  );
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Threadkeep</title>
<link rel="icon" href="/icon.svg">
<link rel="stylesheet" href="/base.css">
${head}
<body class="plain">
<header class="bar">
  <a class="brand" href="/"><img src="/icon.svg" alt="" width="26" height="26">Threadkeep</a>
  <nav aria-label="Demos">${links.join('')}</nav>
</header>
<main>
<h1>${title}</h1>
<p>${lead} ${escape(describeAgent(provider))}</p>
${body}
</main>`;
}

export function snippetPage(provider) {
  const lead = 'One script tag and three elements, against plain Chat Completions.';
  const body = `<agent-boundary endpoint="/v1/chat/completions">
  <message-list></message-list>
  <message-input allow-attachments></message-input>
</agent-boundary>`;
  return layOut({ path: '/snippet', title: 'The snippet', lead, body }, provider);
}

export function formPage(provider, { head, chat }, { threads, hasScript }) {
  const mode = hasScript
    ? 'Where script runs, replies stream in place: <a href="/form?script=off">try it without</a>.'
    : 'This page has no script at all: <a href="/form">try it with</a>.';
  const lead = `Plain HTML and form posts. ${mode} Attach a file, or ask to “book a table” for an approval.`;
  const items = threads.map(({ id, title }) => {
    const query = new URLSearchParams({ ...(!hasScript && { script: 'off' }), thread: id });
    return `<li><a href="?${escape(`${query}`)}" dir="auto">${escape(title || 'Untitled chat')}</a></li>`;
  });
  const earlier = `<details><summary>Your chats</summary><ul>${items.join('')}</ul></details>`;
  const body = (items.length > 0 ? earlier : '') + chat;
  return layOut(
    { path: '/form', title: 'A chat that needs no script', lead, head, body },
    provider,
  );
}

/** @param refusal The code that was `typed`, and the `reason` why it did not pair. */
function pairingForms({ code, isPaired }, refusal) {
  const unpair = `<form method="post">
  <p>This browser is paired, so its own chats are hidden.</p>
  <button name="unpair">Unpair</button>
</form>`;
  return `${isPaired ? unpair : ''}
<details${refusal ? ' open' : ''}>
  <summary>Pair another browser</summary>
  <p>This browser’s code is <code>${code}</code>. Open this page in the other, and enter it there.</p>
  <p id="warning"><strong>Entering a code here hides this browser’s own chats</strong>, on every page that keeps them on the server, and shows the other’s. Unpair brings them back.</p>
  <form method="post">
    <label>Another browser’s code <input name="code" value="${escape(refusal?.typed ?? '')}" required autocomplete="off" aria-describedby="warning"></label>
    <button>Pair</button>
  </form>
  ${refusal ? `<p role="alert">${refusal.reason}</p>` : ''}
</details>`;
}

const headingOf = (provider) => (provider ? 'Assistant' : 'Scripted agent');

export function syncPage(provider, visitor, refusal) {
  const lead = 'These threads are also kept on the server, so another browser can share them.';
  const body = `${pairingForms(visitor, refusal)}
<agent-chat endpoint="/v1/chat/completions" remote="/threads" user-id="${visitor.userId}" agent-id="sync"
  heading="${headingOf(provider)}" allow-attachments></agent-chat>`;
  return layOut({ path: '/sync', title: 'A chat that syncs', lead, body }, provider);
}

export function runsPage(provider, visitor, refusal) {
  const lead = `Ask for a story, close this browser, and read on in another that you have paired.
“Book a table” needs an approval from either, and “count the primes” runs in one of them.
An <a href="/operator" target="_blank">operator</a> can take over.`;
  const body = `${pairingForms(visitor, refusal)}
<agent-chat remote="/threads" runs="server" user-id="${visitor.userId}" agent-id="runs"
  heading="${headingOf(provider)}" allow-attachments></agent-chat>
<script type="module">
  import { tools } from '/agent/tools.js';
  document.querySelector('agent-chat').tools = tools.filter(({ name }) => name === '${PAGE_TOOL}');
</script>`;
  return layOut({ path: '/runs', title: 'A chat that runs on the server', lead, body }, provider);
}

export function operatorPage(provider, visitor, refusal) {
  const lead = `Take over a chat from <a href="/runs" target="_blank">Server runs</a>, and answer it yourself.
With no staff sign-in here, you see the visitor of this browser, or of one that you pair it with.`;
  const head = `<link rel="stylesheet" href="/desk/desk.css">
<script type="module" src="/desk/desk.js"></script>`;
  const body = `${pairingForms(visitor, refusal)}
<div id="heard" role="status"></div>
<div id="desk">
  <agent-boundary id="view" read-only remote="/threads" runs="server" agent-id="runs"
    wait-for-user data-visitor="${visitor.userId}">
    <thread-list></thread-list>
    <header>
      <h2 id="title" dir="auto">No chat is open</h2>
      <p id="answerer" role="status"></p>
      <button id="hand-over" hidden></button>
      <ul id="claims" aria-label="Messages that the server did not write"></ul>
      <p id="problem" role="alert"></p>
    </header>
    <message-list></message-list>
  </agent-boundary>
  <agent-boundary id="composer" agent-id="desk" worker="off" wait-for-user>
    <message-input placeholder="Reply as the operator" disabled></message-input>
  </agent-boundary>
</div>`;
  return layOut({ path: '/operator', title: 'The operator’s desk', lead, head, body }, provider);
}
