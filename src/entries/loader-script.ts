// A classic script that loads the launcher beside it. Setting `src` would break under Trusted Types.
void import(
  /* @vite-ignore */ new URL(
    'threadkeep-launcher.js',
    (document.currentScript as HTMLScriptElement).src,
  ).href
);
