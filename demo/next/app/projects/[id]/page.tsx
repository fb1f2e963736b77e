import { notFound, redirect } from 'next/navigation';
import { findProject, listTasks } from '@/lib/projects';
import { currentUser } from '@/lib/session';
import { Tasks } from './tasks';

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  const userId = (await currentUser()) ?? redirect('/');
  const { id, name } = findProject((await params).id) ?? notFound();
  return (
    <main>
      <h1>{name}</h1>
      <Tasks projectId={id} tasks={await listTasks(userId, id)} />
    </main>
  );
}
