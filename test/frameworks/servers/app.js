import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { cors } from 'hono/cors';

export const app = new Hono().use(cors());

export const listen = () =>
  serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(process.env.PORT) });
