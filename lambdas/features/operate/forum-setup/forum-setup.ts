import type { ClientDeps } from '../../../services/deps.ts';
import type { ForumAdmin } from './forum-admin.ts';
import type { Confirm } from './step.ts';

/** What one run of `forum-setup` works with. */
export interface ForumSetup {
  deps: ClientDeps;
  admin: ForumAdmin;
  confirm: Confirm;
  /** The installation's DISCOURSE_API_KEY, if it has one. */
  presentKey: string | undefined;
  /** False if the admin keeps the key where this command cannot look. */
  canStoreKey: boolean;
  /** Gets the new key, which the forum shows only once. */
  handOver(key: string): Promise<void>;
}
