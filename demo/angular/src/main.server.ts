import { bootstrapApplication, type BootstrapContext } from '@angular/platform-browser';
import { provideServerRendering } from '@angular/ssr';
import { App, config } from './app';

export default (context: BootstrapContext) =>
  bootstrapApplication(
    App,
    { providers: [...config.providers, provideServerRendering()] },
    context,
  );
