import { expect } from 'chai';
import { createElement } from 'react';
import { renderToString as renderReact } from 'react-dom/server';
import { createSSRApp, effectScope, h } from 'vue';
import { renderToString as renderVue } from 'vue/server-renderer';
import * as react from '../../src/entries/react-core.js';
import * as vue from '../../src/entries/vue-core.js';

describe('useConversation on a server', () => {
  const options = { threadId: 'trip' };
  const summary = ({ threadId, state, draft }) =>
    `${threadId} ${state.status} ${state.turns.length} [${draft.text}]`;

  /** Opening a thread tells the listeners at once. */
  function watched(chat, changes) {
    chat.subscribe(() => changes.push(chat.state));
    return chat;
  }

  it('renders a thread that is restoring in React', () => {
    const Chat = () => createElement('p', {}, summary(react.useConversation(options)));
    expect(renderReact(createElement(Chat))).to.equal('<p>trip restoring 0 []</p>');
  });

  it('renders the same in Vue', async () => {
    const setup = () => {
      const chat = vue.useConversation(options);
      return () => h('p', summary(chat));
    };
    expect(await renderVue(createSSRApp({ setup }))).to.equal('<p>trip restoring 0 []</p>');
  });

  it('offers no tool and no context, in React or in Vue', async () => {
    const added = [];
    const chat = { use: (addition) => added.push(addition) };
    const join = (hooks) => {
      hooks.useTool(chat, { name: 'zoom', execute: () => 1 });
      hooks.useChatContext(chat, { project: 1 });
    };
    expect(renderReact(createElement(() => (join(react), 'Page')))).to.equal('Page');
    const setup = () => (join(vue), () => 'Page');
    expect(await renderVue(createSSRApp({ setup }))).to.equal('Page');
    expect(added).to.eql([]);
  });

  it('leaves nothing running in an effect scope, which a server may never stop', () => {
    const changes = [];
    const chat = effectScope().run(() => watched(vue.useConversation(options), changes));
    expect(changes).to.eql([]);
    // The first command is what opens the thread, so nothing had before.
    chat.draft.set('');
    expect(changes).to.have.length(1);
  });
});
