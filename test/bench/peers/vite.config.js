import tailwind from '@tailwindcss/vite';

const PAGES = { 'assistant-ui': 'pages/assistant-ui.jsx', tanstack: 'pages/tanstack.js' };

// The mode names the page. Each is built alone, so that no page shares a chunk with another.
export default ({ mode }) => ({
  base: '/built/',
  logLevel: 'error',
  plugins: [tailwind()],
  build: {
    outDir: 'dist/built',
    emptyOutDir: false,
    reportCompressedSize: false,
    rolldownOptions: {
      input: PAGES[mode],
      output: { entryFileNames: '[name].js', assetFileNames: '[name][extname]' },
    },
  },
});
