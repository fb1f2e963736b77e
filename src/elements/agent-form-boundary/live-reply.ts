import { render } from 'lit';
import type { Locale } from '../localize/locale.js';
import { prose } from '../message-list/lazy-parts.js';
import { watchSilence } from './silence.js';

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
