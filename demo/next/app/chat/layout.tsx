import Link from 'next/link';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { currentUser, signOut } from '@/lib/session';
import { Chat } from './chat';

export default async function Layout({ children }: { children: ReactNode }) {
  const userId = (await currentUser()) ?? redirect('/');
  return (
    <>
      <form action={signOut}>
        <nav>
          <Link href="/projects/website">Projects</Link>
        </nav>
        {userId} <button>Sign out</button>
      </form>
      <Chat userId={userId} />
      {children}
    </>
  );
}
