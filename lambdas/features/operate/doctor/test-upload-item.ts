import * as z from 'zod';
import type { ItemKind } from '../../../services/ledger/item-store.ts';

/** The result of an account's latest test upload, in which `doctor` has a container created but never published. */
export const testUploadSchema = z.object({
  version: z.number(),
  accountId: z.string(),
  /** Chosen by the `doctor` run that asked for the test. */
  id: z.string(),
  /** A hash of the settings that the publisher uses. */
  settings: z.string(),
  outcome: z.enum(['finished', 'unconfirmed', 'unfetched', 'failed']),
  reason: z.string().optional(),
});

export type TestUpload = z.infer<typeof testUploadSchema>;

export const TEST_UPLOAD_ITEM: ItemKind<TestUpload> = {
  prefix: 'trial#',
  schema: testUploadSchema,
  idOf: ({ accountId }) => accountId,
};
