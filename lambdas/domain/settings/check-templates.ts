import { LiquidError, type Template } from 'liquidjs';
import * as z from 'zod';
import { CAPTION, HASHTAG } from './caption-limits.ts';
import { createLiquid, type Variables } from './liquid.ts';
import { listOf } from './values.ts';

export interface SettingsIssue {
  path: PropertyKey[];
  message: string;
  /** The line within the template, from 1. */
  row?: number | undefined;
}

type TemplateIssue = Omit<SettingsIssue, 'path'>;

/** Reads the rules in file order. The parsed settings group them by account, which loses their positions. */
const templatesSchema = z.object({
  rules: listOf(
    z.object({
      caption: z.string().optional(),
      firstComment: z.string().optional(),
      whenTagged: z.record(z.string(), z.string()).optional(),
    }),
  ),
});

const liquid = createLiquid();

const MEMBER = 'somemember';
const MINIMAL_SAMPLE: Variables = {
  title: 'Title',
  text: '',
  excerpt: '',
  author: MEMBER,
  username: MEMBER,
  instagram: '',
  category: 'Category',
  tags: [],
  fields: {},
  hashtags: '',
  url: 'https://forum.example.com/p/1',
  code: 'P1',
  forum: 'Forum',
  likes: 1,
};
const FULL_SAMPLE: Variables = {
  ...MINIMAL_SAMPLE,
  text: 'Text.',
  excerpt: 'Text.',
  instagram: '@handle',
  tags: ['tag'],
};
const FORUM_NAME_AS_MENTION = new RegExp(String.raw`@(?:${MEMBER}|\{\{-?\s*(?:username|author)\b)`, 'i');

function findUnknownVariables(template: Template[]): TemplateIssue[] {
  const isProperty = (segment: unknown) => typeof segment !== 'string' || /^(?:size|first|last)$/.test(segment);
  return Object.entries(liquid.analyzeSync(template, { partials: false }).globals).flatMap(([name, uses]) => {
    const use = uses.find(
      ({ segments }) =>
        !Object.hasOwn(MINIMAL_SAMPLE, name) || !segments.slice(name === 'fields' ? 2 : 1).every(isProperty),
    );
    const message = `has no variable "${use}"; the variables are: ${Object.keys(MINIMAL_SAMPLE).join(', ')}`;
    return use ? [{ message, row: use.location.row }] : [];
  });
}

function describeTemplateError(error: unknown): TemplateIssue {
  if (!(error instanceof Error)) throw error;
  const cause = error.message.replace(/, line:\d+, col:\d+$/, '');
  const row = LiquidError.is(error) ? error.token.getPosition()[0] : undefined;
  return { message: `is not a usable template (${cause}); see docs/posts.md#captions`, row };
}

function checkTemplate(source: string): { errors: TemplateIssue[]; warnings: TemplateIssue[] } {
  const warnings: TemplateIssue[] = [];
  try {
    const template = liquid.parse(source);
    const errors = findUnknownVariables(template);
    const samples = [MINIMAL_SAMPLE, FULL_SAMPLE].map((variables) =>
      String(liquid.renderSync(template, { ...variables })),
    );
    if (samples.some(({ length }) => length > CAPTION.length)) {
      errors.push({ message: `is over Instagram’s ${CAPTION.length} characters even for a short post; shorten it` });
      return { errors, warnings };
    }
    if ([source, ...samples].some((text) => FORUM_NAME_AS_MENTION.test(text))) {
      const fix = 'use {{ instagram }}, or leave out the @';
      warnings.push({ message: `puts @ before a forum name, which tags whoever has that name on Instagram; ${fix}` });
    }
    const hashtags = Math.max(...samples.map((text) => text.match(HASHTAG)?.length ?? 0));
    if (hashtags > CAPTION.hashtags) {
      warnings.push({ message: `has ${hashtags} hashtags; only the first ${CAPTION.hashtags} are sent` });
    }
    return { errors, warnings };
  } catch (error) {
    return { errors: [describeTemplateError(error)], warnings };
  }
}

/** Parses every template and renders it with sample posts. `input` must already have passed the settings schema. */
export function checkTemplates(input: unknown): { errors: SettingsIssue[]; warnings: SettingsIssue[] } {
  const errors: SettingsIssue[] = [];
  const warnings: SettingsIssue[] = [];
  for (const [index, rule] of templatesSchema.parse(input).rules.entries()) {
    const templates = [
      ...(['caption', 'firstComment'] as const).map((name) => ({ path: [name], source: rule[name] })),
      ...Object.entries(rule.whenTagged ?? {}).map(([tag, source]) => ({ path: ['whenTagged', tag], source })),
    ];
    for (const { path, source = '' } of templates) {
      const found = checkTemplate(source);
      const addPath = (issue: TemplateIssue) => ({ ...issue, path: ['rules', index, ...path] });
      errors.push(...found.errors.map(addPath));
      warnings.push(...found.warnings.map(addPath));
    }
  }
  return { errors, warnings };
}
