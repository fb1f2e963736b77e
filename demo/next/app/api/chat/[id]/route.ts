import { loadMessages } from '@/lib/db';
import { currentUser, unauthorized } from '@/lib/session';

export async function GET(_: Request, { params }: { params: Promise<{ id: string }> }) {
  const userId = await currentUser();
  return userId ? Response.json(await loadMessages([userId, (await params).id])) : unauthorized();
}
