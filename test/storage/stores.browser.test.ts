import { IndexedDbStore } from '../../src/storage/indexeddb-store.js';
import { MemoryStore } from '../../src/storage/memory-store.js';
import { storeContract } from './store-contract.js';

describe('IndexedDbBackend', () => storeContract(() => new IndexedDbStore('backends')));

describe('MemoryBackend', () => storeContract(() => new MemoryStore()));
