import { bootstrapApplication } from '@angular/platform-browser';
import 'threadkeep';
import { App, config } from './app';

bootstrapApplication(App, config).catch(reportError);
