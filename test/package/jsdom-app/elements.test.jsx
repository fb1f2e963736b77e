import { render, waitFor } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { createRef, StrictMode } from 'react';
import { screen } from 'shadow-dom-testing-library';
import {
  AgentBoundary,
  AgentChat,
  FormMessageInput,
  MessageList,
  ThreadList,
} from 'threadkeep/react';
import { scriptedClient } from 'threadkeep/testing';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';

// Vitest itself fails the run for an error that nothing catches.
let chat, userId;
beforeEach(() => {
  [chat, userId] = [createRef(), crypto.randomUUID()];
  vi.spyOn(console, 'error');
  vi.spyOn(console, 'warn');
});
afterEach(() => {
  expect(console.error).not.toHaveBeenCalled();
  vi.restoreAllMocks();
});

const Chat = (props) => <AgentChat ref={chat} userId={userId} {...props} />;
const idle = () => waitFor(() => expect(chat.current.status).toBe('idle'));
const press = async (name) => userEvent.click(await screen.findByShadowRole('button', { name }));

test.each(['page', 'bubble', 'drawer'])('a %s gets its props and answers', async (layout) => {
  const [client, onTurnEnd] = [scriptedClient(['**Hello**\n\n```js\n1\n```']), vi.fn()];
  const props = { layout, client, onTurnEnd, heading: 'Help', suggestions: ['Hi'] };
  const { unmount } = render(<Chat {...props} />, { wrapper: StrictMode });
  expect(chat.current).toMatchObject({ userId, layout, client });
  if (layout !== 'page') await press('Open chat');
  await screen.findByShadowText('Help');
  await press('Hi');
  await screen.findByShadowText('Hello', { selector: 'strong' });
  await waitFor(() => expect(onTurnEnd).toHaveBeenCalledOnce());
  if (layout !== 'page') await userEvent.keyboard('{Escape}');
  unmount();
});

test('it can be unmounted at once, or during a reply', async () => {
  render(<Chat />).unmount();
  const { unmount } = render(<Chat client={scriptedClient([['One', { delay: 60_000 }]])} />);
  await chat.current.send('Hi');
  await screen.findByShadowText('One');
  unmount();
});

test('the parts work in a boundary', async () => {
  render(
    <AgentBoundary ref={chat} userId={userId} client={scriptedClient(['Hello'])}>
      <ThreadList />
      <MessageList />
      <FormMessageInput />
    </AgentBoundary>,
  );
  await chat.current.send('Hi');
  await screen.findAllByShadowText('Hello');
});

test('the visitor can search, start a chat and go back to the first', async () => {
  render(<Chat client={scriptedClient(['Hello'])} />);
  await chat.current.send('Apples');
  await idle();
  await userEvent.click((await screen.findAllByShadowRole('button', { name: 'New chat' }))[0]);
  await waitFor(() => expect(screen.queryByShadowText('Hello')).toBeNull());
  await press('Chats');
  await userEvent.type(await screen.findByShadowRole('searchbox'), 'Apples');
  await userEvent.click(await screen.findByShadowText('Apples', { selector: 'mark' }));
  await screen.findAllByShadowText('Hello');
});

test('a render with the same props undoes nothing', async () => {
  const client = scriptedClient([{ contents: [], state: { step: 2 } }]);
  const draw = () => <Chat client={client} threadId="first" draft="Hi" agentState={{ step: 1 }} />;
  const { rerender } = render(draw());
  await idle();
  await chat.current.send('Hi');
  await waitFor(() => expect(chat.current.agentState).toEqual({ step: 2 }));
  chat.current.draft = 'Typed';
  rerender(draw());
  expect(chat.current).toMatchObject({ draft: 'Typed', agentState: { step: 2 } });
  await chat.current.openThread('second');
  rerender(draw());
  expect(chat.current.threadId).toBe('second');
});

test('a prop that is taken away is unset, and the latest listener hears', async () => {
  const [client, first, second] = [scriptedClient(['Hello']), vi.fn(), vi.fn()];
  const { rerender } = render(<Chat client={client} model="small" onSend={first} />);
  rerender(<Chat client={client} onSend={second} />);
  await chat.current.send('Hi');
  expect(chat.current.model).toBeUndefined();
  expect([first.mock.calls.length, second.mock.calls.length]).toEqual([0, 1]);
});

test('a component that is made at each render is named in the console', () => {
  console.warn.mockImplementation(() => undefined);
  const Kept = () => null;
  const draw = () => <Chat components={{ tools: { kept: Kept, inline: () => null } }} />;
  const { rerender } = render(draw());
  for (let count = 0; count < 4; count++) rerender(draw());
  expect(console.warn.mock.calls).toEqual([[expect.stringContaining('components.tools.inline')]]);
});
