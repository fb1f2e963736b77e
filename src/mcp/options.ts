import type { Tool as ServerTool } from '@modelcontextprotocol/client';
import type { HeaderSource } from '../model/client.js';
import type { JsonObject } from '../model/json.js';

export interface McpOptions {
  /** The server's Streamable HTTP endpoint. A relative URL is resolved against the page. */
  readonly url: string | URL;
  /** Request headers, or a function that gives them for each request and again after a 401. */
  readonly headers?: HeaderSource | undefined;
  /** When requests carry cookies, as for `fetch`. */
  readonly credentials?: RequestCredentials | undefined;
  /** Goes before each tool's name, to keep it apart from the chat's other tools. */
  readonly prefix?: string | undefined;
  /** Which of the server's tools the model and the views may use. All of them by default. */
  readonly filter?: ((tool: ServerTool) => boolean) | undefined;
  /**
   * Which calls the visitor has to approve, whether the model makes them or a view does. By
   * default, all of them, until the visitor allows that tool for the rest of the chat.
   */
  readonly needsApproval?: boolean | ((tool: ServerTool, input: JsonObject) => boolean) | undefined;
  /** Without `needsApproval`, lets a tool run unasked if the server marks it with `readOnlyHint`. */
  readonly trustReadOnlyHint?: boolean | undefined;
  /** Lets views send messages as the visitor, and open links, without asking. */
  readonly trustViews?: boolean | undefined;
  /** A URL that serves `MCP_SANDBOX_PAGE`, for a page whose own CSP would stop the views. */
  readonly sandbox?: string | URL | undefined;
}

export interface McpConnection {
  /** Whether the server's tools could not be listed. That is tried again until they are. */
  readonly isUnreachable: boolean;
  /** Takes the server's tools and views out of the chat, and disconnects. */
  close(): Promise<void>;
}
