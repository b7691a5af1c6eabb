import { expect, it } from 'vitest';
import { TRANSLATED_COMMANDS } from '../../../lambdas/domain/language/catalogues/commands.ts';
import { loadWording } from '../../../lambdas/domain/language/load-wording.ts';
import { HOUR } from '../../../lambdas/domain/time.ts';
import { createModeratedForum } from './moderated-forum.ts';

/** Common English words that none of the other languages has. */
const ENGLISH_WORD = /\b(?:the|this|that|your|with|and|not|will|reply|caption)\b/i;

it.each(Object.entries(TRANSLATED_COMMANDS))(
  'a post is changed and approved in %s, without English',
  async (locale, commands) => {
    const { harness, messages, botPosts, write, openReview } = await createModeratedForum({ sandboxForum: { locale } });
    const { say } = await loadWording(locale);
    const { post, ask } = await openReview();

    expect(await ask(`${commands.SLIDES} 3, 1`)).toContain(say({ code: 'noSuchSlide', number: 3, count: 1 }));
    expect(await ask(`${commands.HASHTAGS} #wood`)).toContain(say('changeIsMade'));
    await ask(`${commands.AT} ${commands.EXAMPLE_TIME}`);
    await ask(commands.APPROVE);
    write('mia', post.topic.id, `@bridge ${commands.SHOW_QUEUE}`);
    await harness.minute(2);
    expect(harness.feed()).toEqual([]);
    for (let day = 0; day < 5; day++) await harness.after(24 * HOUR);
    await harness.minute(2);

    const credit = say({ code: 'captionCredit', author: 'alice' });
    expect(harness.feed().map(({ caption }) => caption)).toEqual([expect.stringContaining(credit)]);
    expect(harness.feed()[0].caption).toContain('#wood');
    expect(messages()).toHaveLength(2);
    const written = messages().flatMap((message) => [message.title, ...botPosts(message).map(({ cooked }) => cooked)]);
    expect(written.map((html) => html.replace(/<[^>]*>/g, ' ')).join('\n')).not.toMatch(ENGLISH_WORD);
  },
);
