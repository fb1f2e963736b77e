'use client';

export { useConversation, type UseConversationResult } from '../hooks/react.js';
