import type { NotAccessible } from '../discourse/client.ts';
import { BridgeError } from '../errors/bridge-error.ts';

/** A forum that requires login for a while has lost no posts, so nothing may be concluded from its responses. */
export function throwIfLoginRequired({ loginRequired }: NotAccessible): void {
  if (loginRequired) throw new BridgeError('transient', 'The forum requires login.');
}
