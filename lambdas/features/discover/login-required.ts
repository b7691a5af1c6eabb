import { BridgeError } from '../../domain/errors.ts';
import type { NotAccessible } from '../../services/discourse/client.ts';

/** A forum that requires login for a while has lost no posts, so nothing may be concluded from its responses. */
export function throwIfLoginRequired({ loginRequired }: NotAccessible): void {
  if (loginRequired) throw new BridgeError('transient', 'The forum requires login.');
}
