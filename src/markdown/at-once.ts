let depth = 0;

/** Whether what is being drawn must be whole now, and not spread over frames. */
export const isAtOnce = () => depth > 0;

/** For paper, which the browser lays out before any other frame. */
export function atOnce(draw: () => void): void {
  depth++;
  try {
    draw();
  } finally {
    depth--;
  }
}
