import { openai } from '@ai-sdk/openai';
import { convertToModelMessages, generateId, safeValidateUIMessages, streamText } from 'ai';
import { deleteFrom, listChats, loadMessages, saveMessage } from '@/lib/db';
import { currentUser, unauthorized } from '@/lib/session';

export async function GET() {
  const userId = await currentUser();
  return userId ? Response.json(await listChats(userId)) : unauthorized();
}

export async function POST(request: Request) {
  const userId = await currentUser();
  if (!userId) return unauthorized();
  const { id, messageId, messages: sent } = await request.json();
  const checked = await safeValidateUIMessages({ messages: sent });
  const question = checked.success ? checked.data.at(-1) : undefined;
  if (typeof id !== 'string' || question?.role !== 'user')
    return Response.json({ error: 'Send a chat’s id and a question.' }, { status: 400 });

  const chat = [userId, id] as const;
  // For Edit and Regenerate, `messageId` names the question that is replaced.
  if (messageId) await deleteFrom(chat, String(messageId));
  await saveMessage(chat, question);
  const messages = await loadMessages(chat);
  const result = streamText({
    model: openai.chat('gpt-4.1-mini'),
    messages: await convertToModelMessages(messages),
    // The worker keeps the request open through a reload, and Stop ends it.
    abortSignal: request.signal,
  });
  return result.toUIMessageStreamResponse({
    originalMessages: messages,
    generateMessageId: generateId,
    onFinish: async ({ responseMessage }) => void (await saveMessage(chat, responseMessage)),
  });
}
