export * from '../core/backends.js';
export * from './page.js';
