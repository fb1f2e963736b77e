/** How long a button says that it has copied. */
export const COPIED_MS = 2000;

/** Says whether the text is on the clipboard. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Plain HTTP has no clipboard API, and a frame may be refused it.
    const write = (event: ClipboardEvent) => {
      event.clipboardData?.setData('text/plain', text);
      event.preventDefault();
    };
    document.addEventListener('copy', write);
    const isCopied = document.execCommand('copy');
    document.removeEventListener('copy', write);
    return isCopied;
  }
}
