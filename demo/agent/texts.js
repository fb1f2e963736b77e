// The scripted agent's longer replies.

export const HELP = `I am a **scripted agent**, not a language model, so I only know a few keywords. Try one:

- **story**: a long reply, to reload in the middle of
- **research**: a plan, sub-agents, a report and citations
- **markdown**, **reasoning**, **sources** or **image**
- **primes**, **weather**, **trip** or **book**: tools and approvals
- **checklist** or **greeting**: what a page can add
- **rate limit**, **error** or **cut**: things going wrong

You can also attach a file, edit your question, or ask me to answer again.`;

export const STORY = `**Reload the page now.** I will keep going, and you will not miss a word.

### The keeper’s log

The keeper of the north light had one rule: write it down first. Before she trimmed the wick or wound the clockwork, the hour went into the log, in ink.

Her apprentice thought this slow. “The lamp matters,” he said. “The book is only a book.”

In November a gale took the shutters, the stove went out, and the two of them spent the night hauling oil up ninety steps. By dawn neither could say which ships had passed, or when the lens had last been turned.

The book could. It lay open at the line where she had stopped, half a sentence long, and she picked up the pen and finished it.

When the relief boat came, its skipper read the page from the top and knew all that they knew. Nobody had to tell the story twice, and nobody had to begin it again.

The apprentice keeps the light now. He has one rule.

---

If you reloaded, this reply went on being written and stored while the page was away, and your question was sent only once. That is the end of the story.`;

export const MARKDOWN = `## Compound interest

A sum $P$ that grows at a rate $r$ for $n$ years becomes

$$A = P\\,(1 + r)^n$$

So $1,000 at 5% gains $50 in its first year. Prices stay prices, and maths stays maths.

| Years | Balance | Gain |
| ---: | ---: | ---: |
| 1 | $1,050 | 5% |
| 10 | $1,629 | 63% |
| 30 | $4,322 | 332% |

\`\`\`js
// The balance after some years.
function balance(sum, rate, years) {
  return sum * (1 + rate) ** years;
}
\`\`\`

> The highlighter and the typesetter load on first use.`;

export const THOUGHT = `The bat and the ball cost 110 cents, and the bat costs 100 more than the ball. Ten cents is tempting, but then the bat would be 110 and the pair 120. Two balls plus 100 make 110, so a ball is 5.`;

export const SOURCES = [
  ['Service Worker API', 'https://developer.mozilla.org/docs/Web/API/Service_Worker_API'],
  ['Indexed Database API', 'https://www.w3.org/TR/IndexedDB/'],
  ['Web Locks API', 'https://www.w3.org/TR/web-locks/'],
];
