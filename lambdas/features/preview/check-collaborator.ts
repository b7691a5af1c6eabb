import type { Content } from '../../domain/job/content.ts';
import type { Reason } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { type ClientDeps, createInstagramClient } from '../../services/deps.ts';
import { isOwnHandle } from '../../services/instagram/identity.ts';

const isAboutOwnHandle = ({ code }: Reason) => code === 'collaboratorIsAccount' || code === 'collaboratorMayBeAccount';

async function askInstagram(deps: ClientDeps, account: Account, handle: string): Promise<Reason[]> {
  const isOwn = await isOwnHandle(createInstagramClient(deps, account), handle);
  return isOwn === false ? [] : [{ code: isOwn ? 'collaboratorIsAccount' : 'collaboratorMayBeAccount', handle }];
}

/**
 * Adds a note if the collaborator is the account itself, or if Instagram cannot be asked. The content's key stays the
 * same. The result for `earlier` content is reused, so that no call to Instagram delays the last check before publishing.
 */
export async function checkCollaborator(
  deps: ClientDeps,
  account: Account,
  content: Content,
  earlier?: Content,
): Promise<Content> {
  const { collaborator: handle, notes } = content;
  if (!handle) return content;
  const found =
    earlier?.collaborator === handle
      ? earlier.notes.filter(isAboutOwnHandle)
      : await askInstagram(deps, account, handle);
  return { ...content, notes: [...notes, ...found] };
}
