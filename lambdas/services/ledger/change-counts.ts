import * as z from 'zod';

/** An account's count of decisions and publications, and whether it was paused at that count. */
export const changeCountSchema = z.object({ count: z.number(), isPaused: z.boolean() });

export type ChangeCount = z.infer<typeof changeCountSchema>;

/** Keeps the counts outside the ledger, where putting back a backup of the ledger does not change them. */
export interface ChangeCountStore {
  read(accountId: string): Promise<ChangeCount | undefined>;
  write(accountId: string, count: ChangeCount): Promise<void>;
}
