import Link from 'next/link';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { PROJECTS } from '@/lib/projects';
import { currentUser, signOut } from '@/lib/session';
import { Copilot } from './copilot';

export default async function Layout({ children }: { children: ReactNode }) {
  const userId = (await currentUser()) ?? redirect('/');
  return (
    <>
      <form action={signOut}>
        <nav>
          <Link href="/chat">Chat</Link>
          {PROJECTS.map(({ id, name }) => (
            <Link key={id} href={`/projects/${id}`}>
              {name}
            </Link>
          ))}
        </nav>
        {userId} <button>Sign out</button>
      </form>
      <Copilot userId={userId}>{children}</Copilot>
    </>
  );
}
