'use client';

import { use } from 'react';
import { useChatContext, useTool } from 'threadkeep/react';
import { z } from 'zod';
import { addTask } from '../actions';
import { CopilotRef } from '../copilot';

const Asked = z.object({ projectId: z.string() });

export function Tasks({ projectId, tasks }: { projectId: string; tasks: string[] }) {
  const chat = use(CopilotRef);
  useChatContext(chat, { projectId });
  useTool(chat, {
    name: 'add_task',
    title: 'Add a task',
    description: 'Adds a task to the project that the user asked about.',
    parameters: z.object({ title: z.string().min(1).max(200) }),
    // The question's project, since the page may show another by now.
    execute: ({ title }, { context }) => addTask(Asked.parse(context).projectId, title),
  });
  if (tasks.length === 0) return <p>No tasks yet. Ask the copilot to add one.</p>;
  return (
    <ul>
      {tasks.map((title, at) => (
        <li key={at}>{title}</li>
      ))}
    </ul>
  );
}
