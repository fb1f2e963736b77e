import { FileChatThreadRepository as FileRepository } from '../files/file-repository.js';
import type { ServerChatThread } from './origin.js';
import { appendAsServer, getWithOrigins, type Appended } from './staff.js';

/** Keeps threads in files under the directory that `root` names. */
export class FileChatThreadRepository extends FileRepository {
  override getThread = (userId: string, threadId: string): Promise<ServerChatThread | undefined> =>
    getWithOrigins(this, userId, threadId);

  override appendMessages(...args: Appended): Promise<void> {
    return appendAsServer(this, args);
  }
}
