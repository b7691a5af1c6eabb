import { createSharpRenderer } from '../../lambdas/domain/compose/sharp-renderer.ts';
import { previewPost } from '../../lambdas/features/preview/preview-post.ts';
import type { ClientDeps } from '../../lambdas/services/deps.ts';
import { Forum } from '../../lambdas/services/discourse/forum.ts';
import { saveInto } from '../commands/preview.ts';
import { folderAt } from '../options.ts';
import type { Prompter } from '../prompts.ts';

const MAX_TRIES = 3;

/** Topics' first posts in the rules' categories, newest first, and those with a picture before the others. */
async function findCandidates(forum: Forum, names: string[]): Promise<number[]> {
  const rows = await forum.feed();
  const categories = await forum.categoriesIncluding(rows.map(({ categoryId }) => categoryId));
  const isChosen = (id: number | undefined) =>
    names.length === 0 || names.some((name) => categories.isWithin(id, categories.find(name)));
  const posts = rows.flatMap(({ post, categoryId }) => (post?.number === 1 && isChosen(categoryId) ? post : []));
  const hasPicture = ({ cooked }: { cooked: string }) => Number(/<img(?![^>]*emoji)/.test(cooked));
  if (posts.length > 0) return posts.sort((a, b) => hasPicture(b) - hasPicture(a)).map(({ id }) => id);

  // On a busy forum, the newest posts may all be replies, or in other categories.
  const category = categories.find(names[0] ?? '');
  const list = await forum.topics(category ? `/c/${categories.path(category.id)}/${category.id}` : '/latest', 0);
  const ids: number[] = [];
  for (const { id } of 'topics' in list ? list.topics.slice(0, MAX_TRIES) : []) {
    const topic = await forum.topic(id, 'bridge');
    if ('posts' in topic && topic.posts[0]) ids.push(topic.posts[0].id);
  }
  return ids;
}

/** Shows how one of the forum's own posts would look on Instagram. */
export async function previewNewestPost({ tell, progress }: Prompter, clients: ClientDeps, folder: string) {
  const { settings } = clients;
  const [account] = settings.accounts;
  if (!account) return;
  const deps = { ...clients, renderer: createSharpRenderer({ ...settings, folder }) };
  const text = await progress('Drawing one of your posts', async () => {
    const names = account.rules.flatMap((rule) => rule.categories);
    let refusal = 'The chosen categories have no topic yet.';
    for (const id of (await findCandidates(new Forum(deps), names)).slice(0, MAX_TRIES)) {
      const { shown, reason } = await previewPost(
        deps,
        account,
        id,
        saveInto(folderAt('preview'), `P${id}-${account.name}`),
      );
      refusal = reason ?? refusal;
      if (!shown) continue;
      const heading = `This preview publishes nothing. Here is how ${settings.forum.url}/p/${id} would look:`;
      return [heading, '', shown.content.caption.replace(/^/gm, '  '), '', ...shown.kept.slides].join('\n');
    }
    return `No post could be previewed. ${refusal}`;
  });
  tell(text);
}
