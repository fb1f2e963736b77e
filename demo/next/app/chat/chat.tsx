'use client';

import { useParams, useRouter } from 'next/navigation';
import { fromUIMessages, type ChatHistory } from 'threadkeep';
import { AgentChat } from 'threadkeep/react';

async function get(path: string, signal: AbortSignal) {
  const response = await fetch(`/api/chat${path}`, { signal });
  if (!response.ok) throw response;
  return response.json();
}

const history: ChatHistory = {
  list: async ({ signal }) => ({ threads: await get('', signal) }),
  load: async (id, { signal }) => ({
    messages: fromUIMessages(await get(`/${encodeURIComponent(id)}`, signal)),
  }),
};

export function Chat({ userId }: { userId: string }) {
  const { id } = useParams<{ id?: string }>();
  const router = useRouter();
  return (
    <AgentChat
      endpoint="/api/chat"
      protocol="ai-sdk"
      historyBudget={0}
      history={history}
      userId={userId}
      threadId={id}
      onThreadChange={({ detail }) => router[id ? 'push' : 'replace'](`/chat/${detail.threadId}`)}
    />
  );
}
