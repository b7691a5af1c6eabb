import type { MediaFile } from '../../domain/compose/renderer.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { SECOND } from '../../domain/time.ts';
import { createInstagramClient, type PublisherDeps, selectMediaHost } from '../../services/deps.ts';

const POLLS = 10;

/** `state` is undefined if the token may not read containers. */
interface PictureContainer {
  id: string;
  state: 'FINISHED' | 'IN_PROGRESS' | undefined;
}

/** Makes a container for one picture, and waits briefly for it. The file stays hosted until `use` has ended. */
export async function withPictureContainer<T>(
  deps: PublisherDeps,
  account: Account,
  { file, parameters }: { file: MediaFile; parameters?: Record<string, string> },
  use: (container: PictureContainer) => Promise<T>,
): Promise<T> {
  const instagram = createInstagramClient(deps, account);
  const host = selectMediaHost(deps, account);
  const { key, url } = await host.put(file);
  try {
    const id = await instagram.createContainer({ ...parameters, image_url: url });
    for (let poll = 0; poll < POLLS; poll++) {
      const container = await instagram.container(id);
      if (!container || container.state === 'FINISHED') return await use({ id, state: container && 'FINISHED' });
      if (container.state !== 'IN_PROGRESS') throw container.failure();
      await deps.clock.sleep(2 * SECOND);
    }
    return await use({ id, state: 'IN_PROGRESS' });
  } finally {
    await host.remove(key);
  }
}
