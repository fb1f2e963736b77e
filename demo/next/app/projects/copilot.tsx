'use client';

import { createContext, useRef, type ComponentRef, type ReactNode } from 'react';
import { defineTool, type Artifact, type Artifacts } from 'threadkeep';
import { AgentChat, type ChatRef } from 'threadkeep/react';
import { z } from 'zod';
import { MODELS } from '@/lib/models';

const controls = [
  { name: 'model', label: 'Model', choices: MODELS },
  { name: 'brief', label: 'Short answers' },
];

const writeDocument = defineTool({
  name: 'write_document',
  description: 'Writes a Markdown document. Use the same id again to revise one.',
  parameters: z.object({ id: z.string(), title: z.string(), content: z.string() }),
  anywhere: true,
  execute: () => 'The user can see it.',
});
const artifacts: Artifacts = { write_document: (call) => call.arguments as Artifact };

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
          tools={[writeDocument]}
          artifacts={artifacts}
        />
      </aside>
    </div>
  );
}
