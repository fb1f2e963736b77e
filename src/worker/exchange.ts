/** A message dies with its worker, so it is sent again after this long. */
const REPLY_MS = 5000;
const ATTEMPTS = 3;

/** Whatever takes a message with a port for the reply. */
export interface Recipient {
  postMessage(message: unknown, transfer: MessagePort[]): void;
}

/**
 * Posts a message, and gives the reply. Gives nothing if there is no recipient, or no reply in time.
 *
 * @param isRepeatable Without this, a message that may have been lost is still only waited for.
 */
export async function exchange<Reply>(
  find: () => Promise<Recipient>,
  message: unknown,
  isRepeatable = true,
): Promise<Reply | undefined> {
  // Every attempt may still be answered: the recipient can be slow rather than dead.
  const ports: MessagePort[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  const reply = await new Promise<Reply | undefined>((resolve) => {
    const post = (attempt: number) => {
      if (attempt === ATTEMPTS) return resolve(undefined);
      timer = setTimeout(post, REPLY_MS, attempt + 1);
      if (attempt > 0 && !isRepeatable) return;
      const { port1, port2 } = new MessageChannel();
      ports.push(port1);
      port1.onmessage = ({ data }) => resolve(data as Reply);
      find()
        .then((recipient) => timer && recipient.postMessage(message, [port2]))
        .catch(() => resolve(undefined));
    };
    post(0);
  });
  clearTimeout(timer);
  timer = undefined;
  for (const port of ports) port.close();
  return reply;
}
