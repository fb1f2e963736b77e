// A stand-in for your own sign-in: it takes a name, and asks for no password.
import { cookies } from 'next/headers';
import { redirect } from 'next/navigation';
import { sql } from './db';

export async function currentUser(): Promise<string | undefined> {
  const token = (await cookies()).get('session')?.value;
  const [row] = token ? await sql('SELECT user_id FROM sessions WHERE token = ?', token) : [];
  return row && String(row.user_id);
}

export async function signIn(form: FormData) {
  'use server';
  const [token, name] = [crypto.randomUUID(), String(form.get('name') ?? '').trim()];
  if (!name) redirect('/');
  await sql('INSERT INTO sessions VALUES (?, ?)', token, name);
  (await cookies()).set('session', token, { httpOnly: true, sameSite: 'lax' });
  redirect('/chat');
}

export async function signOut() {
  'use server';
  const jar = await cookies();
  await sql('DELETE FROM sessions WHERE token = ?', jar.get('session')?.value ?? '');
  jar.delete('session');
  redirect('/');
}

export const unauthorized = () => Response.json({ error: 'Sign in first.' }, { status: 401 });
