import { FileChatThreadRepository as FileRepository } from '../files/file-repository.js';
import type { ServerChatThread } from './origin.js';
import { appendAsServer, getWithOrigins, type Appended, type Sought } from './staff.js';

/** Keeps threads in files under the directory that `root` names. */
export class FileChatThreadRepository extends FileRepository {
  declare getThread: (...args: Sought) => Promise<ServerChatThread | undefined>;

  // The base class types it as a property, so a method cannot override it.
  static {
    this.prototype.getThread = getWithOrigins;
  }

  override appendMessages(...args: Appended): Promise<void> {
    return appendAsServer(this, args);
  }
}
