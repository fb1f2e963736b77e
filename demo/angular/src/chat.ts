import { Component, CUSTOM_ELEMENTS_SCHEMA, inject, input, signal } from '@angular/core';
import { Router } from '@angular/router';
import type { Renderers } from 'threadkeep';
import { toolRenderer } from './tool-renderer';
import { tools } from './tools';
import { Weather } from './weather';

@Component({
  selector: 'app-chat',
  schemas: [CUSTOM_ELEMENTS_SCHEMA],
  template: `
    <agent-boundary
      defer-hydration
      [deferHydration]="false"
      endpoint="/v1/chat/completions"
      worker="threadkeep-worker.js"
      [tools]="tools"
      [threadId]="thread()"
      (threadkeep-thread-change)="show($event.detail.threadId)"
      (threadkeep-turn-end)="ending.set($event.detail.finishReason)"
    >
      <message-list defer-hydration [deferHydration]="false" [renderers]="renderers" />
      <message-input placeholder="Ask about the weather" />
      <output>{{ ending() && 'Last turn: ' + ending() }}</output>
    </agent-boundary>
  `,
})
export class Chat {
  /** From the URL's `?thread=`. */
  readonly thread = input<string>();
  private readonly router = inject(Router);
  protected readonly ending = signal('');
  protected readonly tools = tools;
  protected readonly renderers: Renderers = { tools: { get_weather: toolRenderer(Weather) } };

  protected show(thread: string) {
    void this.router.navigate([], { queryParams: { thread }, replaceUrl: !this.thread() });
  }
}
