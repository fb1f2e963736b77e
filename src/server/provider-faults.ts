// What the proxy and the form tell a visitor of a fault between the server and its provider.

export const KEY_REFUSED = 'The model’s provider refused the server’s key.';
export const UNREACHABLE = 'The model’s provider could not be reached.';

/** Such an error often quotes a part of the key, which masking the whole key does not catch. */
export const ABOUT_A_KEY = /api[ _-]?key/i;
