import type { ChangeCount, ChangeCountStore } from '../../../lambdas/services/ledger/change-counts.ts';

export function memoryChangeCounts(): ChangeCountStore {
  const counts = new Map<string, ChangeCount>();
  return { read: async (id) => counts.get(id), write: async (id, count) => void counts.set(id, count) };
}
