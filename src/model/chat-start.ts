/** Raised on the document as a chat's element starts, since nothing tells of a change to a React ref. */
export const CHAT_START = 'threadkeep-start';
