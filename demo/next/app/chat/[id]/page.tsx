// The chat is in the layout, which stays mounted from one thread to the next.
export default function Page() {
  return null;
}
