<script setup lang="ts">
import { vDeferHydration } from 'threadkeep/vue';

// One key for every thread, so that the chat stays mounted from one to the next.
definePageMeta({ key: 'chat' });

const route = useRoute();
const userId = useCookie('user');
const show = (id: string) => navigateTo(`/chat/${id}`, { replace: !route.params.id });
</script>

<template>
  <agent-chat
    v-defer-hydration
    endpoint="/v1/chat/completions"
    :user-id="userId"
    :thread-id="route.params.id"
    @threadkeep-thread-change="show($event.detail.threadId)"
  />
</template>

<style>
html {
  color-scheme: light dark;
}

body {
  margin: 0;
  font-family: system-ui, sans-serif;
}

agent-chat {
  height: 100dvh;
}
</style>
