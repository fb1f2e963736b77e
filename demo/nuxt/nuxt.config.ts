import { defineNuxtConfig } from 'nuxt/config';

export default defineNuxtConfig({
  compatibilityDate: '2026-01-01',
  telemetry: false,
  vue: { compilerOptions: { isCustomElement: (tag) => tag === 'agent-chat' } },
  app: { head: { title: 'Threadkeep in Nuxt', htmlAttrs: { lang: 'en' } } },
  routeRules: { '/': { redirect: '/chat' } },
  // The scripted agent of `npm start`.
  nitro: { devProxy: { '/v1': { target: 'http://127.0.0.1:3000/v1', changeOrigin: true } } },
  devServer: { port: 3001 },
});
