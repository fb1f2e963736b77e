import type { Content, DataContent } from './content.js';

/** The file that each link was uploaded from in this page, so that its preview can stay. */
export const origins = new WeakMap<Content, DataContent>();
