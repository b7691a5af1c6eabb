import { Hono } from 'hono';
import { html } from 'hono/html';
import type { Html } from '../../console/layout.ts';
import type { Deps } from '../../lambdas/services/deps.ts';
import type { Demo } from '../demo/demo.ts';
import { DEMO_LANGUAGES } from '../demo/samples.ts';

const ownName = (language: string) => new Intl.DisplayNames(language, { type: 'language' }).of(language) ?? language;
const NAMES = DEMO_LANGUAGES.map((language) => ({ language, name: ownName(language) }));

export const languageForm = ({ forum }: Demo): Html => html`<form class="composer in-a-row" id="language" method="post"
    action="/sandbox/language">
  <select name="language" aria-label="The forum’s language">
    ${NAMES.map(
      ({ language, name }) =>
        html`<option value="${language}" lang="${language}" ${language === forum.locale ? 'selected' : ''}>${name}</option>`,
    )}
  </select>
  <button type="submit">Try this language</button>
  <output></output>
</form>`;

/** Changes the forum's default language, which the bridge follows. A new sample post then shows the result. */
export const languageRoutes = (deps: Deps, demo: Demo): Hono =>
  new Hono().post('/sandbox/language', async (context) => {
    const language = String((await context.req.formData()).get('language'));
    if (!DEMO_LANGUAGES.includes(language)) return context.text('Choose one of the listed languages.', 400);
    demo.forum.locale = language;
    // As after a restart, the bridge reads the forum's language again at once.
    delete deps.forumCache.site;
    await demo.writeSampleIn(language);
    return context.redirect('/#review', 303);
  });
