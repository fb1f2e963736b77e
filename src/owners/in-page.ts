// The code by which a page takes a thread's lock itself. A chat can be shown before it has come.
export { carryOut } from '../agent/locked-commands.js';
export { giveVerdict } from '../agent/verdict.js';
export { WrittenTurn } from '../agent/written-turn.js';
