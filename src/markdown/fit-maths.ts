/** A bracket that is shorter than this share of its matrix has not been stretched. */
const STRETCHED = 0.6;

let observer: ResizeObserver | undefined;

/** Only a font with a maths table can stretch a bracket, and a phone may have none. */
function stretchBrackets(math: Element): void {
  for (const bracket of math.querySelectorAll<MathMLElement>('mo[fence=true]:not(:empty)')) {
    const matrix = bracket.parentElement!.querySelector(':scope > mtable');
    if (!matrix) continue;
    const [own, wanted] = [bracket.clientHeight, matrix.clientHeight];
    bracket.style.scale = own && own < wanted * STRETCHED ? `1 ${wanted / own}` : '';
  }
}

function onResize(entries: ResizeObserverEntry[]): void {
  const boxes = entries.map(({ target }) => {
    if (!target.isConnected) observer!.unobserve(target);
    return target.closest('[data-tex]') ?? target;
  });
  // All are measured before any is changed, so that the page is laid out once.
  const areWide = boxes.map((box) => box.clientWidth > 0 && box.scrollWidth > box.clientWidth + 1);
  boxes.forEach((box, index) => box.classList.toggle('scrolls', areWide[index]));
  boxes.forEach(stretchBrackets);
}

/** Does for a formula what needs its size: the sign that it scrolls, and the height of its brackets. */
export function fit(math: Element): void {
  (observer ??= new ResizeObserver(onResize)).observe(math);
  // Its box changes with the window. By the next frame, the formula is in it.
  requestAnimationFrame(() => {
    if (!math.isConnected) return;
    const own = math.parentElement!;
    // In Firefox, it is the sentence round a formula that scrolls.
    const isInline = getComputedStyle(own).display === 'inline';
    observer!.observe((isInline && own.closest('p, h1, h2, h3, h4, h5, h6')) || own);
  });
}
