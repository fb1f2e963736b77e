/**
 * The first click of a double click often changes what is under the pointer: Stop becomes Send, or
 * the next message's Withdraw moves up. The second click is then kept from the kit's other button.
 * It is kept from the same button too, or Retry would make two requests.
 */
export function guardDoubleClicks(host: HTMLElement): void {
  let first: unknown[] = [];
  const onClick = (event: Event) => {
    const button = event.composedPath().find((node) => node instanceof HTMLButtonElement);
    // A switch, or a button with a key, which outlasts a redraw, can be pressed again and again.
    const repeats = button?.matches('[data-key], [role=switch]');
    const identity = [button?.dataset.key ?? button, button?.ariaLabel];
    if ((event as MouseEvent).detail < 2) first = identity;
    // Only the kit's own buttons have a part. A host's are left alone.
    else if (
      button?.part.length &&
      !(repeats && identity.every((value, at) => value === first[at]))
    ) {
      event.stopPropagation();
      event.preventDefault();
    }
  };
  host.addEventListener('click', onClick, { capture: true });
}
