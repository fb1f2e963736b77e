// Where the services that imitate Chat Completions put what the model says, and its sources.
import type { Content } from '../model/content.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import { citation, prose } from './decoding.js';
import { asObject, asObjects, asString } from './wire.js';

const END_OF_THOUGHT = '</thought>';

/** Gemini sends its thinking as content, with a flag and in tags. The closing tag has no flag. */
export function createContentReader(): (delta: JsonObject) => Content[] {
  let isThinking = false;
  return ({ content, extra_content }) => {
    const text = asString(content);
    if (asObject(asObject(extra_content).google).thought) {
      const [thought, ...answer] = text.replace(/^<thought>/, '').split(END_OF_THOUGHT);
      isThinking = answer.length === 0;
      return [
        ...prose('reasoning', 'reasoning', thought),
        ...decodeContent(answer.join(END_OF_THOUGHT)),
      ];
    }
    if (!isThinking || !text) return decodeContent(content);
    isThinking = false;
    return decodeContent(text.replace(END_OF_THOUGHT, ''));
  };
}

/** Perplexity lists its sources beside the choices, and repeats the list in every chunk. */
export function createSourceReader(): (event: JsonObject) => Content[] {
  let earlier = '';
  return ({ citations, search_results }) => {
    // `citations` comes first, as the numbers in the text count along it.
    const urls = [citations ?? []].flat().map((url: JsonValue) => ({ url }));
    const sources = [...urls, ...asObjects(search_results)];
    const json = JSON.stringify(sources);
    if (json === earlier) return [];
    earlier = json;
    return sources.flatMap((source) => citation(source));
  };
}

/** Mistral sends a list of parts where others send a string. */
function decodeContent(content: JsonValue | undefined): Content[] {
  return [
    ...prose('text', 'text', content),
    ...asObjects(content).flatMap((part) => [
      ...asObjects(part.thinking).flatMap(({ text }) => prose('reasoning', 'reasoning', text)),
      ...prose('text', 'text', part.text),
    ]),
  ];
}
