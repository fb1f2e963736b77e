import { sql } from './db';

export const PROJECTS = [
  { id: 'website', name: 'New website' },
  { id: 'office', name: 'Office move' },
];

export const findProject = (id: unknown) => PROJECTS.find((project) => project.id === id);

export async function listTasks(userId: string, projectId: string): Promise<string[]> {
  const query = 'SELECT title FROM tasks WHERE user_id = ? AND project_id = ? ORDER BY rowid';
  return (await sql(query, userId, projectId)).map((row) => String(row.title));
}

export const saveTask = (userId: string, projectId: string, title: string) =>
  sql('INSERT INTO tasks VALUES (?, ?, ?)', userId, projectId, title);
