import { render } from 'lit';
import type { Locale } from '../localize/locale.js';
import { prose } from '../message-list/late-prose.js';
import { untilParsed } from './parsed.js';
import { watchSilence } from './silence.js';

/**
 * A page that is loaded mid-reply goes on arriving until the reply ends, with the reply's text as it
 * was written. This draws that text as Markdown meanwhile.
 */
export async function formatArrivingReply(host: Element, locale: Locale): Promise<void> {
  if (document.readyState !== 'loading') return;
  const renderProse = (await prose().catch(() => undefined))?.renderProse;
  if (!renderProse) return;
  let frame = 0;
  const draw = () => {
    frame = 0;
    const growing = [...host.querySelectorAll<HTMLElement>('.growing')].at(-1);
    const pieces = growing?.querySelectorAll(':scope > span') ?? [];
    const text = Array.from(pieces, (piece) => piece.textContent).join('');
    if (!growing || !text) return;
    // The parser adds to the end of the block, so the view has a box of its own.
    const view =
      growing.querySelector<HTMLElement>(':scope > div:not([class])') ??
      growing.insertBefore(document.createElement('div'), growing.firstChild);
    render(renderProse(text, true, { locale }), view);
    observer.takeRecords();
  };
  const observer = new MutationObserver(() => (frame ||= requestAnimationFrame(draw)));
  observer.observe(host, { childList: true, characterData: true, subtree: true });
  draw();
  await untilParsed();
  observer.disconnect();
  cancelAnimationFrame(frame);
}

/** Draws one step of a reply into its `.live` block. Says whether the step was seen to end. */
export async function followReply(
  live: HTMLElement,
  action: string,
  locale: Locale,
  signal: AbortSignal,
): Promise<boolean> {
  const renderProse = (await prose().catch(() => undefined))?.renderProse;
  if (!renderProse || signal.aborted) return false;
  const url = new URL(action);
  url.searchParams.set('follow', live.dataset.step ?? '');
  const target = live.querySelector<HTMLElement>('.growing')!;
  const source = new EventSource(url);
  let [text, frame] = ['', 0];
  const draw = () => {
    frame = 0;
    render(renderProse(text, true, { locale }), target);
  };
  return new Promise((resolve) => {
    const silence = watchSilence(() => end(false));
    const end = (isOver: boolean) => {
      silence.stop();
      source.close();
      resolve(isOver);
    };
    signal.addEventListener('abort', () => end(false));
    source.addEventListener('error', () => end(false));
    source.addEventListener('message', ({ data }: MessageEvent<string>) => {
      silence.hear();
      const piece = JSON.parse(data) as string | null;
      if (piece === null) return end(true);
      text += piece;
      if (piece) frame ||= requestAnimationFrame(draw);
    });
  });
}
