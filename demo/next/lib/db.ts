import { createClient, type InValue } from '@libsql/client';
import type { UIMessage } from 'ai';

const TABLES = `
  CREATE TABLE IF NOT EXISTS sessions (token TEXT PRIMARY KEY, user_id TEXT);
  CREATE TABLE IF NOT EXISTS tasks (user_id TEXT, project_id TEXT, title TEXT);
  CREATE TABLE IF NOT EXISTS messages (
    position INTEGER PRIMARY KEY AUTOINCREMENT, created_at INTEGER,
    user_id TEXT, chat_id TEXT, id TEXT, title TEXT, message TEXT,
    UNIQUE (user_id, chat_id, id))`;

async function connect() {
  const client = createClient({ url: process.env.DATABASE_URL ?? 'file:chats.db' });
  await client.executeMultiple(TABLES);
  return client;
}

let connection: ReturnType<typeof connect> | undefined;

export async function sql(text: string, ...values: InValue[]) {
  return (await (await (connection ??= connect())).execute(text, values)).rows;
}

export type Chat = readonly [userId: string, chatId: string];

export const listChats = (userId: string) =>
  sql(
    `SELECT chat_id AS id, max(created_at) AS updatedAt,
       (SELECT title FROM messages WHERE user_id = m.user_id AND chat_id = m.chat_id
        ORDER BY position LIMIT 1) AS title
     FROM messages m WHERE user_id = ? GROUP BY chat_id ORDER BY updatedAt DESC`,
    userId,
  );

export async function loadMessages(chat: Chat): Promise<UIMessage[]> {
  const rows = await sql(
    'SELECT message FROM messages WHERE user_id = ? AND chat_id = ? ORDER BY position',
    ...chat,
  );
  return rows.map((row) => JSON.parse(String(row.message)));
}

export const saveMessage = (chat: Chat, message: UIMessage) =>
  sql(
    `INSERT INTO messages (user_id, chat_id, id, title, message, created_at) VALUES (?, ?, ?, ?, ?, ?)
     ON CONFLICT (user_id, chat_id, id) DO UPDATE SET message = excluded.message`,
    ...chat,
    message.id,
    message.parts.find((part) => part.type === 'text')?.text.slice(0, 80) ?? null,
    JSON.stringify(message),
    Date.now(),
  );

export const deleteFrom = (chat: Chat, messageId: string) =>
  sql(
    `DELETE FROM messages WHERE user_id = ?1 AND chat_id = ?2 AND position >=
       (SELECT position FROM messages WHERE user_id = ?1 AND chat_id = ?2 AND id = ?3)`,
    ...chat,
    messageId,
  );
