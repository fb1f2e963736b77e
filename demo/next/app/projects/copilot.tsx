'use client';

import { createContext, useRef, type ComponentRef, type ReactNode } from 'react';
import { AgentChat, type ChatRef } from 'threadkeep/react';
import { MODELS } from '@/lib/models';

const controls = [
  { name: 'model', label: 'Model', choices: MODELS },
  { name: 'brief', label: 'Short answers' },
];

export const CopilotRef = createContext<ChatRef>(null);

export function Copilot({ userId, children }: { userId: string; children: ReactNode }) {
  const chat = useRef<ComponentRef<typeof AgentChat>>(null);
  return (
    <div className="tracker">
      <CopilotRef value={chat}>{children}</CopilotRef>
      <aside aria-label="Copilot">
        <AgentChat
          ref={chat}
          endpoint="/api/copilot"
          protocol="ai-sdk"
          agentId="copilot"
          userId={userId}
          controls={controls}
        />
      </aside>
    </div>
  );
}
