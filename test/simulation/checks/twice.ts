import type { Check } from './publications.ts';

/** A post's photos show once, and once more for each time that a person asked again; never with the same content. */
export const twice: Check = function* ({ evidence }, account, publications) {
  for (const [index, { work, stories, post }] of publications.entries()) {
    const earlier = publications.slice(0, index).filter((other) => other.work === work);
    const asked = (kind: 'publish' | 'again') =>
      stories.reduce((sum, story) => sum + evidence.wished(kind, account.id, story.post.id), 0);
    // A person who asks for a post by its id overrules the guard against a moderator's copies.
    const overruled = Math.min(stories.length - 1, asked('publish') + asked('again'));
    if (earlier.length > asked('again') + overruled) yield `Work ${work} went out ${earlier.length + 1} times.`;

    const content = ({ slides, parameters }: typeof post) =>
      `${slides.map(({ bytes }) => bytes)} ${parameters.caption}`;
    const same = earlier.filter((other) => content(other.post) === content(post));
    if (same.length > overruled) yield `Work ${work} went out again with the same photos and caption.`;
  }
};
