/** How long a button says whether it has copied. */
export const COPIED_MS = 2000;
export const NOT_COPIED_MS = 6000;

/**
 * The one way in which the kit copies. Says whether the text is on the clipboard.
 *
 * @param html The same text, for an editor that takes formatting.
 */
export async function copyText(text: string, html?: string): Promise<boolean> {
  const forms = { 'text/plain': text, ...(html && { 'text/html': html }) };
  try {
    await navigator.clipboard.write([new ClipboardItem(forms)]);
    return true;
  } catch {
    // Plain HTTP has no clipboard API, and a frame may be refused it.
    const write = (event: ClipboardEvent) => {
      for (const [type, data] of Object.entries(forms)) event.clipboardData?.setData(type, data);
      event.preventDefault();
    };
    document.addEventListener('copy', write);
    const isCopied = document.execCommand('copy');
    document.removeEventListener('copy', write);
    return isCopied;
  }
}
