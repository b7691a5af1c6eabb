import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { EXTENSIONS, type MediaFile } from '../../lambdas/domain/compose/renderer.ts';
import { createSharpRenderer } from '../../lambdas/domain/compose/sharp-renderer.ts';
import { invitedHandleOf } from '../../lambdas/domain/job/content.ts';
import { describeReason } from '../../lambdas/domain/language/reason.ts';
import { checkSettings } from '../../lambdas/domain/settings/load.ts';
import { describeUnknownNames, type Preview, previewPost } from '../../lambdas/features/preview/preview-post.ts';
import type { ContentPart } from '../../lambdas/features/preview/render-slides.ts';
import { createClientDeps } from '../../lambdas/services/client-deps.ts';
import { findPostId } from '../../lambdas/services/discourse/find-post-id.ts';
import { Forum } from '../../lambdas/services/discourse/forum.ts';
import { environmentSecretStore, forumKeysOf } from '../../server/environment-secret-store.ts';
import { stateFiles } from '../../server/state-files.ts';
import { telemetryFor } from '../logs.ts';
import {
  type ChosenSettings,
  DEFAULT_FILE,
  dataFolder,
  folderAt,
  hasSettingsFile,
  type Options,
  settingsFor,
} from '../options.ts';
import { print, printJson, printStderr } from '../terminal.ts';

interface Previewed {
  postId: number;
  account: string;
  publish: boolean;
  reason: string | null;
  caption: string | null;
  firstComment: string | null;
  media: { file: string; source: string | null; alt: string | null }[];
  cover: string | null;
  story: string | null;
  collaborator: string | null;
  notes: string[];
}

/** Without a settings file, builds default settings from the first post's URL. */
function settingsFrom(posts: string[], options: Options): ChosenSettings {
  const url = posts.map((post) => /^(https?:\/\/.+?)\/(?:t|p)\//.exec(post)?.[1]).find(Boolean);
  if (hasSettingsFile(options) || !url) return settingsFor(options);
  printStderr(`There is no ${DEFAULT_FILE}, so this shows the default style, for a rule that matches every post.`);
  const rules = [{ wholeForum: true, posts: 'all', minTrustLevel: 0 }];
  return { settings: checkSettings({ forum: { url }, accounts: { main: { id: '0' } }, rules }), folder: resolve() };
}

/** Returns a function that writes a slide, cover or story into the folder, and returns the file's path. */
export const saveInto =
  (folder: string, prefix: string) =>
  async ({ type, open }: MediaFile, part: ContentPart) => {
    const file = join(folder, `${prefix}-${typeof part === 'number' ? part + 1 : part}.${EXTENSIONS[type]}`);
    await mkdir(folder, { recursive: true });
    await writeFile(file, open());
    return file;
  };

function toPreviewed(postId: number, account: string, { reason, shown }: Preview<string>): Previewed {
  const { content, kept, rule } = shown ?? {};
  return {
    postId,
    account,
    publish: reason === undefined,
    reason: reason ?? null,
    caption: content?.caption ?? null,
    firstComment: content?.firstComment ?? null,
    media: (content?.slides ?? []).map((slide, index) => ({
      file: kept?.slides[index] ?? '',
      source: slide.kind === 'card' ? null : slide.source,
      alt: (slide.kind !== 'video' && slide.alt) || null,
    })),
    cover: kept?.cover ?? null,
    story: kept?.story ?? null,
    collaborator: (content && invitedHandleOf(content)) ?? null,
    notes: [
      ...(content?.notes ?? []),
      ...(kept?.notes ?? []),
      ...(rule?.approval ? [{ code: 'approvalRule' } as const] : []),
    ].map(describeReason),
  };
}

function printPreview(previewed: Previewed): void {
  const { postId, account, publish, reason, caption, firstComment, media, cover, story, collaborator, notes } =
    previewed;
  if (!publish) print(`P${postId} would not be published on ${account}. ${reason}\n`);
  if (caption === null) return;
  const heading = publish
    ? `P${postId} would be published on ${account}:`
    : 'With `ig-bridge publish`, it would look like this:';
  const indented = (text: string) => text.replace(/^/gm, '  | ');
  print(`${heading}\n\n${indented(caption)}\n`);
  if (firstComment) print(`  First comment:\n${indented(firstComment)}\n`);
  for (const { file, alt } of media) print(`  ${file}${alt ? `  (alt: ${alt})` : ''}`);
  if (cover) print(`  Cover of the reel: ${cover}`);
  if (story) print(`  Story: ${story}`);
  if (collaborator) print(`  Invited as a collaborator: @${collaborator}`);
  for (const note of notes) print(`  Note: ${note}`);
  print();
}

export async function preview(posts: string[], options: Options & { out?: string }): Promise<void> {
  const { settings, folder } = settingsFrom(posts, options);
  const renderer = createSharpRenderer({ ...settings, folder });
  // The data folder may hold a refreshed token. A rehearsal never calls Meta.
  const data = dataFolder(options, { settings, folder });
  const environment = data && stateFiles(data).rehearsal.read() ? forumKeysOf(process.env) : process.env;
  const deps = {
    ...createClientDeps(settings, environmentSecretStore(environment, data), telemetryFor(options)),
    renderer,
  };
  const out = folderAt(options.out ?? 'preview');

  for (const problem of await describeUnknownNames(deps).catch(() => [])) printStderr(`Warning: ${problem}`);

  const results: Previewed[] = [];
  for (const post of posts) {
    const postId = await findPostId(new Forum(deps), post);
    for (const account of settings.accounts) {
      const save = saveInto(out, `P${postId}-${account.name}`);
      const result = toPreviewed(postId, account.name, await previewPost(deps, account, postId, save));
      results.push(result);
      if (!options.json) printPreview(result);
    }
  }
  if (options.json) printJson(results);
}
