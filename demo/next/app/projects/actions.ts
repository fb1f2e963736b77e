'use server';

import { refresh } from 'next/cache';
import { findProject, saveTask } from '@/lib/projects';
import { currentUser } from '@/lib/session';

export async function addTask(projectId: string, title: string) {
  const [userId, project] = [await currentUser(), findProject(projectId)];
  // Next hides the message of what an action throws, and the model should learn the cause.
  if (!userId) return { error: 'Sign in first.' };
  if (!project) return { error: 'There is no such project.' };
  await saveTask(userId, project.id, String(title).slice(0, 200));
  refresh();
  return { addedTo: project.name };
}
