/** For text and quoted attributes in what Lit cannot write on a server: a textarea, or a tag left open. */
export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
