// A page on which a component offers a tool and a fact to a chat that another component shows.
import { createElement as h, createRef, StrictMode } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import * as vue from 'vue';
import { z } from 'zod';
import * as inReact from '../../dist/lib/entries/react.js';
import * as inVue from '../../dist/lib/entries/vue.js';

const agent = { endpoint: '/v1/chat/completions', worker: '/dist/threadkeep-worker.js' };
const probe = { chat: undefined, complaints: [] };
console.error = console.warn = (...parts) => probe.complaints.push(parts.join(' '));

const toolFor = (project, name = 'add') => ({
  name,
  description: `Adds to ${project}`,
  parameters: z.object({ count: z.number().default(1) }),
  execute: ({ count }) => `${count} for ${project}`,
});
const newContainer = () => document.body.appendChild(document.createElement('div'));

/** Each part has a root of its own, so that a change of chat does not render the project. */
function react() {
  const ref = createRef();
  const onUncaughtError = (error) => probe.complaints.push(error.message);
  const [chatRoot, projectRoot] = [1, 2].map(() => createRoot(newContainer(), { onUncaughtError }));
  const render = (root, child) => flushSync(() => root.render(h(StrictMode, {}, child)));
  function Project({ id, name, chat = ref }) {
    inReact.useTool(chat, toolFor(id, name));
    inReact.useChatContext(chat, { project: id });
  }
  function Own({ id }) {
    const chat = (probe.chat = inReact.useConversation(agent));
    return h(Project, { id, chat });
  }
  return {
    showChat(userId) {
      render(chatRoot, h(inReact.AgentChat, { ...agent, userId, key: userId, ref }));
      probe.chat = ref.current.conversation;
    },
    showProject: (id, name) => render(projectRoot, id && h(Project, { id, name })),
    showOwn: (id) => render(projectRoot, h(Own, { id })),
    showWrong: () => render(projectRoot, h(Project, { chat: { current: document.body } })),
  };
}

function vueApp() {
  const [ref, shown] = [vue.ref(), vue.reactive({})];
  const Project = {
    props: ['id', 'name', 'chat'],
    setup(props) {
      inVue.useTool(props.chat ?? ref, () => toolFor(props.id, props.name));
      inVue.useChatContext(props.chat ?? ref, () => ({ project: props.id }));
      return () => null;
    },
  };
  const Own = {
    setup() {
      const chat = (probe.chat = inVue.useConversation(agent));
      return () => vue.h(Project, { id: shown.ownId, chat });
    },
  };
  const render = () => {
    const { userId, id, name, ownId } = shown;
    return [
      userId && vue.h('agent-chat', { ...agent, userId, key: userId, ref }),
      vue.h(vue.KeepAlive, () => (id ? vue.h(Project, { id, name }) : null)),
      ownId && vue.h(Own),
    ];
  };
  vue.createApp({ render }).mount(newContainer());
  const show = (change) => (Object.assign(shown, change), vue.nextTick());
  return {
    showChat: (userId) => show({ userId }).then(() => void (probe.chat = ref.value.conversation)),
    showProject: (id, name) => show({ id, name }),
    showOwn: (ownId) => show({ ownId }),
  };
}

Object.assign(globalThis, { probe, apps: { React: react, Vue: vueApp } });
