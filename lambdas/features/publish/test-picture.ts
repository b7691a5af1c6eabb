import type { MediaFile } from '../../domain/compose/renderer.ts';
import type { Content } from '../../domain/job/content.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { PublisherDeps } from '../../services/deps.ts';
import { withPictureContainer } from './picture-container.ts';

/** A picture that belongs to no post. It goes through every step of publishing except `media_publish`. */

export async function drawTestPicture(
  { renderer }: Pick<PublisherDeps, 'renderer'>,
  words = { title: 'A test upload', text: 'This picture is never published.' },
): Promise<MediaFile> {
  const card: Content = {
    key: 'trial',
    caption: '',
    slides: [{ kind: 'card', fingerprint: 'trial', ...words, author: 'ig-bridge doctor', forum: '' }],
    style: { fit: 'pad', code: 'P0' },
    isPrivate: false,
    notes: [],
  };
  const session = await renderer.open(card, async function* () {});
  return session.render(0).finally(() => session.close());
}

/** Returns the container's last state, or undefined if the token may not read it. Throws if a step fails. */
export const uploadTestPicture = (deps: PublisherDeps, account: Account, file: MediaFile) =>
  withPictureContainer(deps, account, { file }, async ({ state }) => state);
