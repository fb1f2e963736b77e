import { AgentChat } from '../elements/agent-chat/agent-chat.js';
import { define } from '../elements/shared/define.js';

export { AgentChat };
export type { ToggleDetail } from '../elements/agent-chat/open-controller.js';
export type { Artifact, ArtifactCall, Artifacts } from '../elements/artifacts/artifact.js';
export { setStrings } from '../elements/localize/locale.js';

define('agent-chat', AgentChat);

declare global {
  interface HTMLElementTagNameMap {
    'agent-chat': AgentChat;
  }
}
