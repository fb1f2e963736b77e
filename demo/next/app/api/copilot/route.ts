import { openai } from '@ai-sdk/openai';
import { convertToModelMessages, jsonSchema, safeValidateUIMessages, streamText, tool } from 'ai';
import { z } from 'zod';
import { MODELS } from '@/lib/models';
import { findProject, listTasks } from '@/lib/projects';
import { currentUser, unauthorized } from '@/lib/session';

const PageTool = z.object({ description: z.string().optional(), parameters: z.looseObject({}) });
const Asked = z.object({ context: z.object({ projectId: z.string() }) });
const Body = z.object({
  messages: z.unknown(),
  model: z.enum(MODELS.map(({ value }) => value)),
  brief: z.boolean(),
  tools: z.record(z.string(), PageTool).default({}),
});

const refuse = (error: string) => Response.json({ error }, { status: 400 });

export async function POST(request: Request) {
  const userId = await currentUser();
  if (!userId) return unauthorized();
  const body = Body.safeParse(await request.json().catch(() => undefined));
  if (!body.success) return refuse(z.prettifyError(body.error));
  const { messages, model, brief, tools } = body.data;
  const checked = await safeValidateUIMessages({ messages });
  if (!checked.success) return refuse('The messages cannot be read.');
  const asked = Asked.safeParse(checked.data.findLast(({ role }) => role === 'user')?.metadata);
  const project = asked.success && findProject(asked.data.context.projectId);
  if (asked.success && !project) return refuse('There is no such project.');

  const facts = project
    ? JSON.stringify({ ...project, tasks: await listTasks(userId, project.id) })
    : 'none';
  return streamText({
    model: openai.chat(model),
    system: `The user asks about this project: ${facts}${brief ? '\nAnswer in one sentence.' : ''}`,
    messages: await convertToModelMessages(checked.data),
    // They have no `execute` here, so their calls go to the page.
    tools: Object.fromEntries(
      Object.entries(tools).map(([name, { description, parameters }]) => [
        name,
        tool({ description, inputSchema: jsonSchema(parameters) }),
      ]),
    ),
    abortSignal: request.signal,
  }).toUIMessageStreamResponse();
}
